"""Finds the exercise that a student's work answers."""

from functools import lru_cache, partial
from pathlib import Path

from grader.core.errors import GraderError
from grader.core.kits import SUFFIX, kits_in, kits_near
from grader.core.settings import Limits
from grader.exercise.bundled import bundled_exercises
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise
from grader.observer.syntax import bound_names
from grader.runner.kernels import isolation
from grader.submission.reader import Submission, Unreadable, read_submission


def cached_exercise(name: str | Path, data: dict[str, str] | None = None, trusted: bool = True) -> Exercise:
    """A bundled exercise is loaded once, and a kit once for each save. An author's own is loaded anew."""
    if not data and str(name) in bundled_exercises():
        return _loaded(str(name), True, ())
    path = Path(name).resolve()
    kits = [path] if path.suffix == SUFFIX and path.is_file() else kits_in(path)
    if data or not kits or (path / "checks.py").exists():
        return load_exercise(name, data, trusted=trusted)
    return _loaded(str(path), trusted, tuple((kit, kit.stat().st_mtime_ns, kit.stat().st_size) for kit in kits))


@lru_cache(maxsize=8)
def _loaded(name: str, trusted: bool, saved: object) -> Exercise:
    return load_exercise(name, trusted=trusted)


def exercises_near(folder: Path) -> list[Exercise]:
    """The kits in or above the folder; where there is none, the bundled exercises."""
    return [cached_exercise(name) for name in kits_near(folder) or bundled_exercises()]


def share_defined(exercise: Exercise, submission: Submission) -> float:
    """How many of the exercise's names the submission defines, from 0 to 1."""
    defined = {name for statement in submission.statements for name in bound_names(statement)}
    names = {name for task in exercise.tasks for name in task.names}
    return len(names & defined) / len(names) if names else 0.0


def exercise_for(file: Path, limits: Limits) -> Exercise:
    """The exercise that a starter notebook names, or else the one whose names the file defines most.

    A kit beside or above the file comes before a bundled exercise.
    """
    bundled, paths = bundled_exercises(), kits_near(file.absolute().parent) or kits_near(Path.cwd())
    # Such a kit may be the student's doing. Without a sandbox, so is the code that runs in any case.
    kits = [cached_exercise(path, trusted=not isolation().available) for path in paths]
    try:
        submission = read_submission(file, limits)
    except Unreadable:
        if not kits and not bundled:
            raise _no_exercise(file) from None
        return kits[0] if kits else cached_exercise(next(iter(bundled)))  # any will do to say why it is unreadable
    if named := [kit for kit in kits if kit.name == submission.exercise]:
        return named[0]
    if submission.exercise in bundled:
        return cached_exercise(str(submission.exercise))
    share = partial(share_defined, submission=submission)
    rivals = [] if any(share(kit) >= 0.5 for kit in kits) else map(cached_exercise, bundled)
    best = max([*kits, *rivals], key=share, default=None)
    if submission.exercise or not best or not (share(best) or len(kits) == 1):
        raise _no_exercise(file)
    return best


def _no_exercise(file: Path) -> GraderError:
    return GraderError(
        f"Cannot tell which exercise {file.name} answers. Name it, or its kit's folder, with --exercise."
    )
