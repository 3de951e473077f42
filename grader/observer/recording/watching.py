"""Wraps the solution's functions and methods, and chooses which of their calls to note."""

import inspect
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from itertools import combinations
from typing import Any

import numpy as np

from .arguments import LARGEST, plain
from .notes import OBJECTS_KEPT, calls, last_given, newest, number_of, objects, runs, state_of

KEPT = (1, 2, 3, 4, 6, 9, 14, 20, 30, 50, 100)  # of the calls from one line: the first, then ever fewer
CALLS_COMPARED = 500  # of those, each whose arguments stand in a new order is kept too
CALLS_KEPT = 60
LONGEST_RUN = 300  # calls with small arguments that are all kept, since an object's state may take that long to matter
SMALL = 30
DEFAULT_OF_A_FACTORY = "<class 'dataclasses._HAS_DEFAULT_FACTORY_CLASS'>"  # as a constructor's signature shows it

_counts: Counter[Any] = Counter()
_busy: list[Any] = []
_watched: list[type] = []
_latest: dict[str, tuple[Any, Any]] = {}  # what each function was last given, and what it made of that


def watch(name: str, target: Any) -> Any:
    if not isinstance(target, type):
        return _recording(name, target, False)
    _watched.append(target)
    bases = [base for base in reversed(target.__mro__) if base.__module__ == "__main__"]
    for key, method in {key: each for base in bases for key, each in vars(base).items()}.items():
        if inspect.isfunction(method) and key not in ("__repr__", "__str__", "__eq__", "__hash__"):
            setattr(target, key, _recording(name, inspect.unwrap(method), True))
    return target


def _recording(name: str, function: Callable[..., Any], is_method: bool) -> Callable[..., Any]:
    @wraps(function)
    def record(*args: Any, **kwargs: Any) -> Any:
        owner = args[0] if is_method and args else None
        if is_method and type(owner).__name__ != name and type(owner) in _watched:  # by way of `super()`
            return function(*args, **kwargs)
        noted = _note(name, function, args, kwargs, owner)
        if owner is not None:
            _extend_run(name, function, args, kwargs, owner)
        before = state_of(owner) if noted else {}
        _busy.append(owner)
        try:
            result = function(*args, **kwargs)
        finally:
            _busy.pop()
            given = noted.pop("given", {})
        _latest[f"{name}.{function.__name__}"] = (args, kwargs), result
        if not noted and function.__name__ == "__init__" and not _in_a_method():
            _note_made(function, args, kwargs)
        if noted:
            noted["returns"] = "nothing" if result is None else "self" if result is owner else "value"
            with suppress(TypeError, ValueError, RecursionError):
                noted["mutated"] = [key for key in given if _differs(plain(given[key]), noted["arguments"][key])]
            noted["changed"] = [key for key, value in state_of(owner).items() if before.get(key) != value]
        return result

    return record


def _site() -> tuple[str, int]:
    """The top-level line that is running."""
    frames = [sys._getframe()]
    while frames[-1].f_back:
        frames.append(frames[-1].f_back)
    own = [frame for frame in frames if frame.f_code.co_filename.startswith("<cell ")]
    return (own[-1].f_code.co_filename, own[-1].f_lineno) if own else ("", 0)


def _arrays(value: Any, depth: int = 3) -> set[int]:
    if isinstance(value, dict | list | tuple) and depth and len(value) < 20:
        return {
            each for item in (value.values() if isinstance(value, dict) else value) for each in _arrays(item, depth - 1)
        }
    return {id(value)} if isinstance(value, np.ndarray) else set()


def _related(given: list[tuple[str, Any]]) -> list[str]:
    """The arguments that hold what an earlier call made, beside more that it made or was given."""
    arrays, names = {name: _arrays(value) for name, value in given}, set[str]()
    passed = set[int]().union(*arrays.values())
    for taken, made in ((_arrays(taken, 4), _arrays(made)) for taken, made in _latest.values()):
        if passed & (made - taken) and len(passed & (made | taken)) > 1:
            names |= {name for name, own in arrays.items() if own & (made | taken)}
    return sorted(names)


