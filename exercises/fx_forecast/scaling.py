"""Reads the scaled features. The rows that a scaler was fitted on are those that it leaves exactly on its scale."""

from contextlib import suppress
from typing import Any

import numpy as np

from grader.reading import Answer, Mismatch, Right

from . import leaks
from .tables import (
    complete,
    once_per_answer,
    pairs_of,
    same_columns,
    stacked,
    table,
    unitless_digest,
    values_of,
    varying,
)

NAMES = "X_train_scaled", "X_test_scaled"
EXACT = 1e-4
NEARLY = 0.03  # the scaler saw a few rows more: the cut day, or the incomplete ones


def describe_scaled(train: Any, test: Any) -> np.ndarray:
    return unitless_digest(stacked(complete(table(train, NAMES[0])), complete(table(test, NAMES[1])), NAMES[1]))


def off_scale(values: np.ndarray) -> float:
    """How far the columns are from the nearest of the usual scales."""
    values = complete(values)
    values = values[:, varying(values)]
    if not values.size:
        return np.inf
    low, lower, middle, upper, high = np.percentile(values, [0, 25, 50, 75, 100], axis=0)
    scales = [
        *((values.mean(axis=0), values.std(axis=0, ddof=ddof) - 1) for ddof in (0, 1)),
        (low, high - 1),
        (low + 1, high - 1),
        (middle, upper - lower - 1),
        (np.maximum(-low, high) - 1,),
    ]
    return float(min(np.abs(gaps).max() for gaps in scales))


@once_per_answer
def _own_scaled(answer: Answer) -> np.ndarray:
    return describe_scaled(*(answer[name] for name in NAMES))


@once_per_answer
def _own_unscaled(answer: Answer) -> list[np.ndarray]:
    digests = []
    for train, test in pairs_of(answer, "X_train", "X_test"):
        with suppress(Mismatch):
            digests.append(describe_scaled(train, test))
    return digests


def _is_unscaled(answer: Answer, name: str) -> bool:
    for value in values_of(answer, name.removesuffix("_scaled")):
        with suppress(Mismatch):
            if np.array_equal(complete(table(value, name)), complete(table(answer[name], name))):
                return True
    return False


def _had_incomplete_rows(answer: Answer) -> bool:
    for value in values_of(answer, "X_train"):
        with suppress(Mismatch):
            if np.isnan(table(value, "X_train")).any():
                return True
    return False


@once_per_answer
def _check_scale(answer: Answer, one_scale: bool) -> None:
    """`one_scale` says that the two tables are the features, each column stretched and moved alike in both."""
    train, test = (table(answer[name], name) for name in NAMES)
    on_train, on_test, on_all = off_scale(train), off_scale(test), off_scale(np.vstack([train, test]))
    leak = leaks.from_test_rows(answer, *NAMES)
    slack = NEARLY if _had_incomplete_rows(answer) and on_train < on_all else EXACT
    if on_train <= slack:
        if one_scale:
            return
        if on_test <= EXACT:
            raise Mismatch("scaler-refitted-on-test", path=NAMES[1:])
        if _is_unscaled(answer, NAMES[1]):
            raise Mismatch("test-not-scaled", path=NAMES[1:])
        raise Mismatch(credit=0.3, path=NAMES[1:], explain=leak)
    if one_scale and on_test <= min(EXACT, on_all):
        raise Mismatch("scaler-fitted-on-test", path=NAMES[:1])
    if one_scale and on_all <= NEARLY:
        raise Mismatch("scaler-fitted-on-all-rows", path=NAMES[:1])
    if _is_unscaled(answer, NAMES[0]):
        raise Mismatch("not-scaled", path=NAMES[:1])
    raise Mismatch("off-scale" if one_scale else "wrong-values", path=NAMES[:1], explain=leak)


def scaling(answer: Answer, want: np.ndarray) -> Right:
    got = _own_scaled(answer)
    if same_columns(got, want):
        _check_scale(answer, True)
        return Right()
    of_own_split = any(same_columns(got, own) for own in _own_unscaled(answer))
    _check_scale(answer, of_own_split)
    if "split" in answer.wrong:
        return Right(follows="split")
    raise Mismatch(path=NAMES[:1])
