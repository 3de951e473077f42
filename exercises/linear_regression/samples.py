"""Reads the made-up data."""

from typing import Any

import numpy as np

from grader.reading import Mismatch, numbers, same


def sample(X: Any, y: Any, X_b: Any) -> dict[str, Any]:
    """Other seeds and other lines are too many to list, so they are told from the lesson's two draws."""
    stream = np.random.RandomState(42)
    x, targets, first_draw, noise = numbers(X, ("X",)), numbers(y, ("y",)), stream.rand(100), stream.randn(100)
    if x.shape == first_draw.shape and 0 <= x.min() < 1 < x.max() <= 3:
        if abs(np.corrcoef(x, first_draw)[0, 1]) < 0.5:
            raise Mismatch("other-draws", path=("X",))
        if targets.shape == x.shape and np.isfinite(targets).all():
            slope, intercept = np.polyfit(x, targets - noise, 1).round(6)
            if (intercept, slope) != (2, 2) and same(targets - noise, intercept + slope * x, atol=1e-4):
                raise Mismatch("other-line", path=("y",), intercept=f"{intercept:g}", slope=f"{slope:g}")
    return {"X": X, "y": y, "X_b": X_b}
