"""An exercise: its tasks, its reference, its key and its marking scheme."""

from grader.released import names_from

__getattr__ = names_from(__name__, "loading", "bundled")
