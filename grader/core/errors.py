"""The failures that a user is told about in one sentence."""


class GraderError(Exception):
    """A bad call or bad input. The command line prints it and exits with 2."""


class ExerciseError(GraderError):
    """A fault in an exercise's own files. The message names the file and line."""
