"""Takes one submission from its file to its result."""

from grader.released import names_from

__getattr__ = names_from(__name__, "pipeline")
