"""Wraps the functions that answer tasks, to see how they are called."""

import inspect
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from hashlib import sha1
from json import dumps
from typing import Any

import numpy as np

from .values import decode

CALLS_KEPT = 300  # of each function, in one cell or probe
CALLS_READ_FOR_FORM = 20  # in each cell


@dataclass
class Scope:
    """The globals at one moment, and the statement that bound each."""

    names: dict[str, Any]
    bound_at: dict[str, tuple[str, int]]


@dataclass
class Definition:
    function: Callable[..., Any]
    place: tuple[str, int]
    scope: Scope | None = None  # as it was at the first call
    forms: list[list[str]] = field(default_factory=list)
    times_called: int = 0


def form_of(value: Any) -> str:
    """The container and orientation of an argument, such as `array column`."""
    containers = {"ndarray": "array", "list": "list", "tuple": "list", "Series": "series", "DataFrame": "frame"}
    container = containers.get(type(value).__name__)
    shape: tuple[int, ...]
    try:
        shape = np.shape(value) if container else ()
    except ValueError:
        shape = ()
    match shape:
        case (_,):
            return f"{container} flat"
        case (rows, columns):
            return f"{container} {'column' if columns == 1 else 'row' if rows == 1 else 'table'}"
    return "other"


def _positional(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    if not kwargs and not getattr(function, "__defaults__", None):
        return args
    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
    except (TypeError, ValueError):
        return args
    bound.apply_defaults()
    return bound.args


def _dressed_like(own: Any, value: Any, args: tuple[Any, ...]) -> Any:
    """A stand-in's value, delivered as the student's own function delivers one, since its callers expect that."""
    if isinstance(own, dict) and isinstance(value, dict) and any(own is arg for arg in args):
        own.clear()
        own.update(value)
        return own
    if isinstance(own, tuple) and isinstance(value, list) and len(own) == len(value):
        parts = [_dressed_like(*pair, args) for pair in zip(own, value, strict=True)]
        return getattr(own, "_make", tuple)(parts)
    if isinstance(own, list) and isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(own, np.ndarray) and isinstance(value, float | np.ndarray) and own.size == np.size(value):
        return np.reshape(value, own.shape)
    return np.float64(value) if isinstance(value, float) else value


class Calls:
    def __init__(self, encode: Callable[[Any], Any], here: Callable[[], Any], scope: Callable[[], Scope]) -> None:
        self.encode = encode
        self.here = here
        self.scope = scope
        self.definitions: dict[str, Definition] = {}
        self.running: list[str] = []
        self.probing = False
        self.stand_ins: dict[str, dict[str, Any]] = {}  # by function and arguments, what to return instead
        self.touched: set[str] = set()
        self.records: list[dict[str, Any]] = []
        self.counts: Counter[str] = Counter()

    def define(self, name: str, function: Callable[..., Any], place: tuple[str, int]) -> Callable[..., Any]:
        if isinstance(function, type):  # a wrapper could not be subclassed
            self.definitions[name] = Definition(function, place)
            return function

        def run(*args: Any, **kwargs: Any) -> Any:
            self.running.append(name)
            try:
                return function(*args, **kwargs)
            finally:
                self.running.pop()

        @wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            self.touched.add(name)
            if self.probing:
                if name in self.stand_ins and self.stand_ins.keys().isdisjoint(self.running):
                    # A wrong function may also change its arrays in place.
                    copies = [each.copy() if isinstance(each, np.ndarray) else each for each in args]
                    return self.stand_in(name, _positional(function, args, kwargs), partial(run, *copies, **kwargs))
                return run(*args, **kwargs)
            positional = _positional(function, args, kwargs)
            self.note_use(definition, positional)
            if self.running or self.counts[name] >= CALLS_KEPT:
                return run(*args, **kwargs)
            given = [self.encode(arg) for arg in positional]  # before the call, which may change them in place
            result = run(*args, **kwargs)
            self.counts[name] += 1
            self.records.append({"function": name, "args": given, "result": self.encode(result), "place": self.here()})
            return result

        definition = self.definitions[name] = Definition(watched, place)
        return watched

    def stand_in(self, name: str, args: tuple[Any, ...], run: Callable[[], Any]) -> Any:
        """Return what the judge supplied for these arguments. If it has not yet, ask, and go on with the student's."""
        given = [self.encode(arg) for arg in args]
        digest, table = sha1(dumps(given).encode()).hexdigest(), self.stand_ins[name]
        if digest not in table:
            if len(self.records) < CALLS_KEPT:
                self.records.append({"function": name, "args": given, "result": digest, "place": None})
            if not table:
                return run()
        own = None
        with suppress(Exception):
            own = run()
        if digest in table:
            return _dressed_like(own, decode(table[digest]), args)
        # A function that raises or gives nothing would end the run, which would then ask for one value at a time.
        return decode(next(iter(table.values()))) if own is None else own

    def note_use(self, definition: Definition, args: tuple[Any, ...]) -> None:
        definition.scope = definition.scope or self.scope()
        definition.times_called += 1
        if definition.times_called <= CALLS_READ_FOR_FORM:
            form = [form_of(arg) for arg in args]
            if form not in definition.forms:
                definition.forms.append(form)

    def take(self) -> dict[str, Any]:
        """What was called since the last time."""
        seen = {"calls": self.records, "touched": sorted(self.touched)}
        self.records, self.touched = [], set()
        self.counts.clear()
        for definition in self.definitions.values():
            definition.times_called = 0
        return seen
