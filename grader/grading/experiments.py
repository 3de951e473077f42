"""A cell further down may play with what a function rests on. That costs nothing, unless a later answer uses it."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from grader.core.model import TaskResult
from grader.core.observations import Place
from grader.exercise.task import Task
from grader.grading.guess import Cost, Guess, told
from grader.observer.syntax import IMPORTS, bound_names, changed_names, only_defines, read_names
from grader.submission.reader import Submission
from grader.submission.rearranging import Placed, placed_statements, without


def of_experiments(tasks: Sequence[Task], submission: Submission, lost: list[TaskResult]) -> Iterator[Guess]:
    placed, ids = placed_statements(submission), {each.id for each in lost if each.status != "missing"}
    ends = {task.id: _end_of(task, tasks[at + 1 :], placed) for at, task in enumerate(tasks)}
    changes: dict[int, set[str]] = {}
    for task in (each for each in tasks if each.called and each.id in ids):
        used = _behind(task.names, placed[: ends[task.id]])
        changes |= {at: own for at in range(ends[task.id], len(placed)) if (own := changed_names(placed[at][1]) & used)}
    if not changes:
        return
    unit, statement = placed[first := min(changes)]
    note = told("changed-later", Place(unit.origin, statement.lineno), submission, name=min(changes[first]))
    done = {each.id for each in tasks if each.called and min(_binders(each, placed), default=first) < first}
    spared = frozenset(id for id, end in ends.items() if end > first and id not in done)
    yield Guess([(without(submission, [placed[at][1] for at in changes]), note)], cost=Cost.NOTHING, spares=spared)


def _binders(task: Task, placed: list[Placed]) -> list[int]:
    return [at for at, (_, each) in enumerate(placed) if not bound_names(each).isdisjoint(task.names)]


def _end_of(task: Task, later: Sequence[Task], placed: list[Placed]) -> int:
    """The first statement past its answer: of the cell with its test or the next answer, or else of the next cell."""
    if not (binders := _binders(task, placed)):
        return len(placed)
    names = {name for each in later for name in each.names} - {*task.names}
    tests = {ast.dump(each) for test in task.tests for each in ast.parse(test.public).body}
    # In a teacher's notebook an answer is tested where it stands. Elsewhere its last definition counts.
    below = _cells_below(binders[0 if task.derived else -1], placed)
    ends = (unit for unit, each in placed[below:] if bound_names(each) & names or (tests and ast.dump(each) in tests))
    end = next(ends, None)
    return next((at for at, (unit, _) in enumerate(placed) if unit is end), _cells_below(binders[-1], placed))


def _cells_below(start: int, placed: list[Placed]) -> int:
    return next((at for at in range(start, len(placed)) if placed[at][0] is not placed[start][0]), len(placed))


def _behind(names: Iterable[str], placed: list[Placed]) -> set[str]:
    """Those that these statements set, with what a call of theirs may read; but no import."""
    setters = {name: each for _, each in placed for name in bound_names(each)}
    found, pending = set[str](), [*names]
    while pending:
        if (statement := setters.pop(name := pending.pop(), None)) and not isinstance(statement, IMPORTS):
            found.add(name)
            pending += read_names(statement) if only_defines(statement) else []
    return found
