"""Reads a student's file into cells and statements."""

from grader.released import names_from

__getattr__ = names_from(__name__, "reader")
