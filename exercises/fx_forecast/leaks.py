"""Finds a leak that no known mistake explains: the code is run again with other numbers on the last day alone."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from grader.reading import Answer, Mismatch

from .tables import paired, table

Explanation = Callable[[], Mismatch | None]


def _other_last_day(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        numeric = value.select_dtypes("number")
        changed = value.copy()
        changed[numeric.columns] = _other_last_day(numeric.to_numpy(float))
        return changed
    if isinstance(value, pd.Series):
        return pd.Series(_other_last_day(value.to_numpy(float)), value.index, name=value.name)
    values = np.array(value, float)
    values[-1] += 100 * np.nanstd(values, axis=0)
    return values.tolist() if isinstance(value, list) else values


def _again(answer: Answer, *names: str) -> dict[str, Any]:
    inputs = {}
    for name in names:
        with suppress(TypeError, ValueError, IndexError):  # it is absent, or no table
            inputs[name] = _other_last_day(answer[name])
    return answer.rerun(**inputs) or {}


def _moved(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Which rows changed. Nothing is known of a table that changed its shape."""
    if before.shape != after.shape:
        return np.zeros(len(before), bool)
    return ~np.isclose(before, after, rtol=1e-6, atol=0, equal_nan=True).all(axis=1)


def in_features(answer: Answer) -> Explanation:
    """No feature may depend on the last day, which is at most the one to be predicted."""

    def explain() -> Mismatch | None:
        again = _again(answer, "rates", "variations")
        with suppress(Mismatch):
            moved = _moved(*(paired(each["X"], each["y"], "X", "y")[0] for each in (answer, Answer(again))))
            if moved.any():
                return Mismatch("leak-from-later-days" if moved[:-1].any() else "same-day-values", path=("X",))
        return None

    return explain


def from_test_rows(answer: Answer, train: str, test: str) -> Explanation:
    """The last test row may change nothing but its own result."""

    def explain() -> Mismatch | None:
        inputs = {"X", "y", "X_test", "y_test", "X_test_scaled"} - {test}
        again = _again(answer, *sorted(inputs))
        for name, rows in (train, slice(None)), (test, slice(-1)):
            with suppress(Mismatch):
                if _moved(table(answer[name], name), table(again.get(name), name))[rows].any():
                    return Mismatch("leak-from-test-rows", path=(name,))
        return None

    return explain
