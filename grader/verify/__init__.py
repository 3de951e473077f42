"""Proves that an exercise grades right."""

from grader.released import names_from

__getattr__ = names_from(__name__, "proofs")
