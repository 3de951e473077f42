"""Writes starters and worked solutions."""

from grader.released import names_from

__getattr__ = names_from(__name__, "writing")
