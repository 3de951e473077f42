"""Turns a kernel's history into the cells to grade: each as it was last run, in an order that gives the same state."""

import ast
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from grader.observer.syntax import DEFINITIONS, bound_names, changed_names, read_names
from grader.submission.magics import as_python
from grader.submission.units import Unit, definitions_of

ALIKE = 0.6  # how much two texts share, if one is an edit of the other
NEARLY_THE_SAME = 0.8


@dataclass(frozen=True)
class Run:
    number: int  # as the notebook shows it beside the cell
    text: str
    cell: str | None = None  # not known for runs before the grader's import, nor from every editor
    stopped: bool = False

    @cached_property
    def unit(self) -> Unit:
        plain = Unit("", 1, self.text)
        return plain if plain.statements else Unit("", 1, as_python(self.text))

    @property
    def statements(self) -> list[ast.stmt]:
        return self.unit.statements

    @cached_property
    def defines(self) -> set[str]:
        return {statement.name for statement in self.statements if isinstance(statement, DEFINITIONS)}

    @cached_property
    def binds(self) -> set[str]:
        return set().union(*map(bound_names, self.statements))

    @cached_property
    def reads(self) -> set[str]:
        return set().union(*map(read_names, self.statements))

    @cached_property
    def changes(self) -> set[str]:
        return set().union(*map(changed_names, self.statements))


def cells_to_grade(runs: list[Run], answers: set[str]) -> list[Run]:
    """No earlier text of a cell counts, or an answer that was right once would stay right.

    A cell stands where it was last run. It also stands where it was run before, if a cell that has not been run since
    relied on it there. `answers` are the names that the tasks ask for.
    """
    cells = last_runs(runs, answers)
    wanted: dict[Run, set[str]] = {}  # by cell: what is read from here until its next place
    kept = []
    for run in reversed(runs):
        if (cell := cells[run]) is not run and not cell.changes & wanted[cell]:
            continue
        if cell.text.strip() and cell.reads != {"grader"} or cell.binds:
            kept.append(_finished_part(cell) if cell.stopped else cell)
        for names in wanted.values():
            names |= cell.reads - {"grader"}
        wanted[cell] = set()
    return kept[::-1]


def last_runs(runs: list[Run], answers: set[str]) -> dict[Run, Run]:
    """For each run, the last one of its cell. A run is held to each later text of a cell, since edits add up."""
    last: dict[Run, Run] = {}
    by_id: dict[str, Run] = {}
    for run in reversed(runs):
        if run.cell:
            last[run] = by_id.setdefault(run.cell, run)
        else:
            last[run] = next((last[later] for later in reversed(last) if _seems_an_edit(run, later, answers)), run)
    return last


def _seems_an_edit(earlier: Run, later: Run, answers: set[str]) -> bool:
    """For a run whose cell is not known."""
    if earlier.text.strip() == later.text.strip():
        return True
    before, after = earlier.binds & answers, later.binds & answers
    if earlier.defines & answers and earlier.defines == later.defines and before == after:
        return True
    if not earlier.statements or not later.statements:
        needed = ALIKE  # one of the two has a syntax error
    elif before and before == after:
        needed = ALIKE  # one name may well be used again in another cell
    elif before > after or earlier.defines and earlier.defines == later.defines:
        needed = NEARLY_THE_SAME  # an answer was renamed, or a helper changed
    else:
        return False
    matcher = SequenceMatcher(None, earlier.text[:2000], later.text[:2000], autojunk=False)
    return matcher.quick_ratio() >= needed and matcher.ratio() >= needed


def in_doubt(runs: list[Run], answers: set[str]) -> list[Run]:
    """The answers that are graded, although a later run may have been of the same cell."""
    graded = cells_to_grade(runs, answers)
    latest = max((run.number for run in runs if run.reads != {"grader"} and run.binds != {"grader"}), default=0)
    return [run for run in dict.fromkeys(graded) if not run.cell and run.binds & answers and run.number < latest]


def _finished_part(run: Run) -> Run:
    """Of a cell that its author stopped, the imports and definitions: the rest might never end."""
    return replace(run, text=definitions_of(run.unit))
