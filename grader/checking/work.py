"""Finds the one submission in a student's folder."""

from pathlib import Path

from grader.core.settings import Limits
from grader.exercise.model import Exercise
from grader.submission.choosing import CODE, is_clutter, likely_answers, suffix_of
from grader.submission.reader import MEGABYTE

FILES_WEIGHED = 200


def find_work(folder: Path, exercise: Exercise, starter: str) -> Path:
    """The starter; if that is gone, the likeliest answer; else where the starter should be."""
    if (folder / starter).is_file():
        return folder / starter
    names = {name for task in exercise.tasks for name in task.names}
    return folder / next(iter(likely_answers(_code_files(folder), lambda file: _head(folder / file), names)), starter)


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(Limits().notebook_mb * MEGABYTE)
    except OSError:
        return b""


def _code_files(folder: Path) -> list[str]:
    found, pending = [], [folder]
    while pending:
        for path in sorted(pending.pop(0).iterdir()):
            if is_clutter(path.name) or path.is_symlink():
                continue
            if path.is_dir():
                pending.append(path)
            elif path.is_file() and suffix_of(path.name) in CODE:
                found.append(path.relative_to(folder).as_posix())
    return found[:FILES_WEIGHED]
