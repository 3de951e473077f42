"""Reads the plots, by the data that they draw."""

import re
from typing import Any

import numpy as np

from grader.reading import Answer, Mark, Mismatch, Right, numbers, same, same_points

STEPS_DRAWN = [1, 2, 3, 5, 10, 15, 20, 25]
MOST_PANELS = 4  # a larger grid is the figure of the fit at 8 steps


def _on_line(mark: Mark, intercept: float, slope: float) -> bool:
    long_enough = np.ptp(mark.x) > 1e-9 and (mark.joined or len(mark.x) > 2)
    return bool(long_enough and same(mark.y, intercept + slope * mark.x, atol=0.006 * (1 + np.abs(mark.x).max())))


def _draws_wrong_predictions(answer: Answer, mark: Mark) -> bool:
    """They may be wrong for being made at other points than the lesson's, and then it cannot say at which."""
    own = _series(answer, "y_predict") if "prediction" in answer.wrong else []
    return mark.joined and {*mark.x} != {0, 3} and any(same(mark.y, each.ravel()) for each in own)


def prediction_plot(answer: Answer, want: dict[str, Any]) -> Right:
    faults = []
    for figure, panel in answer.panels():
        data = [mark for mark in panel.marks if same_points(mark, want["X"], want["y"])]
        lines = [mark for mark in panel.marks if any(_on_line(mark, *line) for line in want["lines"])]
        if data and lines and all(mark.joined and (np.diff(mark.x) < 0).any() for mark in data):
            faults.append((0, Mismatch("plot-data-joined", credit=0.7, figure=figure, place=data[0].place)))
            continue
        if data and lines:
            return Right(figure=figure)
        if data and any(_draws_wrong_predictions(answer, mark) for mark in panel.marks):
            return Right(follows="prediction", figure=figure)
        if len(figure.panels) > MOST_PANELS:
            continue
        swapped = [mark for mark in panel.marks if same_points(mark, want["y"], want["X"])]
        others = [mark for mark in panel.marks if mark not in data and mark.joined]
        if swapped:
            faults.append((0, Mismatch("plot-axes-swapped", figure=figure, place=swapped[0].place)))
        elif data and others:
            faults.append((1, Mismatch("plot-other-line", figure=figure, place=others[0].place)))
        elif lines:
            place = next((mark for mark in panel.marks if mark not in lines), lines[0]).place
            faults.append((2, Mismatch("plot-without-data", figure=figure, place=place)))
        elif data:
            faults.append((3, Mismatch("plot-without-line", figure=figure, place=data[0].place)))
    raise min(faults, key=lambda fault: fault[0])[1] if faults else Mismatch("missing")


def _series(answer: Answer, name: str) -> list[np.ndarray]:
    """Each numeric value that the variable had."""
    values = []
    for value in answer.history.get(name, []):
        try:
            values.append(np.atleast_1d(numbers(value)))
        except Mismatch:
            continue
    return [value for value in values if value.size]


def _shows(drawn: np.ndarray, costs: np.ndarray) -> bool:
    """The costs or their logarithms, with or without one for the start."""
    with np.errstate(all="ignore"):
        scales = costs, np.log10(costs), np.log(costs)
    pairs = [(a, b) for each in scales for a, b in ((drawn, each), (drawn[1:], each), (drawn, each[1:]))]
    return any(
        a.size and a.shape == b.shape and np.allclose(a, b, rtol=1e-5, atol=1e-4, equal_nan=True) for a, b in pairs
    )


def convergence_plot(answer: Answer, want: Any) -> Right:
    faults = []
    histories = _series(answer, "cost_history")
    recorded = [*histories, *_series(answer, "theta_history")]
    for figure, panel in answer.panels():
        for mark, costs in ((mark, costs) for mark in panel.marks for costs in histories):
            spacing = np.diff(mark.x)
            by_step = same(spacing, np.ones_like(spacing))
            here: dict[str, Any] = {"figure": figure, "place": mark.place}
            if _shows(mark.y, costs):
                if by_step:
                    return Right(follows="batch_run", figure=figure)
                faults.append((1, Mismatch("plot-not-by-step", **here)))
            elif _shows(mark.x, costs):
                faults.append((0, Mismatch("plot-axes-swapped", **here)))
            elif by_step and len(mark.y) > 2 and any(np.isin(mark.y, each).all() for each in recorded):
                faults.append((2, Mismatch("plot-other-values", **here)))
            elif by_step and len(mark.y) > 2 and abs(len(mark.y) - len(costs)) <= 1:
                faults.append((3, Mismatch("plot-not-of-the-run", **here)))
    raise min(faults, key=lambda fault: fault[0])[1] if faults else Mismatch("missing")


def fit_steps(answer: Answer, want: Any) -> Right:
    grids = [figure for figure in answer.figures if sum(bool(panel.marks) for panel in figure.panels) > MOST_PANELS]
    if not grids:
        raise Mismatch("missing")
    figure = grids[-1]
    panels = [panel for panel in figure.panels if panel.marks]
    for history in (each for each in _series(answer, "theta_history") if each.shape[1:] == (2,) and len(each) >= 25):
        # 25 rows hold the steps from 1; 26 begin with the start.
        thetas = history[np.array(STEPS_DRAWN) - (len(history) == 25)]
        drawn = [
            any(_on_line(mark, *theta) for mark in panel.marks) for panel, theta in zip(panels, thetas, strict=False)
        ]
        if len(panels) == len(thetas) and all(drawn):
            for panel, theta in zip(panels, thetas, strict=True):
                if _swapped_in(panel.title, theta):
                    raise Mismatch("titles-swapped", figure=figure)
            return Right(figure=figure)
    raise Mismatch("plot-other-steps", figure=figure)


def _swapped_in(title: str, theta: np.ndarray) -> bool:
    """The title names the intercept, or the slope, and gives the other's value."""
    for pattern, own, other in ((r"inter\w*", *theta), (r"slope|pend\w*", *theta[::-1])):
        found = re.search(rf"(?:{pattern})\W*?(-?\d+\.\d+)", title, re.I)
        if found and abs(float(found[1]) - other) < 0.051 < abs(float(found[1]) - own):
            return True
    return False
