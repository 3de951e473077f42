"""What a trial must put back: state that the student's functions keep between calls, and their code."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from inspect import unwrap
from types import FunctionType
from typing import Any

import numpy as np

CONTAINERS = (list, dict, set)
LARGEST = 10_000  # entries; a larger one is data


def saved_state(values: Iterable[Any]) -> Callable[[], None]:
    """A function that gives these containers, and these functions' defaults, the entries that they have now.

    Without it a list that every call adds to would grow through thousands of trials.
    """
    values = list(values)
    for function in [unwrap(value) for value in values if type(value) is FunctionType]:
        values += [
            *(getattr(function, "__defaults__", None) or ()),
            *(getattr(function, "__kwdefaults__", None) or {}).values(),
        ]
    copies = [(value, value.copy()) for value in values if type(value) in CONTAINERS and len(value) < LARGEST]

    def restore() -> None:
        for value, copy in copies:
            value.clear()
            (value.extend if type(value) is list else value.update)(copy)

    return restore


@contextmanager
def redefined_in_place(before: dict[str, Any], after: dict[str, Any]) -> Iterator[None]:
    """Each function that was defined anew lends its code to the old one, which a dict or a default may still hold."""
    changed = ((before.get(name), new) for name, new in after.items() if before.get(name) is not new)
    functions = ((_inner(old), new) for old, new in changed if type(old) is type(new) is FunctionType)
    pairs = [(old, new) for old, new in functions if _is_an_edit(old, new)]
    kept = [(old, old.__code__, old.__defaults__) for old, _ in pairs]
    for old, new in pairs:
        old.__code__, old.__defaults__ = new.__code__, new.__defaults__
    try:
        yield
    finally:
        for old, code, defaults in kept:
            old.__code__, old.__defaults__ = code, defaults


def _inner(function: FunctionType) -> Any:
    """Within the observer's own wrapper, but not within a cache, which would keep the edit's results."""
    return unwrap(function, stop=lambda each: type(each) is not FunctionType)


def _is_an_edit(old: Any, new: FunctionType) -> bool:
    if type(old) is not FunctionType or old.__closure__ or new.__closure__ or old.__globals__ is not new.__globals__:
        return False
    return (old.__code__.co_name, old.__code__.co_flags) == (new.__code__.co_name, new.__code__.co_flags)


def is_changeable(value: Any) -> bool:
    """Code may change it in place, and it has a `copy`."""
    kind = type(value)
    is_table = kind.__name__ in ("DataFrame", "Series") and kind.__module__.startswith("pandas")
    return is_table or kind in (np.ndarray, list, dict, set)
