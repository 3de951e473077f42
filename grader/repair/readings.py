"""Flattens readings, so that thousands of them can be sorted into those that are alike."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, is_table, numbers
from grader.core.observations import Failure


def leaves(reading: Any, labelled: bool = False) -> Iterator[Any]:
    """The arrays of numbers and other plain parts of a reading, in a fixed order; if `labelled`, tables' labels too."""
    if labelled and is_table(reading):
        yield repr([axis.tolist() for axis in reading.axes])
    if isinstance(reading, Failure | Mismatch):
        yield getattr(reading, "code", "failure")
    elif isinstance(reading, Mapping):
        for key in sorted(reading, key=str):
            yield str(key)
            yield from leaves(reading[key], labelled)
    else:
        try:
            yield numbers(reading)
        except Mismatch:
            items = reading if isinstance(reading, list | tuple) else []
            items = [column for _, column in reading.items()] if is_table(reading, "DataFrame") else items
            whole = reading.tolist() if hasattr(reading, "tolist") else reading  # an array's own text is shortened
            yield from (leaf for item in items for leaf in leaves(item, labelled)) if items else [repr(whole)]


def signature(reading: Any, digits: int = 5) -> str:
    """Text that is the same for readings that agree to so many digits."""

    def text(leaf: Any) -> str:
        if isinstance(leaf, str):
            return leaf
        fraction, power = np.frexp(np.where(np.abs(leaf) < 1e-9, 0, leaf) * 1.000000123)  # off the round numbers
        return f"{leaf.shape}{fraction.round(digits).tobytes().hex()}{power.tobytes().hex()}"

    return " ".join(map(text, leaves(reading, labelled=True)))


def distance(reading: Any, wanted: Any) -> float:
    """A part that differs counts from ½ to 1, by how far off it is; one of another shape or kind counts 2."""
    got, want = list(leaves(reading)), list(leaves(wanted))
    total = 2.0 * abs(len(got) - len(want))
    for one, other in zip(got, want, strict=False):
        if isinstance(one, str) or isinstance(other, str) or one.shape != other.shape:
            total += 2 * (not (isinstance(one, str) and isinstance(other, str) and one == other))
        elif one.size:
            gaps = np.nan_to_num(np.abs(one - other) / (np.abs(one) + np.abs(other) + 1e-9), nan=1)
            total += float(np.mean((gaps > 1e-6) + gaps)) / 2
    return total
