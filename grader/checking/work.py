"""Finds the one submission in a student's folder."""

from pathlib import Path

from grader.checking.api import share_defined
from grader.core.settings import Limits
from grader.exercise.model import Exercise
from grader.submission.reader import Unreadable, read_submission

FILES_WEIGHED = 200


def find_work(folder: Path, exercise: Exercise, starter: str) -> Path:
    """The starter; if that is gone, the file that defines most of the exercise's names; else where it should be."""

    def weight(path: Path) -> tuple[float, bool]:
        try:
            return share_defined(exercise, read_submission(path, Limits())), path.name == starter
        except Unreadable:
            return 0.0, path.name == starter

    if (folder / starter).is_file():
        return folder / starter
    weights = {path: weight(path) for path in _candidates(folder)}
    # A notebook that cannot be read is still the work, and its result says what is wrong with it.
    likely = [path for path, (share, _) in weights.items() if share or path.suffix.lower() == ".ipynb"]
    return max(likely, key=weights.__getitem__, default=folder / starter)


def _candidates(folder: Path) -> list[Path]:
    found, pending = [], [folder]
    while pending:
        for path in sorted(pending.pop(0).iterdir()):
            if path.name.startswith((".", "__")) or path.is_symlink() or path.name == "site-packages":
                continue
            if path.is_dir():
                pending.append(path)
            elif path.suffix.lower() in (".ipynb", ".py"):
                found.append(path)
    return found[:FILES_WEIGHED]
