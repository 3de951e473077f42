"""Counts the steps that the student's code takes, and stops it past an allowance.

A step is one line of the student's that is run, so each turn of a loop and each call costs at least one. Unlike
seconds, the count is the same on every machine, and needs no timer.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


class OutOfSteps(BaseException):
    """Not an Exception, so that `except Exception` in the student's code lets it through."""


class Steps:
    def __init__(self, origin: Callable[[str], str | None]) -> None:
        self.origin = origin  # of a file's name, if it is the student's
        self.allowed = self.taken = 0
        self.library_calls = 0  # these are no steps, but they say how dear the code is to run
        self.lines: set[tuple[str, int]] = set()  # by file name, those that were run
        sleep = time.sleep
        # A wait takes no step, so it would be paid for in every trial.
        time.sleep = lambda seconds: None if sys.gettrace() == self._on_call else sleep(seconds)

    @property
    def exceeded(self) -> bool:
        return self.taken > self.allowed

    @contextmanager
    def counted(self, allowed: int | None) -> Iterator[None]:
        """With no allowance, nothing is counted."""
        self.allowed, self.taken, self.library_calls, self.lines = allowed or 0, 0, 0, set()
        before = sys.gettrace()
        sys.settrace(before if allowed is None else self._on_call)
        try:
            yield
        finally:
            sys.settrace(before)

    def _on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        if self.origin(frame.f_code.co_filename):
            return self._on_line
        self.library_calls += 1
        return None

    def _on_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "line":
            self.taken += 1
            self.lines.add((frame.f_code.co_filename, frame.f_lineno))
            if self.taken > self.allowed:
                raise OutOfSteps
        return self._on_line
