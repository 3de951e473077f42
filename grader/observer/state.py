"""State that the student's functions keep between calls, in globals and default arguments."""

from collections.abc import Callable, Iterable
from inspect import unwrap
from types import FunctionType
from typing import Any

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
