"""Runs a piece of the student's code under a limit of time or steps, and says how it failed."""

import errno
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import lru_cache
from types import FrameType
from typing import Any

from .environment import InputAsked
from .steps import OutOfSteps, Steps
from .timer import OutOfTime, Timer

FRAMES_KEPT = 8
ROOM_OF_AN_EDIT = 2**28  # bytes
LIMIT_OF_ERRNO = {errno.ENOSPC: "disk", errno.EFBIG: "disk", errno.EDQUOT: "disk", errno.EAGAIN: "processes"}


@contextmanager
def little_more_memory() -> Iterator[None]:
    """An edit that doubles a list on each pass then fails at once, where the whole allowance takes seconds to fill."""
    if sys.platform != "linux":
        yield
        return
    import resource

    import psutil

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    room = psutil.Process().memory_info().data + ROOM_OF_AN_EDIT
    resource.setrlimit(resource.RLIMIT_DATA, (room if soft == resource.RLIM_INFINITY else min(room, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


class Guard:
    def __init__(self) -> None:
        self.folder = os.getcwd() + os.sep  # noqa: PTH109
        self.timer = Timer(signals=True)
        self.steps = Steps(self.origin)

    @property
    def expired(self) -> bool:
        return self.timer.expired

    def origin(self, filename: str) -> str | None:
        """The cell, module or helper file that a code object came from, if it is the student's."""
        if filename.startswith(("<cell ", "<module>")):
            return filename
        return filename.removeprefix(self.folder).replace(os.sep, "/") if filename.startswith(self.folder) else None

    def here(self) -> tuple[str, int] | None:
        """The student's line that is running now."""
        frame: FrameType | None = sys._getframe()
        while frame and not self.origin(frame.f_code.co_filename):
            frame = frame.f_back
        return (self.origin(frame.f_code.co_filename) or "", frame.f_lineno) if frame else None

    def attempt(
        self, work: Callable[[], Any], seconds: float, cpu: bool = False, steps: int | None = None
    ) -> tuple[Any, dict[str, Any] | None]:
        """The work's value, or its failure."""
        depth = sys.getrecursionlimit()
        try:
            with self.timer.limit(seconds, cpu):
                try:
                    value = self.steps.count(work, steps)
                finally:
                    sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))  # the observer needs its share
        except BaseException as error:
            return None, self.failure(self._overrun() or error)
        return (None, self.failure(overrun)) if (overrun := self._overrun()) else (value, None)

    def _overrun(self) -> BaseException | None:
        """It counts even if the student's code caught it."""
        return OutOfSteps() if self.steps.exceeded else OutOfTime() if self.expired else None

    def failure(self, error: BaseException) -> dict[str, Any]:
        frames = [
            (origin, line or 1, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if (origin := self.origin(frame.f_code.co_filename))
        ]
        if isinstance(error, SyntaxError) and (origin := self.origin(error.filename or "")):
            frames.append((origin, error.lineno or 1, "<module>"))
        name = getattr(error, "name", None) if isinstance(error, NameError) else None
        return {
            "kind": type(error).__name__,
            "message": self.message(error),
            "frames": list(dict.fromkeys(frames))[-FRAMES_KEPT:],
            "limit": _limit(error),
            "name": name if isinstance(name, str) else None,
            "attribute": _attribute(error) if isinstance(error, AttributeError) else [],
        }

    def message(self, error: BaseException) -> str:
        try:
            text = str(error.msg if isinstance(error, SyntaxError) else error)[:2000]
        except Exception:
            return ""
        # Addresses and the scratch folder differ from run to run, and a result must not.
        return re.sub(r" at 0x[0-9a-fA-F]+", "", text.replace(self.folder, ""))[:500]


def _attribute(error: AttributeError) -> list[str]:
    try:
        return [str(error.name), *_like(error.name, tuple(object.__dir__(error.obj)))] if error.name else []
    except Exception:
        return []


@lru_cache(maxsize=1000)
def _like(name: str, known: tuple[str, ...]) -> list[str]:
    return get_close_matches(name, known, cutoff=0.6)


def _limit(error: BaseException) -> str | None:
    kinds = {OutOfTime: "time", OutOfSteps: "steps", MemoryError: "memory", InputAsked: "input", SystemExit: "exit"}
    if isinstance(error, OSError):
        return LIMIT_OF_ERRNO.get(error.errno or 0)
    return next((limit for kind, limit in kinds.items() if isinstance(error, kind)), None)
