"""The pictures that explain a wrong line or a wrong descent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.pictures import Chart, Series, rounded
from grader.reading import Answer, numbers

from .runs import STEPS, costs_at, with_one

CIRCLE = np.array([np.cos(turn := np.linspace(0, 2 * np.pi, 61)), np.sin(turn)])


def _series(x: Any, y: Any, role: Any, style: Any = "line") -> Series:
    x, y = (rounded(np.ravel(axis)[:200]) for axis in (x, y))
    return Series(x, y, role, style, "" if role == "guide" else f"picture.{role}")


def _contours(X_b: np.ndarray, y: np.ndarray, path: np.ndarray) -> Iterator[Series]:
    """Ellipses of equal cost, out to the start of the path."""
    centre = np.polyfit(X_b[:, 1], np.ravel(y), 1)[::-1]
    stretch = np.linalg.cholesky(X_b.T @ X_b).T
    reach = np.linalg.norm(stretch @ (path[0] - centre))
    for share in np.linspace(0.08, 1.2, 10):
        yield _series(*(centre[:, None] + np.linalg.solve(stretch, share * reach * CIRCLE)), "guide")


def _descent(X_b: np.ndarray, y: np.ndarray, own: np.ndarray, right: np.ndarray) -> Iterator[Chart]:
    if X_b.shape[1] == 2 and own.shape[1:] == (2,):
        paths = [_series(*right.T, "reference", "path"), _series(*own.T, "student", "path")]
        yield Chart("picture.path", [*_contours(X_b, y, right), *paths], "picture.intercept", "picture.slope")


def _costs(own: np.ndarray, right: np.ndarray) -> Iterator[Chart]:
    if own.ndim == 1:
        both = (right, "reference"), (own, "student")
        curves = [_series(np.arange(1, len(costs) + 1), costs, role, "path") for costs, role in both]
        yield Chart("picture.costs", curves, "picture.step", "picture.cost")


def descent_pictures(
    got: Any, want: Any, X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, *_: Any
) -> Iterator[Chart]:
    own, right = (np.vstack([theta.T, numbers(each["theta_history"])]) for each in (got, want))
    yield from _descent(X_b, y, own, right)
    yield from _costs(numbers(got["cost_history"]), numbers(want["cost_history"]))


def run_pictures(answer: Answer, want: dict[str, Any]) -> Iterator[Chart]:
    """The student's path, beside the right one from its first point."""
    own = numbers(answer["theta_history"])
    right = own[:1]
    for _ in range(STEPS - 1):
        right = np.vstack([right, with_one(right[-1:]) @ want["step"]])
    yield from _descent(want["X_b"], want["y"], own, right)
    yield from _costs(numbers(answer["cost_history"]), costs_at(right, want))


def line_pictures(answer: Answer, want: dict[str, Any]) -> Iterator[Chart]:
    """Their line over the data, from a θ or from the two predictions."""
    name = next(iter(want))
    ends = np.eye(2) if name == "y_predict" else np.array([[1, 0], [1, 3]])
    both = (want[name], "reference"), (answer[name], "student")
    lines = [_series([0, 3], ends @ numbers(value), role) for value, role in both]
    yield Chart(
        "picture.line", [_series(numbers(answer["X"]), numbers(answer["y"]), "data", "points"), *lines], "x", "y"
    )