def _maker_of(value: Any, owner: Any) -> str:
    """The method of that object whose last result this array is."""
    made = (name for name, ((args, _), result) in _latest.items() if result is value and args and args[0] is owner)
    return next(made, "").rpartition(".")[2] if isinstance(value, np.ndarray) else ""


def _in_a_method() -> bool:
    return any(each is not None for each in _busy)


def _pattern(values: list[Any]) -> str:
    """How the whole numbers and lengths stand to each other and to 0. Another order often means another case."""
    sized = [len(each) if isinstance(each, list | tuple | set | dict | str) else each for each in values]
    sized = [len(each) if isinstance(each, np.ndarray) and each.ndim else each for each in sized]
    counts = [0, *(int(each) for each in sized[:6] if isinstance(each, int | np.integer))]
    return "".join("<=>"[(one >= other) + (one > other)] for one, other in combinations(counts, 2))


def _note(name: str, function: Callable[..., Any], args: Any, kwargs: Any, owner: Any) -> dict[str, Any]:
    """The record of a call, or an empty one if it is not kept."""
    number = number_of(name, owner)
    site = _site()
    _counts[key := (name, function.__name__, number, site)] += 1
    pattern = _pattern([*args[owner is not None :], *kwargs.values()]) if _counts[key] <= CALLS_COMPARED else ""
    _counts[key, pattern] += 1
    if (
        (_counts[key] not in KEPT and not (pattern and _counts[key, pattern] == 1 and owner is None))
        or len(calls.setdefault(name, [])) >= CALLS_KEPT
        or (number >= OBJECTS_KEPT and owner is not None)
    ):
        return {}
    record = {"method": function.__name__, "object": number, "site": site, "inner": any(b is owner for b in _busy)}
    record["pattern"] = pattern
    record["nested"] = _in_a_method()  # as students' calls need not be
    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
        record["passed"] = list(bound.arguments)
        bound.apply_defaults()
        given = list(bound.arguments.items())[owner is not None :]
        given = [each for each in given if repr(type(each[1])) != DEFAULT_OF_A_FACTORY]
        size = sum(getattr(value, "size", 1) for _, value in given if isinstance(getattr(value, "size", 1), int))
        if size > 1000 and _counts[name] > LARGEST and owner is None:
            return {}
        _counts[name] += size
        record["arguments"] = {key: plain(value) for key, value in given}
        record["related"] = _related(given)
        record["results"] = {key: method for key, value in given if (method := _maker_of(value, owner))}
        last_given.update(given)
        record["given"] = dict(given)
    except (TypeError, RecursionError) as error:
        record["refused"] = str(error)
    objects[name].extend([owner] if owner is not None and number == len(objects[name]) else [])
    calls[name].append(record)
    return record


def _extend_run(name: str, function: Callable[..., Any], args: Any, kwargs: Any, owner: Any) -> None:
    number = number_of(name, owner)
    if number == len(objects[name]) or any(each is owner for each in _busy) or _counts[name, number] >= LONGEST_RUN:
        return
    _counts[name, number] += 1
    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
        call = {"method": function.__name__, "object": number, "passed": list(bound.arguments)}
        bound.apply_defaults()
        if sum(np.size(each) for each in bound.arguments.values() if hasattr(each, "shape")) > SMALL:
            raise TypeError
        given = [each for each in bound.arguments.items() if repr(type(each[1])) != DEFAULT_OF_A_FACTORY]
        arguments = {key: plain(value) for key, value in given[1:]}
        runs.setdefault(name, []).append({**call, "arguments": arguments})
    except (TypeError, RecursionError):
        _counts[name, number] = LONGEST_RUN


def _note_made(constructor: Callable[..., Any], args: Any, kwargs: Any) -> None:
    """An object of a few numbers, such as a vector, may be passed on long after the first were made."""
    given = list(inspect.signature(constructor).bind(*args, **kwargs).arguments.items())[1:]
    with suppress(TypeError, ValueError, RecursionError):
        if not kwargs and all(np.size(value) <= SMALL for _, value in given):
            newest.append((args[0], state_of(args[0]), {key: plain(value) for key, value in given}))


def _differs(now: Any, before: Any) -> bool:
    """Of two plain copies."""
    if hasattr(now, "equals"):
        return not now.equals(before)
    with suppress(AssertionError):
        np.testing.assert_equal(now, before)
        return False
    return True
