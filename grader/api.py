"""What the commands do, as functions."""

from pathlib import Path

from grader.errors import GraderError
from grader.exercise import Exercise, bundled_exercises, load_exercise
from grader.grading import Grader
from grader.kernel.syntax import bound_names
from grader.model import Outline, Result
from grader.settings import Limits, Settings
from grader.starter import write_starter
from grader.submission import Unreadable, read_submission


def list_exercises() -> list[Outline]:
    """The bundled exercises, with their tasks and points."""
    return [load_exercise(name).outline for name in bundled_exercises()]


def start(exercise: str | Path, out: str | Path = ".", *, lang: str = "en", module: bool = False) -> Path:
    """Write a starter notebook or module and its data, and return its path."""
    return write_starter(load_exercise(exercise), Path(out), lang, module)


def exercise_for(file: Path, limits: Limits) -> Exercise:
    """The exercise that a starter notebook names, or else the one whose names the file defines most."""
    try:
        submission = read_submission(file, limits)
    except Unreadable:
        return load_exercise(next(iter(bundled_exercises()), ""))  # any will do to say why it is unreadable
    if submission.exercise in bundled_exercises():
        return load_exercise(str(submission.exercise))
    defined = {name for unit in submission.units for statement in unit.statements for name in bound_names(statement)}

    def share(exercise: Exercise) -> float:
        names = {name for task in exercise.tasks for name in task.names}
        return len(names & defined) / len(names)

    best = max(map(load_exercise, bundled_exercises()), key=share, default=None)
    if submission.exercise or not best or not share(best):
        raise GraderError(f"Cannot tell which exercise {file.name} answers. Name it with --exercise.")
    return best


def for_student(result: Result) -> Result:
    """The result, with the repaired lines taken out."""
    for task in result.tasks:
        for finding in task.findings:
            finding.repair = finding.repair if task.status == "ungraded" else None
    return result


def check_file(file: str | Path, exercise: str | Path | None = None, settings: Settings = Settings()) -> Result:  # noqa: B008
    """Grade one notebook or module. A file that cannot be read gives a result whose `unreadable` says why."""
    file = Path(file).absolute()
    loaded = load_exercise(exercise) if exercise else exercise_for(file, settings.limits)
    with Grader(loaded, settings) as grader:
        return for_student(grader.grade(file, folder=file.parent))
