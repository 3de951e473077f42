"""Reads which rows a random descent used, whatever generator drew them.

These probes have orthogonal rows and tiny steps. A step then moves the prediction for its own rows alone, by an amount
in proportion to its learning rate, so the final θ shows how often and how early each row was used.
"""

from typing import Any

import numpy as np

from grader.reading import Mismatch, numbers

LOPSIDED = 0.77  # the share of all the steps that the first half of the rows never reaches by chance


def _moved(output: Any, X_b: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The share of its way from 0 to its target that each row's prediction went."""
    theta = numbers(output)
    if theta.shape != X_b.shape[1:]:
        raise Mismatch("wrong-shape", shape=theta.shape, wanted=X_b.shape[1:])
    moved = X_b @ theta / y.ravel()
    if not 0 < np.abs(moved).max() < 0.5:
        raise Mismatch("not-a-descent")
    return moved


def _used(moved: np.ndarray) -> np.ndarray:
    return np.abs(moved) > 1e-3 * np.abs(moved).max()


def _batch_size(settings: tuple[Any, ...]) -> int:
    return settings[1] if len(settings) == 4 else 1


def epoch_coverage(output: Any, X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, *settings: Any) -> dict[str, Any]:
    """After one epoch on targets of alternating sign."""
    moved = _moved(output, X_b, y)
    used = moved[_used(moved)]
    if used.min() < 0 < used.max():
        return {"rows used": "with other rows' targets"}
    share = "one step's" if len(used) <= _batch_size(settings) else "few" if len(used) < 3 * len(y) / 8 else "most"
    return {"rows used": share, "total step": -1e6 * np.log1p(-moved).sum()}


def rows_reached(output: Any, X_b: np.ndarray, y: np.ndarray, *_: Any) -> dict[str, str]:
    """After many epochs."""
    moved = np.abs(_moved(output, X_b, y))
    missed = list(np.flatnonzero(~_used(moved)))
    if len(missed) < len(y) / 4 and moved[: len(y) // 2].sum() > LOPSIDED * moved.sum():
        return {"rows left out": "the later ones, mostly"}
    return {"rows left out": {(): "none", (0,): "the first", (len(y) - 1,): "the last"}.get(tuple(missed), "several")}


def row_order(output: Any, X_b: np.ndarray, y: np.ndarray, theta: np.ndarray, *settings: Any) -> dict[str, str]:
    """After a few epochs with a fast-falling rate. A row that comes early in every epoch has moved furthest."""
    moved = np.abs(_moved(output, X_b, y))
    levels, sizes = np.unique(np.round(moved / moved.max(), 7), return_counts=True)
    if len(levels) == 1:
        return {"order": "every row alike"}
    if len(levels) == 2 and not levels[0] and sizes[1] > _batch_size(settings):
        return {"order": "the same rows in every step"}
    gaps = np.diff(levels)
    if (sizes == _batch_size(settings)).all() and (np.diff(gaps) > -1e-6).all():
        return {"order": "as given" if (np.diff(moved) < 1e-6 * moved.max()).all() else "the same in every epoch"}
    return {"order": "random"}


def last_rows(output: Any, X_b: np.ndarray, y: np.ndarray, *_: Any) -> dict[str, bool]:
    """On one row with the targets 0, 1, 2, ..., where each step goes half way, the last few steps decide.

    Orthogonal rows cannot tell a fixed order from a rate that goes by the row's number. This can.
    """
    theta = numbers(output)
    return {"the last rows come last": theta.shape == X_b.shape[1:] and bool(abs(X_b[0] @ theta - y.max() + 1) < 1e-6)}


def middle_rows(output: Any, X_b: np.ndarray, *_: Any) -> dict[str, bool]:
    """On one row, with many more rows than columns. Only the middle half of the targets pull θ upwards."""
    theta = numbers(output)
    return {"the middle rows are used": theta.shape == X_b.shape[1:] and bool(X_b[0] @ theta > 0)}
