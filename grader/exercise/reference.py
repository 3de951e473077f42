"""An exercise's solution as a reference: run with edits, or on a student's own earlier values.

A name has the value that running the cells from the top gives it. Only the statements that it rests on are run.
"""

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
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, numbers
from grader.core.errors import ExerciseError
from grader.core.observations import Call
from grader.core.settings import Limits
from grader.exercise.program import CompiledStatement, data_files, definitions_for, program_of
from grader.exercise.task import Variation
from grader.observer.invoke import TAG, invoke
from grader.observer.syntax import STANDALONE as STANDALONE
from grader.observer.syntax import parse
from grader.observer.timer import OutOfTime, Timer
from grader.observer.values import decode, encode

MARKER = re.compile(r"^# %% *(\w*).*\n", re.M)
IMPORT_SECONDS = 600  # a library's first import may compile it, on a slow disk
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


def call(solution: Solution, name: str, args: list[Any]) -> Any:
    """A function that is passed may read a data file by its bare name, as the solution's own cells do."""

    def located(value: Any) -> Any:
        if isinstance(value, dict) and value.get(TAG) == "expression":
            setup = value["setup"]
            for bare, whole in data_files(solution._run.reference.data).items():
                setup = setup.replace(repr(bare), repr(whole))
            return {**value, "setup": setup}
        if isinstance(value, dict):
            return {key: located(item) for key, item in value.items()}
        return [*map(located, value)] if isinstance(value, list) else value

    return invoke(getattr(solution, name), located(args), partial(getattr, solution))


def start_over(solution: Solution) -> None:
    """As if it had just been opened, which costs more than most calls of its functions."""
    solution._run.begin()
    _seed()
    _timer.restart(solution._run.reference.seconds)


class _Run:
    def __init__(self, reference: Reference, cells: list[Cell], given: Given | None, task: str | None) -> None:
        self.reference, self.cells, self.task, self.given = reference, tuple(cells), task, given or Given()
        self.given.ran = set()
        self.begin()

    def begin(self) -> None:
        self.done: frozenset[int] = frozenset()
        self.names = _blank_globals()
        self.defined: set[CompiledStatement] = set()  # a class that is made twice would disown its first objects
        self.definitions = _blank_globals()

    def value_of(self, name: str) -> Any:
        untouched = not (self.given.values or self.given.calls or self.done)
        if untouched and (definitions := definitions_for(self.reference, self.cells, name)):
            for step in (step for step in definitions if step not in self.defined):
                self.execute(step, self.definitions)
            self.defined.update(definitions)
            return self.definitions[name]
        owners = tuple((each, self.given.answered_in.get(each)) for each in self.given.values)
        steps, flow = program_of(self.reference, self.cells, owners)
        end = max((number + 1 for number, step in enumerate(steps) if step.task == self.task), default=len(steps))
        needed = flow.needed_for(name, end)
        if not flow.can_go_on(self.done, needed, name):
            self.begin()
            _seed()
        for number in sorted(needed - self.done):
            self.take(steps[number])
        self.done |= needed
        return self.names[name]

    def execute(self, step: CompiledStatement, names: dict[str, Any]) -> None:
        self.given.ran.add(step.task)
        imports = isinstance(step.statement, ast.Import | ast.ImportFrom)
        if imports:
            _timer.restart(IMPORT_SECONDS)
        exec(step.code or "", names)
        if imports:
            _timer.restart(self.reference.seconds)

    def take(self, step: CompiledStatement) -> None:
        if step.code:
            self.execute(step, self.names)
            for name in step.binds & {call.function for call in self.given.calls}:
                self.names[name] = _recalled(self.names[name], [c for c in self.given.calls if c.function == name])
        else:
            [name] = step.binds
            with _seeded():
                own = _Run(self.reference, list(self.cells), None, step.task).value_of(name)
            self.names[name] = _shaped_like(own, self.given.values[name])
        _timer.restart(self.reference.seconds)


def _blank_globals() -> dict[str, Any]:
    stops = dict.fromkeys(("input", "exit", "quit"), sys.exit)
    return {"__name__": "__main__", "print": _silent, "display": _silent, **stops}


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
