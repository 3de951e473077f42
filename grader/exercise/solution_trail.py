"""The values that the solution computes on its way to an answer."""

import builtins
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from grader.edits.tracing import Event, Expression, events_of, traced
from grader.exercise.key import PublicKey, Variant
from grader.exercise.reference import Cell, Given, Reference, call
from grader.exercise.task import Task
from grader.observer.trail import TRACE, Trail
from grader.observer.values import decode, encode

VISITS = 150  # more than are kept of a student's run, which may go about its work in another order


def solution_trail(key: PublicKey, task: Task, variant: Variant, case: int, given: Given | None = None) -> list[Event]:
    """As far as it gets. A kit has no solution, and so no values."""
    reference = key.reference
    if not reference or not (plain := reference.edited(key.variations[id] for id in variant)):
        return []
    # A student may write a helper's formula out again, instead of calling it.
    helpers = [id for id in task.needs if task.called and key.tasks[id].called]
    cells, sites = _traced(reference, tuple(plain), (task.id, *helpers))
    trail = Trail(VISITS)
    with suppress(Exception), reference.running(cells, given, task.id) as solution:
        setattr(builtins, TRACE, trail.note)
        try:
            for name in task.variables:
                getattr(solution, name)
            if task.called:
                call(solution, task.names[0], decode(encode(key.probes[task.id][case].args)))
        finally:
            delattr(builtins, TRACE)
    return events_of(trail.take(), sites)


@lru_cache(maxsize=256)
def _traced(
    reference: Reference, cells: tuple[Cell, ...], tasks: tuple[str, ...]
) -> tuple[list[Cell], list[Expression]]:
    sites: list[Expression] = []
    return [replace(cell, text=traced(cell.text, sites)) if cell.task in tasks else cell for cell in cells], sites
