"""Reads the split by date."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from grader.reading import Answer, Mismatch, Right

from .tables import digest, once_per_answer, paired, pairs_of, same_columns, stacked, table, unitless_digest, vector

NAMES = "X_train", "X_test", "y_train", "y_test"
MOST_ROWS_SHIFTED = 4  # that wrong features may have lost at their end


def describe_split(X_train: Any, X_test: Any, y_train: Any, y_test: Any) -> dict[str, np.ndarray]:
    X_train, y_train = paired(X_train, y_train, "X_train", "y_train")
    X_test, y_test = paired(X_test, y_test, "X_test", "y_test")
    X = stacked(X_train, X_test, "X_test")
    return {"y_train": digest(y_train), "y_test": digest(y_test), "X_train": unitless_digest(X)}


@once_per_answer
def _own_split(answer: Answer) -> dict[str, np.ndarray]:
    return describe_split(*(answer[name] for name in NAMES))


@once_per_answer
def targets(answer: Answer) -> tuple[np.ndarray, np.ndarray]:
    train, test = (paired(answer[X], answer[y], X, y)[1] for X, y in (NAMES[::2], NAMES[1::2]))
    return train, test


def split(answer: Answer, want: dict[str, np.ndarray]) -> Right:
    got = _own_split(answer)
    if all(same_columns(got[name], want[name]) for name in got):
        return Right()
    return _explain(answer)


def _wholes(answer: Answer) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for X, y in pairs_of(answer, "X", "y"):
        with suppress(Mismatch):
            yield paired(X, y, "X", "y")
    # Features with more rows than their target, or fewer, can still be cut by date.
    for X, y in pairs_of(answer, "X", "y"):
        with suppress(Mismatch):
            X, y = table(X, "X"), vector(y, "y")
            rows = min(len(X), len(y))
            yield paired(X[-rows:], y[-rows:], "X", "y")


def _equal(one: np.ndarray, other: np.ndarray) -> bool:
    return same_columns(digest(one), digest(other))


def _ends(y: np.ndarray, first: np.ndarray, last: np.ndarray) -> bool:
    return _equal(first, y[: len(first)]) and _equal(last, y[-len(last) :])


def days_from_cut(answer: Answer) -> int:
    """How many rows of the given table lie on the cut day or after it."""
    rates, cut = (answer.history.get(name, [None])[0] for name in ("rates", "CUT_DAY"))
    try:
        return int((pd.DatetimeIndex(rates.get("Date", rates.index)) >= cut).sum())
    except (AttributeError, TypeError, ValueError):
        raise Mismatch() from None


@once_per_answer
def _explain(answer: Answer) -> Right:
    """Name what is wrong from where the rows stand in the student's own `y`, unless it follows from that."""
    train, test = targets(answer)
    here: dict[str, Any] = {"path": ("X_train",)}
    for X, y in _wholes(answer):
        if max(len(train), len(test)) >= len(y):  # nothing was divided
            continue
        left_out = len(y) - len(train) - len(test)
        if _ends(y, train, test):
            if left_out < 0:
                raise Mismatch("sets-overlap", **here)
            if left_out > 1:
                raise Mismatch("rows-lost", **here)
            slack = MOST_ROWS_SHIFTED if "features" in answer.wrong else 0
            if not 0 <= days_from_cut(answer) - len(test) <= 1 + slack:
                raise Mismatch("other-cut", **here)
            rows = unitless_digest(np.vstack([X[: len(train)], X[-len(test) :]]))
            if not same_columns(_own_split(answer)["X_train"], rows):
                raise Mismatch(credit=0.3, **here)
            if "features" in answer.wrong:
                return Right(follows="features")
            raise Mismatch("other-cut", **here)
        if _ends(y, test, train):
            raise Mismatch("sets-swapped", **here)
        if _equal(np.sort(np.concatenate([train, test])), np.sort(y)):
            in_time = _equal(np.sort(train), np.sort(y[: len(train)]))
            raise Mismatch("rows-out-of-order" if in_time else "shuffled-split", **here)
    raise Mismatch(**here)
