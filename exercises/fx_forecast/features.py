"""Reads the variations, the lag function's output, and the features with their target."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grader.reading import Answer, Mismatch, Right

from . import leaks
from .tables import (
    complete,
    digest,
    frame,
    holds_columns,
    once_per_answer,
    paired,
    same_columns,
    table,
    unitless,
    unitless_digest,
    varying,
)

LAGS = {1, 2, 3}
MOST_ROWS_LOST = 12  # at the end of a column that is still recognised


def describe_variations(variations: Any) -> np.ndarray:
    return digest(complete(table(variations, "variations")))


@once_per_answer
def _own_variations(answer: Answer) -> np.ndarray:
    own, rates = frame(answer["variations"], "variations"), answer["rates"]
    # The changes up to the next day are the right numbers, one row too early.
    dated = all(isinstance(getattr(each, "index", None), pd.DatetimeIndex) for each in (own, rates))
    if len(own) > 1 and own.iloc[0].notna().all() and not own.iloc[-1].notna().all():
        raise Mismatch("variation-looks-ahead", path=("variations",))
    if dated and own.index.equals(rates.index[:-1]):
        raise Mismatch("variation-looks-ahead", path=("variations",))
    return describe_variations(own)


def variations(answer: Answer, want: np.ndarray) -> None:
    if not holds_columns(_own_variations(answer), want):
        raise Mismatch(path=("variations",))


def lag_columns(output: Any, given: pd.DataFrame, n_lags: int) -> np.ndarray:
    """The complete rows, without the original columns, and with the others in the order of their values."""
    lags = frame(output, "make_lags")
    if not isinstance(lags.index, pd.DatetimeIndex) and len(lags) <= len(given):
        lags = lags.set_axis(given.index[len(given) - len(lags) :])
    lags, labels = lags.dropna(), list(lags)
    if len(labels) > given.shape[1] and all(labels.count(name) == 1 for name in given):
        lags = lags.loc[:, [label not in list(given) for label in labels]]
    columns = lags.to_numpy(float).T.tolist()
    if len(columns) == (n_lags + 1) * given.shape[1]:
        originals = given.reindex(lags.index).to_numpy().T.tolist()
        columns = [column for column in columns if column not in originals]
    return np.array(sorted(columns)).T


def describe_features(X: Any, y: Any) -> dict[str, np.ndarray]:
    X, y = paired(X, y, "X", "y")
    return {"X": unitless_digest(X), "y": digest(y)}


@once_per_answer
def _own_features(answer: Answer) -> dict[str, np.ndarray]:
    return describe_features(answer["X"], answer["y"])


def features(answer: Answer, want: dict[str, np.ndarray]) -> Right:
    got = _own_features(answer)
    y_is_right = same_columns(got["y"], want["y"])
    if y_is_right and same_columns(got["X"], want["X"]):
        return Right()
    return _explain(answer, y_is_right)


class Origin(NamedTuple):
    """Where a column was found: in which table and series, ending how many rows before the last."""

    source: str
    series: int
    rows_early: int


def _origins(columns: np.ndarray, sources: dict[str, np.ndarray]) -> list[Origin | None]:
    found: list[Origin | None] = [None] * columns.shape[1]
    shapes = unitless(columns).T
    for name, source in sources.items():
        for early in range(min(len(source) - len(columns), MOST_ROWS_LOST) + 1):
            window = source[len(source) - early - len(columns) :][: len(columns)]
            for column, series in np.argwhere(shapes @ unitless(window) > 1 - 1e-10):
                found[column] = found[column] or Origin(name, int(series), early)
    return found


def _sources(answer: Answer) -> dict[str, np.ndarray]:
    """The student's own tables. Wrong variations come first, since they may be the levels themselves."""
    sources = {}
    for name in ("variations", "rates") if "variations" in answer.wrong else ("rates", "variations"):
        with suppress(Mismatch):
            sources[name] = table(answer[name], name)
    return sources


@once_per_answer
def origins(answer: Answer) -> tuple[list[Origin | None], Origin | None]:
    """Of each column of `X`, and of `y`."""
    X, y = paired(answer["X"], answer["y"], "X", "y")
    *columns, target = _origins(np.column_stack([X[:, varying(X)], y]), _sources(answer))
    return columns, target


def _made_by_own_function(answer: Answer) -> bool:
    X, _ = paired(answer["X"], answer["y"], "X", "y")
    results = {}
    for number, call in enumerate(answer.calls):
        with suppress(Mismatch):
            results[str(number)] = table(call.result, call.function)
    found = _origins(X[:, varying(X)], results)
    return bool(found) and all(found)


def _check_target(answer: Answer, target: Origin | None) -> None:
    if target is None:
        raise Mismatch(path=("y",))
    if target.source == "rates":
        raise Mismatch("target-is-level", path=("y",))
    named = [str(answer["TARGET"]) in str(label) for label in frame(answer["variations"], "variations")]
    if any(named) and not named[target.series]:
        raise Mismatch("target-other-series", path=("y",))


@once_per_answer
def _explain(answer: Answer, y_is_right: bool) -> Right:
    """Name what is wrong from where each column comes, unless it all follows from an earlier answer."""
    if 2 * _own_features(answer)["y"][0, 0] < len(table(answer.history.get("rates", [None])[0], "rates")):
        raise Mismatch(path=("X",))  # too few rows to be an attempt at the task
    columns, target = origins(answer)
    if not y_is_right:
        _check_target(answer, target)
    if "lags" in answer.wrong and _made_by_own_function(answer):
        return Right(follows="lags")
    known, sources = [column for column in columns if column], _sources(answer)
    lags = {column.rows_early - (target.rows_early if target else 0) for column in known}
    here: dict[str, Any] = {"path": ("X",)}
    if min(lags, default=1) <= 0:
        raise Mismatch("shift-wrong-way" if min(lags) < 0 else "same-day-values", **here)
    if not known or len(known) < len(columns):
        raise Mismatch(credit=0.3, explain=leaks.in_features(answer), **here)
    if lags != LAGS:
        raise Mismatch("other-lags", **here)
    if len({column.source for column in known}) > 1:
        raise Mismatch("levels-and-variations", **here)
    if len(set(known)) < len(LAGS) * min(varying(complete(source)).sum() for source in sources.values()):
        raise Mismatch("series-left-out", **here)
    if _own_features(answer)["y"][0, 0] < len(complete(sources[known[0].source])) - len(LAGS) - 1:
        raise Mismatch("rows-lost", **here)
    if "variations" in answer.wrong:
        return Right(follows="variations")
    raise Mismatch("rows-lost", **here) if target else Mismatch("kinds-mixed", path=("y",))
