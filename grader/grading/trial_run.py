"""Runs an author's solution once as a submission, before any of it runs in the grader's own process."""

from contextlib import closing

from grader.core.settings import Limits
from grader.exercise.bundled import bundled_exercises
from grader.exercise.key import PublicKey
from grader.exercise.model import Exercise
from grader.exercise.reference import SolutionStopped
from grader.runner.kernel_runner import KernelRunner
from grader.runner.kernels import Launcher
from grader.runner.protocol import Watch
from grader.submission.reader import Submission
from grader.submission.units import Unit


def try_solution(exercise: Exercise, key: PublicKey, launcher: Launcher, limits: Limits) -> None:
    """Raises SolutionStopped if it meets a limit, which would stop every right submission too.

    The key's table remembers a success. The bundled solutions are proved by the project's tests.
    """
    reference, entry = exercise.reference, f"solution runs within {limits}"
    if (
        not reference
        or entry in key.table
        or any(reference.path.parent in each for each in bundled_exercises().values())
    ):
        return
    units = [Unit(f"<cell {number}>", 1, cell.text) for number, cell in enumerate(reference.cells, 1)]
    submission = Submission(units, {unit.origin: unit.source for unit in units})
    with closing(KernelRunner(launcher, submission, exercise.files, Watch(), limits)) as runner:
        failures = runner.run().failures
    for unit, failure in [(number, each) for number in sorted(failures) for each in failures[number]]:
        if failure.limit:
            line = reference.cells[unit].first_line + (failure.line or 1) - 1
            raise SolutionStopped(f"{reference.place(line)}: the solution {_trouble(failure.limit, limits)}.")
    key.table[entry] = True


def _trouble(limit: str, limits: Limits) -> str:
    return {
        "time": f"ran for more than {limits.cell_seconds:g} s in one cell (--cell-timeout)",
        "total-time": f"ran for more than {limits.total_seconds:g} s in all (--timeout)",
        "memory": f"used more than {limits.memory_mb} MB (--memory)",
        "input": "waits for input",
        "exit": "exits",
        "crash": "ends its kernel",
    }.get(limit, f"met the limit on {limit}")
