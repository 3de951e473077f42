"""What the commands do, as functions."""

from pathlib import Path

from grader.checking.checker import Checker, for_student
from grader.checking.exercises import exercise_for, exercises_near, share_defined
from grader.checking.request import CheckRequest, exit_code
from grader.core.model import Outline, Result
from grader.core.settings import Settings
from grader.exercise.bundled import bundled_exercises
from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from grader.starter.writing import write_starter

__all__ = [
    "check_file",
    "check_with",
    "exercise_for",
    "exercises_near",
    "exit_code",
    "for_student",
    "list_exercises",
    "share_defined",
    "start",
]


def list_exercises() -> list[Outline]:
    """The bundled exercises, with their tasks and points."""
    return [load_exercise(name).outline for name in bundled_exercises()]


def start(exercise: str | Path, out: str | Path = ".", *, lang: str = "en", module: bool = False) -> Path:
    """Write a starter notebook or module and its data, and return its path."""
    return write_starter(load_exercise(exercise), Path(out), lang, module, source=exercise)


def check_file(file: str | Path, exercise: str | Path | None = None, settings: Settings | None = None) -> Result:
    """Grade one notebook or module. A file that cannot be read gives a result whose `unreadable` says why.

    Without `settings`, the language is the starter's or the kit's.
    """
    request = CheckRequest(file=str(file), exercise=str(exercise) if exercise else None)
    if settings:
        request.settings, request.lang = settings, settings.lang
    with Checker() as checker:
        return checker.answer(request).result


def check_with(grader: Grader, file: Path) -> Result:
    """The same, with a grader that the caller keeps open."""
    checker = Checker()
    checker.grader = grader
    return checker.check(grader.exercise, file, grader.settings, grader.settings.lang).result
