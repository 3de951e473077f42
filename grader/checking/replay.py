"""Turns a kernel's history into the cells to grade: each as it was last run, in an order that gives the same state."""

import ast
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from grader.observer.syntax import STANDALONE, bound_names, changed_names, read_names
from grader.submission.magics import as_python
from grader.submission.reader import Unit, first_line_of

ALIKE = 0.6  # how much two texts share, if one is an edit of the other


@dataclass(frozen=True)
class Run:
    number: int  # as the notebook shows it beside the cell
    text: str
    cell: str | None = None  # not known for runs before the first check, nor from every editor
    stopped: bool = False

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return Unit("", 1, self.text).statements or Unit("", 1, as_python(self.text)).statements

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
    latest: list[Run] = []
    wanted: dict[Run, set[str]] = {}  # by cell: what is read from here until its next place
    kept = []
    for run in reversed(runs):
        cell = next((later for later in reversed(latest) if _same_cell(run, later, answers)), None)
        if cell is None:
            latest.append(cell := run)
        elif not cell.changes & wanted[cell]:
            continue
        if cell.text.strip() and cell.reads != {"grader"} or cell.binds:
            kept.append(_finished_part(cell) if cell.stopped else cell)
        for names in wanted.values():
            names |= cell.reads - {"grader"}
        wanted[cell] = set()
    return kept[::-1]


def _same_cell(earlier: Run, later: Run, answers: set[str]) -> bool:
    if earlier.cell and later.cell:
        return earlier.cell == later.cell
    if earlier.text.strip() == later.text.strip():
        return True
    # One name may well be used again in another cell, so the texts must be alike too.
    if earlier.statements and (earlier.binds & answers != later.binds & answers or not earlier.binds & answers):
        return False
    return SequenceMatcher(None, earlier.text[:2000], later.text[:2000], autojunk=False).ratio() >= ALIKE


def _finished_part(run: Run) -> Run:
    """Of a cell that its author stopped, the imports and definitions: the rest might never end."""
    lines = run.text.split("\n")
    kept = [""] * len(lines)
    for statement in run.statements:
        if isinstance(statement, STANDALONE):
            first = first_line_of(statement)
            kept[first - 1 : statement.end_lineno] = lines[first - 1 : statement.end_lineno]
    return replace(run, text="\n".join(kept))
