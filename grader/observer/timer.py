"""Stops Python code that runs past a time limit, on any system and in any thread."""

import ctypes
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

REPEAT_SECONDS = 0.05  # code that catches the exception gets it again


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in the timed code lets it through."""


class Timer:
    """One limit at a time, kept by a thread that sleeps until it is due."""

    def __init__(self) -> None:
        self.process = 0
        self.deadline = inf
        self.expired = False

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        """Raises OutOfTime in the block, and after it if the block swallowed that."""
        if self.process != os.getpid():  # a fork has no threads
            self.process, self.changed, self.wakes_at = os.getpid(), threading.Condition(), inf
            threading.Thread(target=self._watch, daemon=True).start()
        self.thread, self.expired = threading.get_ident(), False
        try:
            self.restart(seconds)
            yield
        finally:
            self.deadline = inf
            with self.changed:  # the watcher has either raised by now, or will not
                pass
        if self.expired:
            raise OutOfTime

    def restart(self, seconds: float) -> None:
        with self.changed:
            self.deadline = time.monotonic() + seconds
            if self.deadline < self.wakes_at:
                self.changed.notify()

    def _watch(self) -> None:
        with self.changed:
            while True:
                if (now := time.monotonic()) >= self.deadline:
                    self.expired = True
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.thread), ctypes.py_object(OutOfTime))
                self.wakes_at = max(self.deadline, now + REPEAT_SECONDS)
                self.changed.wait(min(self.wakes_at - now, threading.TIMEOUT_MAX))
