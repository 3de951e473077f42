"""Whether a problem has one right answer: no choice in it hangs on a tie, or on rounding.

Two features often part a small node's rows alike, and then tie exactly. Such a problem is drawn again.
"""

from typing import Any

import numpy as np

from . import solution

CLEAR = 1e-3  # the least gap between two numbers that a choice hangs on
NOISE = 1e-10  # a gain below this is 0 however it is worked out
SETTINGS = ("lambda", "alpha", "min_child_weight", "gamma", "max_depth")
OBJECTIVES = {
    "reg:squarederror": (solution.squared_error, 0.5),
    "binary:logistic": (solution.logistic, 0.0),
    "fair": (solution.fair, 0.5),
}


def clear_tree(
    X: np.ndarray, g: np.ndarray, h: np.ndarray, lam: float, alpha: float, least: float, gamma: float, depth: int
) -> bool:
    lefts = np.array([x < value for x in X.T for value in np.unique(x)[1:]] if depth else [])
    if not len(lefts):
        return True
    sums: list[Any] = [(sides @ g, sides @ h) for sides in (lefts, ~lefts)]
    lighter = np.minimum(sums[0][1], sums[1][1])
    adds_exactly = not np.any(h % 0.25)
    if least and not adds_exactly and np.any(np.abs(lighter - least) < CLEAR):
        return False
    gains: Any = sum(solution.similarity(G, H, lam, alpha) for G, H in sums)
    gains = np.where(lighter >= least, gains - solution.similarity(g.sum(), h.sum(), lam, alpha), -np.inf)
    best, below = gains.max(), lefts[gains.argmax()]
    if best < NOISE:
        return True
    if best < CLEAR or abs(best - gamma) < CLEAR or np.sum(gains > best - CLEAR) > 1:
        return False
    return all(clear_tree(X[side], g[side], h[side], lam, alpha, least, gamma, depth - 1) for side in (below, ~below))


def clear_stump(x: np.ndarray, residuals: np.ndarray) -> bool:
    """A stump splits even for no gain, and then every threshold ties."""
    _, left, right = solution.best_stump(x, residuals)
    return abs(left - right) > CLEAR and clear_tree(x[:, None], residuals, np.ones(len(x)), 0, 0, 0, 0, 1)


def clear_stumps(x: np.ndarray, y: np.ndarray, n_trees: int, eta: float) -> bool:
    return all(clear_stump(x, y - solution.gradient_boosting(x, y, built, eta)) for built in range(n_trees))


def clear_training(X: np.ndarray, y: np.ndarray, params: dict[str, Any], n_trees: int) -> bool:
    objective, base = OBJECTIVES[params["objective"]]
    margin, settings = np.full(len(y), base), [params[name] for name in SETTINGS]
    for _ in range(n_trees):
        g, h = objective(y, margin)
        # The library gives a root that is too light the value 0. The statement leaves that case out.
        if h.sum() < params["min_child_weight"] + CLEAR or not clear_tree(X, g, h, *settings):
            return False
        margin = margin + solution.predict_margin([solution.build_tree(X, g, h, *settings)], X, 0, params["eta"])
    return True
