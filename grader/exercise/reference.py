"""An exercise's solution as a reference: run in part, with edits, or on a student's own earlier values."""

import ast
import builtins
import re
import threading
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
from grader.exercise.task import Variation
from grader.observer.syntax import DEFINITIONS, bound_names, parse
from grader.observer.values import decode, encode

MARKER = re.compile(r"^# %% *(\w*).*\n", re.M)
STANDALONE = (*DEFINITIONS, ast.Import, ast.ImportFrom)
LONGEST_AXIS = 3000  # of a student's value that the reference is run on; two such can broadcast to their product

_global_random_state = threading.RLock()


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
    ran: set[str] = field(default_factory=set)  # the tasks whose cells the last run on these answers needed
    worked: list[tuple[Any, ...]] = field(default_factory=list)  # the key's notes of those runs


class Reference:
    def __init__(self, path: Path, text: str, data: Path) -> None:
        self.path = path
        self.data = data  # the folder of the files that the solution reads by their bare names
        self.cells: list[Cell] = []
        markers = list(MARKER.finditer(text))
        for marker, end in zip(markers, [*(m.start() for m in markers[1:]), len(text)], strict=False):
            self.cells.append(Cell(marker[1], text.count("\n", 0, marker.end()) + 1, text[marker.end() : end].rstrip()))
        try:
            ast.parse(text)
        except SyntaxError as error:
            raise ExerciseError(f"{path}:{error.lineno}: {error.msg}") from error

    def cell_of(self, task: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.task == task), None)

    def edited(self, variations: Iterable[Variation]) -> list[Cell] | None:
        """The cells with these edits; None if they do not compose."""
        texts = {cell.task: cell.text for cell in self.cells}
        for variation in variations:
            for old, new in variation.edits.items():
                if texts[variation.task].count(old) != 1:
                    return None
                texts[variation.task] = texts[variation.task].replace(old, new)
        return [Cell(cell.task, cell.first_line, texts[cell.task]) if cell.task else cell for cell in self.cells]

    @contextmanager
    def running(self, cells: list[Cell], given: Given | None = None) -> Iterator["Solution"]:
        """The solution's names. Its random draws are always the same, and leave this process's own as they were."""
        with _global_random_state, np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            state = np.random.get_state()
            np.random.seed(0)
            try:
                yield Solution(self._names(cells, given) if given else _Names(self, cells))
            finally:
                np.random.set_state(state)

    def _names(self, cells: list[Cell], given: Given) -> "_Names":
        names, plain = _Names(self, cells), _Names(self, cells)
        given.ran = names.ran
        names.pinned = {name: _shaped_like(plain[name], value) for name, value in given.values.items()}
        for function in {call.function for call in given.calls}:
            names.pinned[function] = _recalled(names[function], [c for c in given.calls if c.function == function])
        names.update(names.pinned)
        return names


class Solution:
    """`solution.name` runs as much of the solution as that name needs."""

    def __init__(self, names: "_Names") -> None:
        self._names = names

    def __getattr__(self, name: str) -> Any:
        return self._names[name]


class _Names(dict[str, Any]):
    """Globals that run the code which binds a name when it is first looked up."""

    def __init__(self, reference: Reference, cells: list[Cell]) -> None:
        super().__init__(__name__="solution")
        self.binders = {
            name: (cell.task, code) for cell in reversed(cells) for name, code in _binders(reference, cell).items()
        }
        self.ran: set[str] = set()
        self.pinned: dict[str, Any] = {}

    def __missing__(self, name: str) -> Any:
        if name not in self.binders:
            return vars(builtins)[name]
        task, code = self.binders.pop(name)
        self.ran.add(task)
        exec(code, self)
        self.update(self.pinned)
        return self[name]


@lru_cache(maxsize=4096)
def _binders(reference: Reference, cell: Cell) -> dict[str, CodeType]:
    """Imports and definitions run singly, so that a function costs no plot and no library that it does not use."""
    statements = cell.statements()
    files = {path.name: str(path) for path in reference.data.glob("*")}
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = files.get(node.value, node.value)
    groups: list[list[ast.stmt]] = [[statement] for statement in statements if isinstance(statement, STANDALONE)]
    groups.append([statement for statement in statements if not isinstance(statement, STANDALONE)])
    binders = {}
    for group in groups:
        code = compile(ast.Module(group, []), str(reference.path), "exec", dont_inherit=True)
        binders.update({name: code for statement in group for name in bound_names(statement)})
    return binders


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
