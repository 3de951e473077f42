"""Reads the made-up data."""

from typing import Any

import numpy as np

from grader.reading import Mismatch, numbers


def sample(X: Any, y: Any, X_b: Any) -> dict[str, Any]:
    """Other seeds are too many to list, but all of them give an X that is unrelated to the lesson's first draw."""
    x, first_draw = numbers(X, ("X",)), np.random.RandomState(42).rand(100)
    uniform = x.shape == first_draw.shape and 0 <= x.min() < 1 < x.max() <= 3
    if uniform and abs(np.corrcoef(x, first_draw)[0, 1]) < 0.5:
        raise Mismatch("other-draws", path=("X",))
    return {"X": X, "y": y, "X_b": X_b}
