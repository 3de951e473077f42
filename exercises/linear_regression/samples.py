"""Reads the made-up data."""

from typing import Any

import numpy as np

from grader.reading import Mismatch, numbers, same

BOTH = 0.4  # the credit for other draws and another mistake: less than either keeps alone
CHANCE = 5  # standard errors


def _with_other_draws(x: np.ndarray, y: np.ndarray, X_b: np.ndarray) -> Mismatch:
    """The draws are unknown, so the rest of the recipe is held to what chance allows."""
    if y.shape != x.shape or not np.isfinite(y).all():
        return Mismatch("other-draws-and-more", credit=BOTH, path=("X",), name="y")
    (slope, intercept), covariance = np.polyfit(x, y, 1, cov="unscaled")
    noise = np.std(y - intercept - slope * x)
    if abs(noise - 1) > CHANCE / np.sqrt(2 * len(x)):
        return Mismatch("other-draws-and-more", credit=BOTH, path=("X",), name="y")
    if (gap := np.array([slope, intercept]) - 2) @ np.linalg.solve(covariance, gap) > (CHANCE + 1) ** 2:
        line: dict[str, Any] = {"intercept": f"{intercept:.1f}", "slope": f"{slope:.1f}"}
        return Mismatch("other-draws-and-line", credit=BOTH, path=("X",), **line)
    if x.max() < 2.5:
        return Mismatch("other-draws-and-more", credit=BOTH, path=("X",), name="X")
    if not same(X_b, np.column_stack([np.ones(len(x)), x])):
        return Mismatch("other-draws-and-more", credit=BOTH, path=("X",), name="X_b")
    return Mismatch("other-draws", path=("X",))


def sample(X: Any, y: Any, X_b: Any) -> dict[str, Any]:
    """Other seeds and other lines are too many to list, so they are told from the lesson's two draws."""
    stream = np.random.RandomState(42)
    x, targets, first_draw, noise = numbers(X, ("X",)), numbers(y, ("y",)), stream.rand(100), stream.randn(100)
    if x.shape == first_draw.shape and 0 <= x.min() < 1 < x.max() <= 3:
        if abs(np.corrcoef(x, first_draw)[0, 1]) < 0.5:
            raise _with_other_draws(x, targets, numbers(X_b, ("X_b",)))
        if targets.shape == x.shape and np.isfinite(targets).all():
            slope, intercept = np.polyfit(x, targets - noise, 1).round(6)
            if (intercept, slope) != (2, 2) and same(targets - noise, intercept + slope * x, atol=1e-4):
                raise Mismatch("other-line", path=("y",), intercept=f"{intercept:g}", slope=f"{slope:g}")
    return {"X": X, "y": y, "X_b": X_b}
