"""An exercise's solution as a reference: run with edits, or on a student's own earlier values.

A name has the value that running the cells from the top gives it. Only the statements that it rests on are run.
"""

import __future__

import ast
import random
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, numbers
from grader.core.errors import ExerciseError
from grader.core.observations import Call
from grader.core.settings import Limits
from grader.exercise.dataflow import Dataflow, Usage, usage_of
from grader.exercise.task import Variation
from grader.observer.syntax import STANDALONE as STANDALONE
from grader.observer.syntax import parse
from grader.observer.timer import OutOfTime, Timer
from grader.observer.values import decode, encode

MARKER = re.compile(r"^# %% *(\w*).*\n", re.M)
LONGEST_AXIS = 3000  # of a student's value that the reference is run on; two such can broadcast to their product

_global_random_state = threading.RLock()
_timer = Timer()


class SolutionStopped(ExerciseError):
    """The solution ran past a limit, or exited. Nothing may be marked against what it left."""


@dataclass(frozen=True)
class Cell:
    task: str  # empty for a cell that students are given as it is
    first_line: int
    text: str

    def statements(self) -> list[ast.stmt]:
        return parse(self.text, first_line=self.first_line)


@dataclass
class Given:
    """A student's earlier answers, for the reference to go on from."""

    values: dict[str, Any] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    answered_in: dict[str, str] = field(default_factory=dict)  # by name, its task; else the first cell that binds it
    ran: set[str] = field(default_factory=set)  # the tasks whose cells the last run on these answers needed
    worked: list[tuple[Any, ...]] = field(default_factory=list)  # the key's notes of those runs


class Reference:
    def __init__(self, path: Path, text: str, data: Path) -> None:
        self.path = path
        self.data = data  # the folder of the files that the solution reads by their bare names
        self.seconds = Limits().cell_seconds  # for one statement, or one call
        self.cells: list[Cell] = []
        markers = list(MARKER.finditer(text))
        for marker, end in zip(markers, [*(m.start() for m in markers[1:]), len(text)], strict=False):
            self.cells.append(Cell(marker[1], text.count("\n", 0, marker.end()) + 1, text[marker.end() : end].rstrip()))
        try:
            ast.parse(text)
        except SyntaxError as error:
            raise ExerciseError(f"{path}:{error.lineno}: {error.msg}") from error

    def cell_of(self, task: str) -> Cell | None:
        """All the task's code, which a notebook may spread over several cells."""
        own = [cell for cell in self.cells if cell.task == task]
        return Cell(task, own[0].first_line, "\n".join(cell.text for cell in own)) if own else None

    def edited(self, variations: Iterable[Variation]) -> list[Cell] | None:
        """The cells with these edits; None if they do not compose."""
        cells = list(self.cells)
        for variation in variations:
            for old, new in variation.edits.items():
                holders = [at for at, cell in enumerate(cells) if cell.task == variation.task and old in cell.text]
                if len(holders) != 1 or (cell := cells[holders[0]]).text.count(old) != 1:
                    return None
                cells[holders[0]] = Cell(cell.task, cell.first_line, cell.text.replace(old, new))
        return cells

    @contextmanager
    def running(self, cells: list[Cell], given: Given | None = None, task: str | None = None) -> Iterator["Solution"]:
        """The solution's names, with variables as that task's cell leaves them, or else the last cell.

        Its random draws are always the same, and leave this process's own as they were.
        """
        with _global_random_state, np.errstate(all="ignore"), warnings.catch_warnings(), _leaving_no_figures():
            warnings.simplefilter("ignore")
            with _seeded():
                try:
                    with _timer.limit(self.seconds):
                        yield Solution(_Run(self, cells, given, task))
                except OutOfTime as error:
                    raise self._stopped(error, f"ran for more than {self.seconds:g} s") from None
                except (SystemExit, MemoryError) as error:
                    what = "ran out of memory" if isinstance(error, MemoryError) else "exits or waits for input"
                    raise self._stopped(error, what) from None

    def _stopped(self, error: BaseException, what: str) -> SolutionStopped:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == str(self.path)]
        return SolutionStopped(f"{self.place(lines[-1]) if lines else self.path}: the solution {what}.")

    def place(self, line: int) -> str:
        """A line of the solution, as its author finds it."""
        return f"{self.path}:{line}"


class Solution:
    """`solution.name` runs as much of the solution as that name needs."""

    def __init__(self, run: "_Run") -> None:
        self._run = run

    def __getattr__(self, name: str) -> Any:
        return self._run.value_of(name)


@dataclass(frozen=True)
class _Step:
    """A top-level statement; or, with no code, the point at which a student's value takes a name's place."""

    task: str
    usage: Usage
    code: CodeType | None = None


