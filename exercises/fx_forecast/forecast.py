"""Reads the model with its predictions, the errors, and the two plots."""

from contextlib import suppress
from typing import Any

import numpy as np

from grader.reading import Answer, Estimator, Figure, Mark, Mismatch, Panel, Right, compare, fitted, same

from . import leaks
from .tables import digest, once_per_answer, same_columns, times, vector

PREDICTIONS = "pred_train", "pred_test"
ERRORS = "mae_train", "mae_test", "rmse_train", "rmse_test"
FURTHEST = 4  # that a plot can be from the right one
PER_CENT = 100
SUSPICIOUS = 0.9  # of the error of always predicting 0


@once_per_answer
def _own_predictions(answer: Answer) -> dict[str, np.ndarray]:
    regression = answer["model"]
    if isinstance(regression, Estimator) and regression.kind == "Pipeline" and regression.params.get("steps"):
        regression = regression.params["steps"][-1][-1]
    try:
        fitted(regression, "LinearRegression")
    except Mismatch as mismatch:
        mismatch.path = ("model",)
        raise
    return {name: digest(vector(answer[name], name)) for name in PREDICTIONS}


def model(answer: Answer, want: dict[str, Any]) -> None:
    for name, got in _own_predictions(answer).items():
        if not same_columns(got, want[name]):
            leak = leaks.from_test_rows(answer, *PREDICTIONS)
            raise Mismatch(path=(name,), credit=0.0 if name == PREDICTIONS[0] else 0.3, explain=leak)


def errors(answer: Answer, want: dict[str, float]) -> Right:
    for name in ERRORS:
        try:
            # With the target among its features, a model's errors are only rounding.
            compare(answer[name], want[name], atol=1e-9 * want["mae_zero"], path=(name,))
        except Mismatch as mismatch:
            if name.startswith("rmse"):
                mismatch.credit = 0.3
                if same(answer[name], want[name] ** 2, atol=0):
                    raise Mismatch("mse-as-rmse", path=(name,)) from None
            raise
    shares = [want[f"{error}_test"] / want[f"{error}_zero"] for error in ("mae", "rmse")]
    note = "far-ahead-of-zero" if max(shares) < SUSPICIOUS else "behind-zero" if min(shares) >= 1 else "near-zero"
    params = {name: f"{want[name]:.4g}" for name in ("mae_test", "rmse_test", "mae_zero", "rmse_zero")}
    return Right(note=note, params=params, aside=True)


@once_per_answer
def _drawn(answer: Answer) -> dict[Mark, np.ndarray]:
    marks = [mark for _, panel in answer.panels() for mark in panel.marks]
    return {mark: digest(mark.y[np.isfinite(mark.y)]) for mark in marks if len(mark.y) > 1}


def _plot(answer: Answer, rows: str, want: dict[str, np.ndarray]) -> tuple[Figure, Panel]:
    """The panel that shows one set of rows."""
    names = {"actual": f"y_{rows}", "predicted": f"pred_{rows}"}
    drawn, faults = _drawn(answer), []

    def shows(mark: Mark, name: str) -> bool:
        return mark in drawn and same_columns(drawn[mark], want[name])

    def alone(figure: Figure, panel: Panel, line: Mark, lacking: str) -> Mismatch:
        """What stands in the place of the line's partner."""
        here: dict[str, Any] = {"figure": figure, "place": line.place, **names}
        if any(shows(mark, names[lacking]) for each in figure.panels for mark in each.marks):
            return Mismatch("plot-apart", credit=0.5, **here)
        other_set = set(want) - set(names.values())
        if sum(any(shows(mark, name) for mark in panel.marks) for name in other_set) < len(other_set):
            other_set = set()  # one of its lines alone stands in the partner's place
        for mark in (mark for mark in panel.marks if mark is not line and len(mark.y) > 2):
            if not any(shows(mark, name) for name in other_set):
                return Mismatch("plot-other-values", credit=0.5, name=names[lacking], **{**here, "place": mark.place})
        return Mismatch("plot-one-line", **here)

    for figure, panel in answer.panels():
        actual, predicted = ([mark for mark in panel.marks if shows(mark, name)] for name in names.values())
        for line in predicted:
            here: dict[str, Any] = {"figure": figure, "place": line.place, **names}
            if same_columns(digest(line.x), want[names["actual"]]):
                faults.append((1, Mismatch("plot-not-by-day", **here)))
            # The actual line may run on over the other set's days.
            for other in (mark for mark in panel.marks if mark is not line):
                if same_columns(
                    digest(other.y[np.isin(other.x, line.x) & np.isfinite(other.y)]), want[names["actual"]]
                ):
                    if not (np.diff(line.x) > 0).all() and "split" not in answer.wrong:
                        faults.append((1, Mismatch("plot-not-by-day", **here)))
                    elif line.joined and other.joined:
                        return figure, panel
                    else:
                        faults.append((0, Mismatch("plot-not-lines", **here)))
            faults.append(
                (2, Mismatch("plot-other-days", **here)) if actual else (3, alone(figure, panel, line, "actual"))
            )
        faults += [(4, alone(figure, panel, line, "predicted")) for line in actual]
    distance, fault = min(faults, key=lambda fault: fault[0], default=(FURTHEST, Mismatch("missing", **names)))
    fault.nearness = FURTHEST - distance
    raise fault


def plots(answer: Answer, want: dict[str, np.ndarray]) -> Right:
    try:
        return _plots(answer, want)
    except Mismatch:
        with suppress(Mismatch):
            return _plots(answer, {name: times(each, PER_CENT) for name, each in want.items()})
        raise


def _plots(answer: Answer, want: dict[str, np.ndarray]) -> Right:
    found, faults = [], []
    for rows in "train", "test":
        try:
            found.append(_plot(answer, rows, want))
        except Mismatch as mismatch:
            faults.append(mismatch)
    if not faults:
        panels = {id(panel): panel for _, panel in found}
        return Right(figure=Figure(list(panels.values()), found[0][0].unit))
    fault = max(faults, key=lambda fault: fault.rung)
    if found and not fault.cause:
        fault = Mismatch("plot-left-out", figure=found[0][0], **fault.params)
    fault.nearness += FURTHEST * len(found)  # the convention under which one plot is right is the student's
    raise fault
