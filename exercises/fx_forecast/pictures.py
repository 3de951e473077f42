"""The pictures that explain wrong lags, a wrong split, a wrong scale and wrong predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.pictures import Chart, Series, rounded
from grader.reading import Answer

from .features import LAGS, origins
from .split import days_from_cut, targets
from .tables import complete, frame, paired, table, vector

DAYS_DRAWN = 40
ROWS_MARKED = 150


def _series(x: Any, y: Any, role: Any, style: Any, label: str = "") -> Series:
    return Series(rounded(x), rounded(y), role, style, f"picture.{label or role}")


def lags_held(answer: Answer, want: Any) -> Iterator[Chart]:
    """Which day each column of `X` comes from, counted from the day that it is used to predict."""
    columns, target = origins(answer)
    held = [(target.rows_early - column.rows_early, column.series + 1) for column in columns if column and target]
    if held:
        asked = [(-lag, series + 1) for lag in LAGS for series in range(answer["rates"].shape[1])]
        marks = [_series(*zip(*asked, strict=True), "reference", "points")]
        marks.append(_series(*zip(*held, strict=True), "student", "points"))
        yield Chart("picture.lags", marks, "picture.day_offset", "picture.series")


def rows_taken(answer: Answer, want: Any) -> Iterator[Chart]:
    """How many of the rows so far went to the training set. With a split by date it climbs, and then stays flat."""
    X, y = paired(answer["X"], answer["y"], "X", "y")
    train = {row.tobytes() for row in complete(table(answer["X_train"], "X_train"))}
    taken = np.cumsum([row.tobytes() in train for row in X])
    if taken[-1] == len(targets(answer)[0]):
        rows = np.linspace(1, len(y), ROWS_MARKED).astype(int)
        right = np.minimum(rows, len(y) - days_from_cut(answer))
        curves = [_series(rows, right, "reference", "line"), _series(rows, taken[rows - 1], "student", "line")]
        yield Chart("picture.split", curves, "picture.row", "picture.taken")


def spreads(answer: Answer, want: Any) -> Iterator[Chart]:
    """The spread of each scaled column in the two sets, which shows the one that the scaler was fitted on."""
    train, test = (frame(answer[name], name).std(ddof=0) for name in ("X_train_scaled", "X_test_scaled"))
    columns = range(1, len(train) + 1)
    curves = [_series(columns, train, "student", "path", "train"), _series(columns, test, "data", "points", "test")]
    yield Chart("picture.spreads", curves, "picture.column", "picture.deviation")


def first_predictions(answer: Answer, want: dict[str, Any]) -> Iterator[Chart]:
    both = (want["first_days"], "reference"), (vector(answer["pred_test"], "pred_test")[:DAYS_DRAWN], "student")
    curves = [_series(range(1, len(values) + 1), values, role, "line") for values, role in both]
    yield Chart("picture.predictions", curves, "picture.row", "picture.variation")
