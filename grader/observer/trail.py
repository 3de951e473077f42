"""Keeps the numbers that traced code computes, in order. A student's code and the solution are summarised alike."""

from collections import Counter
from collections.abc import Mapping
from typing import Any
from zlib import crc32

import numpy as np

from .calls import form_of

TRACE = "__trace__"  # traced code calls it with a site's number and a value, which is given back
LISTED = 64  # numbers. More are summarised by their count, their sum and a few quantiles
LARGEST = 200_000
PARTS = 300  # of a nested value
WORD = 1e-7  # the size of the number that stands for one


def summary_of(value: Any) -> list[float]:
    """The value's finite numbers, sorted, so that neither its container nor its order matters."""
    if isinstance(value, float | int):
        return [float(value)] if abs(value) < 1e300 else []
    if type(value) is np.ndarray and value.size <= LISTED and value.dtype.kind in "fiub":  # the commonest, made quick
        return sorted(each + 0.0 for each in value.ravel().tolist() if abs(each) < 1e300)
    found, pending = [], [(value, 1.0)]
    for _ in range(PARTS):
        if not pending:
            break
        part, weight = pending.pop()
        if isinstance(part, Mapping) and len(part) <= PARTS:
            pending += [(item, weight * _weight(key)) for key, item in part.items()]
        elif isinstance(part, list | tuple) and all(isinstance(item, float | int) for item in part[:LARGEST]):
            found.append(weight * _flat(list(part)))
        elif isinstance(part, list | tuple | set) and len(part) <= PARTS:
            pending += [(item, weight) for item in part]
        elif isinstance(part, str):
            found.append(weight * _of_words([part]))
        elif isinstance(part, float | int | range | list | np.generic | np.ndarray) or _is_table(part):
            found.append(weight * _flat(part))
    numbers = np.sort(np.concatenate(found)) if found and not pending else np.empty(0)
    numbers = numbers[np.abs(numbers) < 1e300]
    if len(numbers) <= LISTED:
        return numbers.tolist()
    return [len(numbers), float(np.abs(numbers).sum()), *numbers[:: len(numbers) // 8].tolist()]


def first_entry(summary: list[float]) -> int:
    """Where the numbers begin that the value itself holds."""
    is_long = 10 <= len(summary) <= 12 and summary[0] > LISTED and not summary[0] % 1 and summary[1] > summary[2]
    return 2 if is_long else 0


def _weight(key: Any) -> float:
    """It matters under which name a number stands."""
    return 1 + crc32(key.encode(errors="replace")) / 2**32 if isinstance(key, str) else 1.0


def _is_table(value: Any) -> bool:
    return type(value).__name__ in ("Series", "DataFrame")


def _flat(value: Any) -> np.ndarray:
    try:
        if (len(value) if isinstance(value, range | list) else np.size(value)) > LARGEST:
            return np.empty(0)
        if (array := np.asarray(value)).dtype.kind not in "OU":
            return np.asarray(value, float).ravel()
        items = array.ravel().tolist()
        return np.append([each for each in items if isinstance(each, float | int)], _of_words(items))
    except Exception:  # the value's own methods ran
        return np.empty(0)


def _of_words(items: list[Any]) -> np.ndarray:
    """A number stands for each. A single letter is too common to tell anything."""
    return np.array([WORD * _weight(each) for each in items if isinstance(each, str) and len(each) > 1])


def _form(value: Any) -> str:
    try:
        return "mapping" if isinstance(value, Mapping) else form_of(value)
    except Exception:  # the value's own methods ran
        return "other"


class Trail:
    """Each entry holds a site, the container of its first value, and a value's summary."""

    def __init__(self, visits: int) -> None:
        self.visits = visits  # that are kept of each site
        self.counts: Counter[int] = Counter()
        self.entries: list[list[Any]] = []

    def note(self, site: int, value: Any) -> Any:
        if self.counts[site] < self.visits:
            self.entries.append([site, ["" if self.counts[site] else _form(value), summary_of(value)]])
            self.counts[site] += 1
        return value

    def take(self) -> list[list[Any]]:
        entries, self.entries = self.entries, []
        self.counts.clear()
        return entries
