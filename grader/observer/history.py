"""Keeps the value that each top-level statement left in each name that it changed."""

import ast
import sys
from collections.abc import Iterator
from copy import deepcopy
from types import ModuleType
from typing import Any

import numpy as np

from .syntax import changed_names
from .values import encode

ITEMS_KEPT = 4_000_000  # in all: holding on to more would spend the student's memory
LARGEST = 400_000
REPORTED_ITEMS = 60_000
ITEMS_REPORTED = 1_500_000
MOST_PARTS = 30


def size_of(value: Any) -> int:
    if isinstance(value, np.ndarray) or type(value).__name__ in ("Series", "DataFrame"):
        return int(value.size)
    return len(value) * (1 + size_of(value[0])) if type(value) is list and value else 0


def copy_of(value: Any) -> Any:
    """Data, safe from what later code does to it in place. Other objects are shared."""
    if type(value) is list:
        return deepcopy(value) if value and type(value[0]) is list and size_of(value) < 2000 else list(value)
    return value.copy() if size_of(value) or type(value) is dict else value


def _is_from_a_library(kind: type) -> bool:
    """A figure's attributes, say, answer nothing. A plain namespace holds whatever the student put there."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return kind.__module__ == "builtins" or "-packages" in file


def parts_of(value: Any, path: str, depth: int = 2) -> Iterator[tuple[str, Any]]:
    """The value and what it holds, each with the expression that reads it."""
    yield path, value
    parts: list[tuple[str, Any]] = []
    if isinstance(value, tuple | list) and value:
        indices = range(len(value)) if len(value) <= 8 else [-1]
        parts = [(f"[{index}]", value[index]) for index in indices]
    elif isinstance(value, dict):
        parts = [(f"[{key!r}]", item) for key, item in value.items() if type(key) is str]
    elif hasattr(value, "__dict__") and not (hasattr(type(value), "get_params") or _is_from_a_library(type(value))):
        parts = [(f".{name}", item) for name, item in vars(value).items()]
    for step, item in parts[:MOST_PARTS] if depth else []:
        yield from parts_of(item, path + step, depth - 1)


class History:
    def __init__(self) -> None:
        self.entries: list[tuple[str, tuple[str, int], Any]] = []
        self.room = ITEMS_KEPT

    def record(self, statement: ast.stmt, place: tuple[str, int], namespace: dict[str, Any], failed: bool) -> None:
        for name in sorted(changed_names(statement) & namespace.keys()):
            value = namespace[name]
            size = size_of(value)
            stale = failed and not isinstance(statement, ast.For | ast.While | ast.If | ast.With)
            if not (stale or callable(value) or isinstance(value, ModuleType) or size > min(LARGEST, self.room)):
                self.room -= size
                self.entries.append((name, place, copy_of(value)))

    def report(self) -> list[Any]:
        room, entries = ITEMS_REPORTED, []
        for name, place, value in self.entries:
            parts = {}
            for path, part in parts_of(
                value, name, depth=0 if type(value) is list and len(value) > 8 else 1 + (type(value) is dict)
            ):
                parts[path] = encode(part, min(REPORTED_ITEMS, room), 30)
                room -= size_of(part) if size_of(part) <= min(REPORTED_ITEMS, room) else 0
            entries.append([name, place, parts])
        return entries
