"""Reads tables and vectors in any container, and boils their columns down to digests that ignore names and order."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from grader.reading import Answer, Mismatch, wrong_type

TOLERANCE = 2e-5  # of a column's size; single precision passes, and one wrong entry does not
VALUES_TRIED = 3

Result = TypeVar("Result")


def once_per_answer(read: Callable[..., Result]) -> Callable[..., Result]:
    """An answer is held to dozens of conventions, and need only be read for the first."""

    @wraps(read)
    def remembered(answer: Answer, *args: Any) -> Result:
        known = vars(answer).setdefault("_read", {})
        if (read, args) not in known:
            try:
                known[read, args] = read(answer, *args)
            except Mismatch as mismatch:
                known[read, args] = mismatch
        if isinstance(known[read, args], Mismatch):
            raise known[read, args].with_traceback(None)
        return known[read, args]

    return remembered


def frame(value: Any, name: str) -> pd.DataFrame:
    """The numeric columns, so that one of dates is left out."""
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list | dict):
        with suppress(TypeError, ValueError):
            numeric = pd.DataFrame(value).select_dtypes("number")
            if numeric.size:
                return numeric
    raise wrong_type(value, "DataFrame, ndarray", (name,))


def table(value: Any, name: str) -> np.ndarray:
    return frame(value, name).to_numpy(float)


def vector(value: Any, name: str) -> np.ndarray:
    values = table(value, name)
    if min(values.shape) > 1:
        raise Mismatch("wrong-shape", path=(name,), shape=values.shape, wanted="(m,)")
    return values.ravel()


def complete(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values).any(axis=1)]


def paired(X: Any, y: Any, X_name: str, y_name: str) -> tuple[np.ndarray, np.ndarray]:
    """The complete rows of some features and their target."""
    X, y = table(X, X_name), vector(y, y_name)
    if len(X) != len(y):
        raise Mismatch("rows-differ", credit=0.5, path=(y_name,), features=X_name, rows=len(X), values=len(y))
    both = complete(np.column_stack([X, y]))
    if len(both) < 2:
        raise Mismatch("no-rows", path=(X_name,))
    return both[:, :-1], both[:, -1]


def stacked(train: np.ndarray, test: np.ndarray, name: str) -> np.ndarray:
    if train.shape[1] != test.shape[1]:
        raise Mismatch("wrong-shape", path=(name,), shape=test.shape, wanted=(len(test), train.shape[1]))
    return np.vstack([train, test])


def varying(values: np.ndarray) -> np.ndarray:
    """Which columns are not constant. A column of ones changes no fit."""
    return ~(values == values[:1]).all(axis=0)


def unitless(values: np.ndarray) -> np.ndarray:
    """The columns as they are whether or not they were scaled, so that scaling is judged in its own task alone."""
    centred = values - values.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0)


def digest(values: np.ndarray) -> np.ndarray:
    """For each column: its length, its size, and three sums with weights that never repeat."""
    columns = values.reshape(len(values), -1).T if len(values) else np.zeros((1, 0))
    weights = np.cos(np.outer(np.arange(1.0, len(values) + 1) ** 2, [0.37, 1.13, 2.29]))
    return np.column_stack([np.full(len(columns), len(values)), np.linalg.norm(columns, axis=1), columns @ weights])


def times(digested: np.ndarray, factor: float) -> np.ndarray:
    """The digest of the same values times a positive factor."""
    return np.column_stack([digested[:, 0], factor * digested[:, 1:]])


def unitless_digest(values: np.ndarray) -> np.ndarray:
    return digest(unitless(values[:, varying(values)]) if len(values) else values)


def _agreeing(got: np.ndarray, want: np.ndarray) -> np.ndarray:
    gaps = np.abs(got[:, None] - want[None])
    return (gaps[..., 0] == 0) & (gaps.max(axis=2) <= TOLERANCE * want[:, 1])


def holds_columns(got: np.ndarray, want: np.ndarray) -> bool:
    return bool(_agreeing(got, want).any(axis=0).all())


def same_columns(got: np.ndarray, want: np.ndarray) -> bool:
    return holds_columns(got, want) and holds_columns(want, got)


def values_of(answer: Answer, name: str) -> list[Any]:
    """An earlier variable as it stands, and as it first was: its name may have been used again."""
    values = [answer[name], *answer.history.get(name, [])[:VALUES_TRIED]]
    return list({id(value): value for value in values if value is not None}.values())


def pairs_of(answer: Answer, first: str, second: str) -> Iterator[tuple[Any, Any]]:
    return ((one, other) for one in values_of(answer, first) for other in values_of(answer, second))
