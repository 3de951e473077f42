"""What the commands do, as functions."""

from functools import partial
from pathlib import Path

from grader.core.errors import GraderError
from grader.core.kits import kits_near
from grader.core.model import POINTS_LOST, Outline, Result
from grader.core.settings import Limits, Settings
from grader.exercise.bundled import bundled_exercises
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise
from grader.grading.pipeline import Grader
from grader.observer.syntax import bound_names
from grader.starter.writing import write_starter
from grader.submission.reader import Submission, Unreadable, read_submission


def list_exercises() -> list[Outline]:
    """The bundled exercises, with their tasks and points."""
    return [load_exercise(name).outline for name in bundled_exercises()]


def start(exercise: str | Path, out: str | Path = ".", *, lang: str = "en", module: bool = False) -> Path:
    """Write a starter notebook or module and its data, and return its path."""
    return write_starter(load_exercise(exercise), Path(out), lang, module)


def exercises_near(folder: Path) -> list[Exercise]:
    """The kits in or above the folder; where there is none, the bundled exercises."""
    return [load_exercise(name) for name in kits_near(folder) or bundled_exercises()]


def share_defined(exercise: Exercise, submission: Submission) -> float:
    """How many of the exercise's names the submission defines, from 0 to 1."""
    defined = {name for unit in submission.units for statement in unit.statements for name in bound_names(statement)}
    names = {name for task in exercise.tasks for name in task.names}
    return len(names & defined) / len(names) if names else 0.0


def exercise_for(file: Path, limits: Limits) -> Exercise:
    """The exercise that a starter notebook names, or else the one whose names the file defines most.

    A kit beside or above the file comes before a bundled exercise.
    """
    bundled, paths = bundled_exercises(), kits_near(file.absolute().parent) or kits_near(Path.cwd())
    kits = [load_exercise(path) for path in paths]
    try:
        submission = read_submission(file, limits)
    except Unreadable:
        if not kits and not bundled:
            raise _no_exercise(file) from None
        return kits[0] if kits else load_exercise(next(iter(bundled)))  # any will do to say why it is unreadable
    if named := [kit for kit in kits if kit.name == submission.exercise]:
        return named[0]
    if submission.exercise in bundled:
        return load_exercise(str(submission.exercise))
    share = partial(share_defined, submission=submission)
    rivals = [] if any(share(kit) >= 0.5 for kit in kits) else map(load_exercise, bundled)
    best = max([*kits, *rivals], key=share, default=None)
    if submission.exercise or not best or not (share(best) or len(kits) == 1):
        raise _no_exercise(file)
    return best


def _no_exercise(file: Path) -> GraderError:
    return GraderError(
        f"Cannot tell which exercise {file.name} answers. Name it, or its kit's folder, with --exercise."
    )


def for_student(result: Result) -> Result:
    """The result, with the repaired lines taken out."""
    for task in result.tasks:
        for finding in task.findings:
            finding.repair = finding.repair if task.status == "ungraded" else None
    return result


def check_with(grader: Grader, file: Path) -> Result:
    """What the file's own author is told of it."""
    return for_student(grader.words.retell(grader.exercise.rescored(grader.grade(file, folder=file.parent))))


def exit_code(result: Result) -> int:
    if result.unreadable:
        return 2
    return 3 if result.with_status("ungraded") else int(bool(result.with_status(*POINTS_LOST)))


def check_file(file: str | Path, exercise: str | Path | None = None, settings: Settings = Settings()) -> Result:  # noqa: B008
    """Grade one notebook or module. A file that cannot be read gives a result whose `unreadable` says why."""
    file = Path(file).absolute()
    loaded = load_exercise(exercise) if exercise else exercise_for(file, settings.limits)
    with Grader(loaded, settings) as grader:
        return check_with(grader, file)