class _Run:
    def __init__(self, reference: Reference, cells: list[Cell], given: Given | None, task: str | None) -> None:
        self.reference, self.cells, self.given = reference, cells, given or Given()
        owners = tuple((name, self.given.answered_in.get(name)) for name in self.given.values)
        self.steps, self.flow = _program(reference, tuple(cells), owners)
        own = [number + 1 for number, step in enumerate(self.steps) if step.task == task]
        self.end = own[-1] if own else len(self.steps)
        self.given.ran = set()
        self.begin()

    def begin(self) -> None:
        self.done: frozenset[int] = frozenset()
        self.names: dict[str, Any] = {"__name__": "__main__", "print": _silent, "display": _silent}
        self.names.update(input=sys.exit, exit=sys.exit, quit=sys.exit)

    def value_of(self, name: str) -> Any:
        needed = self.flow.needed_for(name, self.end)
        if not self.flow.can_go_on(self.done, needed, name):
            self.begin()
            _seed()
        for number in sorted(needed - self.done):
            self.take(self.steps[number])
        self.done |= needed
        return self.names[name]

    def take(self, step: _Step) -> None:
        if step.code:
            self.given.ran.add(step.task)
            exec(step.code, self.names)
            for name in step.usage.binds & {call.function for call in self.given.calls}:
                self.names[name] = _recalled(self.names[name], [c for c in self.given.calls if c.function == name])
        else:
            [name] = step.usage.binds
            with _seeded():
                own = _Run(self.reference, self.cells, None, step.task).value_of(name)
            self.names[name] = _shaped_like(own, self.given.values[name])
        _timer.restart(self.reference.seconds)


@lru_cache(maxsize=1024)
def _program(
    reference: Reference, cells: tuple[Cell, ...], given: tuple[tuple[str, str | None], ...]
) -> tuple[list[_Step], Dataflow]:
    steps: list[_Step] = []
    waiting = dict(given)
    last = {cell.task: cell for cell in cells}
    for cell in cells:
        steps += (own := _steps(reference, cell))
        bound = {name for step in own for name in step.usage.binds}
        for name in [name for name, task in waiting.items() if (last.get(task) is cell if task else name in bound)]:
            del waiting[name]
            steps.append(_Step(cell.task, Usage(binds=frozenset([name]), replaces=frozenset([name]))))
    return steps, Dataflow([step.usage for step in steps])


@lru_cache(maxsize=4096)
def _steps(reference: Reference, cell: Cell) -> list[_Step]:
    statements = cell.statements()
    paths = {path.relative_to(reference.data).as_posix(): str(path) for path in reference.data.rglob("*")}
    files = paths | {f"./{name}": path for name, path in paths.items()}
    keys = [node.slice for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Subscript)]
    for node in (node for statement in statements for node in ast.walk(statement)):
        match node:
            case ast.Constant(value=str(text)) if node not in keys:
                node.value = files.get(text, text)
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr="show"), args=[])):  # it would wait at a window
                node.value = ast.copy_location(ast.Constant(None), node)
    flags = __future__.annotations.compiler_flag if _postpones_annotations(reference) else 0
    return [
        _Step(cell.task, usage_of(each), compile(ast.Module([each], []), str(reference.path), "exec", flags, True))
        for each in statements
    ]


def _postpones_annotations(reference: Reference) -> bool:
    return any("from __future__ import annotations" in cell.text for cell in reference.cells)


def _silent(*args: object, **kwargs: object) -> None:
    return None


def _seed() -> None:
    np.random.seed(0)
    random.seed(0)


@contextmanager
def _seeded() -> Iterator[None]:
    states = np.random.get_state(), random.getstate()
    _seed()
    try:
        yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])


@contextmanager
def _leaving_no_figures() -> Iterator[None]:
    def open_figures() -> set[int]:
        return set(getattr(sys.modules.get("matplotlib.pyplot"), "get_fignums", list)())

    before = open_figures()
    try:
        yield
    finally:
        for number in open_figures() - before:
            sys.modules["matplotlib.pyplot"].close(number)


def _shaped_like(own: Any, value: Any) -> Any:
    if not isinstance(own, np.ndarray):
        return decode(encode(value))
    array = numbers(value).copy()
    if max(array.shape, default=0) > max([LONGEST_AXIS, *own.shape]):
        raise Mismatch("value-too-large")
    if array.shape == own.squeeze().shape:
        return array.reshape(own.shape)
    return array.reshape(-1, 1) if own.ndim == 2 and array.ndim < 2 else array


def _recalled(function: Callable[..., Any], calls: list[Call]) -> Callable[..., Any]:
    """The function, but giving what the student's gave wherever theirs was called with the same numbers."""

    def recall(*args: Any) -> Any:
        for order in (np.ravel, np.sort):  # a helper's argument may be the same values in another order
            for call in reversed(calls):
                if len(call.args) >= len(args) and all(map(_alike, call.args, args, [order] * len(args))):
                    return decode(encode(call.result))
        return function(*args)

    return recall


def _alike(one: Any, other: Any, order: Callable[..., np.ndarray]) -> bool:
    try:
        one, other = order(numbers(one).ravel()), order(numbers(other).ravel())
    except Mismatch:
        return bool(encode(one) == encode(other))
    return one.shape == other.shape and np.allclose(one, other, rtol=1e-8, atol=1e-12, equal_nan=True)
