"""The inputs on which the functions are tried. Each is drawn until it has no tie, and shows what it is there for."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from . import solution, ties

Tree = dict[str, Any]


def _signed(rng: Generator, count: int, high: float = 9) -> np.ndarray:
    return (rng.choice([-1, 1], count) * rng.uniform(0.3, high, count)).round(2)


def _near(rng: Generator, centres: Any, spread: float = 0.3) -> np.ndarray:
    return (centres + rng.uniform(-spread, spread, len(centres))).round(2)


def _column(rng: Generator, ranks: Any) -> np.ndarray:
    """Unevenly spaced values with these ranks."""
    return (np.cumsum(rng.integers(3, 20, max(ranks) + 1)) / 10 - 2).round(1)[list(ranks)]


def _table(rng: Generator, rows: int, columns: int) -> np.ndarray:
    """Unsorted columns. Long ones have a repeat."""
    distinct = rows - (rows > 9)
    return np.column_stack([_column(rng, rng.permutation(rows) % distinct) for _ in range(columns)])


def best_stump(rng: Generator) -> Iterator[tuple]:
    for ranks, centres in (
        ([0, 1, 2, 3], [-3, 4, 5, 7]),  # the first threshold is the best
        ([2, 0, 3, 1], [2, 1, -6, 4]),  # the last
        ([0, 1, 1, 2, 3], [-5, -4, 6, 5, 8]),  # a cut between equal values would be best
        ([4, 0, 6, 2, 5, 1, 3], [4, -2, 5, 1, 4, 5, -1]),
        ([1, 0, 1], [3, -2, 6]),
        (rng.permutation(20) // 2, _signed(rng, 20)),
    ):
        while not ties.clear_stump(x := _column(rng, ranks), residuals := _near(rng, centres)):
            pass
        yield x, residuals
    yield np.array([4, 1, 7, 2]) + 2 * rng.integers(9), _near(rng, [6, -2, 5, -3])  # integers


def gradient_boosting(rng: Generator) -> Iterator[tuple]:
    for rows, n_trees, eta in (4, 2, 0.5), (3, 1, 0.9), (7, 3, 0.3), (12, 8, 0.2):
        while not ties.clear_stumps(x := _table(rng, rows, 1)[:, 0], y := _signed(rng, rows) + 4, n_trees, eta):
            pass
        yield x, y.round(2), n_trees, eta
    yield np.array([3, 1, 6, 2]), np.array([17, 2, 31, 5]) + rng.integers(9), 2, 0.25  # integers


def _sweep(rng: Generator) -> np.ndarray:
    """Margins along a curve, which a report can draw."""
    return _near(rng, np.arange(-3, 4), 0.2)


def regression(rng: Generator) -> Iterator[tuple]:
    yield np.full(7, 0.5), _sweep(rng)
    yield _signed(rng, 3), _signed(rng, 3)
    yield _signed(rng, 1), _signed(rng, 1)
    yield np.array([2, -1, 7, 0]), np.array([2, *_signed(rng, 3)])  # integers, and a row without error
    yield _signed(rng, 20, 60), _signed(rng, 20)


def sigmoid(rng: Generator) -> Iterator[tuple]:
    yield from ((margin,) for margin in (_sweep(rng), np.array([0, *_signed(rng, 2)]), _signed(rng, 20, 12)))


def logistic(rng: Generator) -> Iterator[tuple]:
    yield np.ones(7), _sweep(rng)
    yield np.array([0, 1, 0]), np.array([0, *_signed(rng, 2, 3)])
    yield np.zeros(1), _signed(rng, 1, 3)
    yield rng.permutation(20) % 2.0, _signed(rng, 20, 6)


def _totals(rng: Generator) -> Iterator[tuple[float, float]]:
    """G and α, with G on each side of 0 and of ±α."""
    for G, alpha in (5, 2), (-6, 1.5), (1, 3), (-2, 4), (4, 0), (-3, 0), (0.7, 0.25), (-40, 7):
        yield float(_near(rng, [G])[0]), alpha
    yield 0.0, 1


def soft_threshold(rng: Generator) -> Iterator[tuple]:
    yield from _totals(rng)
    yield from ((2.0, 2), (-2.0, 2))


def node(rng: Generator) -> Iterator[tuple]:
    for (G, alpha), lam in zip(_totals(rng), (1, 0, 2, 0, 0, 3, 0.5, 10, 4), strict=True):
        yield G, round(rng.uniform(1.2, 6) if lam != 0.5 else rng.uniform(0.1, 0.4), 2), lam, alpha


def _rows(rng: Generator, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return _table(rng, rows, columns), _signed(rng, rows), rng.uniform(0.2, 2, rows).round(2)


def _splitting(rng: Generator, rows: int, columns: int, feature: int, lam: float, alpha: float, least: float) -> tuple:
    """The best split is on that feature, and is another than without the least node size."""
    while True:
        X, g, h = _rows(rng, rows, columns)
        best = solution.best_split(X, g, h, lam, alpha, least)
        if best[0] != feature or abs(g.sum()) < alpha + 1 or not ties.clear_tree(X, g, h, lam, alpha, least, 0, 1):
            continue
        if not least or best != solution.best_split(X, g, h, lam, alpha, 0):
            return X, g, h, lam, alpha, least


def best_split(rng: Generator) -> Iterator[tuple]:
    def by_design(ranks: list[int], centres: list[float], h: Any, *settings: float) -> tuple:
        X = np.column_stack([np.full(len(ranks), 1.5), _column(rng, ranks)])
        return X, _near(rng, centres), np.full(len(ranks), h, dtype=float), *settings

    yield _splitting(rng, 4, 2, 1, 0, 0, 0)
    yield _splitting(rng, 5, 2, 0, 1, 0.5, 0)
    yield by_design([2, 0, 3, 1], [2, 1, -6, 3], 1, 1.25, 0, 1)  # the last threshold, with just enough on its right
    yield by_design([2, 0, 3, 1], [4, -7, 5, 2], 0.25, 0.5, 1, 0.25)  # the first, with just enough on its left
    yield by_design([0, 1, 1, 2, 3], [-5, -4, 6, 5, 8], 1, 0, 0, 0)  # a cut between equal values would gain most
    yield by_design([2, 0, 1, 3, 0, 2, 3, 1], [5, -4, -6, 3, -2, 7, 4, -3], 1, 0.5, 0, 0)  # repeats on both sides
    yield by_design([0, 1, 2, 3, 4, 5], [-9, 1, 2, 3, 1, 2], 0.5, 0, 0, 1)  # one row is too light
    yield by_design([1, 0, 2, 3], [5, 6, 5, 6], 1, 2, 0, 0)  # every gain is negative
    yield by_design([1, 0, 2], [5, -6, 2], 1, 0, 0, 2)  # one child is always too light
    yield by_design([1, 0, 2, 3], [5, 6, -4, -5], 1, 0, 0, 3.5)  # both are
    yield by_design([1, 0, 2], [1, -1, 1], 1, 0, 4, 0)  # α makes every gain 0
    yield by_design([0], [3], 1, 1, 0, 0)
    for gain in 0.7e-6, 1.5e-6:
        yield _column(rng, [0, 1])[:, None], np.array([-1, 1]) * round((gain / 2) ** 0.5, 5), np.ones(2), 0, 0, 0
    yield (
        np.array([[4, 1], [1, 2], [7, 4], [2, 9]]) + 2 * rng.integers(9),
        _near(rng, [6, -2, 5, -3]),
        np.ones(4),
        1.5,
        0,
        1,
    )
    yield _splitting(rng, 9, 3, 2, 0.5, 1, 3)
    yield _splitting(rng, 14, 4, 1, 3, 2, 4.5)


def _gains(tree: Tree) -> list[float]:
    """Of the root and its two children, with 0 for a leaf."""
    return [each.get("gain", 0.0) for each in (tree, tree.get("left", {}), tree.get("right", {}))]


def _depth(tree: Tree) -> int:
    return 1 + max(_depth(tree["left"]), _depth(tree["right"])) if "left" in tree else 0


def _growing(
    rng: Generator, rows: int, settings: tuple[float, float, float], depth: int, price: Callable[..., float | None]
) -> tuple:
    """A tree that only its depth limit stops. `price(root, left, right)` gives γ from the gains, or None to go on."""
    while True:
        X, g, h = _rows(rng, rows, 2)
        if not ties.clear_tree(X, g, h, *settings, 0, depth):
            continue
        deeper = solution.build_tree(X, g, h, *settings, 0, depth + 1)
        gamma = price(*_gains(deeper)) if _depth(deeper) > depth else None
        if gamma is not None and ties.clear_tree(X, g, h, *settings, round(gamma, 2), depth):
            return X, g, h, *settings, round(gamma, 2), depth


def build_tree(rng: Generator) -> Iterator[tuple]:
    yield _growing(rng, 5, (1.5, 0, 0), 1, lambda *gains: 0)
    # One child is just too weak, and then just strong enough.
    yield _growing(rng, 8, (1, 0.5, 0), 2, lambda root, left, right: 1.1 * left if 1 < left < right / 2 else None)
    yield _growing(rng, 8, (0, 0, 0), 2, lambda root, left, right: 0.9 * right if 1 < right < left else None)
    # A weak root above two strong children, a strong left one, and a strong right one.
    for centres, gamma in ([5, -6, -3, 7], 20), ([15, -5, -7, -5], 160), ([-7, -5, 15, -5], 160):
        X = np.column_stack([_column(rng, [0, 1, 0, 1]), _column(rng, [0, 0, 1, 1])])
        yield X, _near(rng, centres), np.ones(4), 0, 0, 0, gamma, 2
    yield _growing(rng, 8, (2.5, 1, 0), 2, lambda *gains: max(gains) + 1)  # each removal opens the way to the next
    yield _growing(rng, 12, (0, 0, 0), 1, lambda *gains: 0)  # it could grow on for several levels
    yield _growing(rng, 18, (0.5, 1, 1.5), 3, lambda *gains: 0)
    X, g, h, *settings = _splitting(rng, 7, 3, 2, 1.5, 0.5, 2.5)
    yield X, g, h, *settings, 0, 1
    yield _table(rng, 4, 2), _near(rng, [5, 6, 5, 6]), np.ones(4), 2, 0.75, 1, 0, 3  # no split gains anything


def _tree(rng: Generator, depth: int, feature: int, columns: int, lopsided: bool = False) -> Tree:
    """Each level tests the next feature, near 0."""
    if not depth:
        return {"value": float(_signed(rng, 1, 2)[0])}
    left, right = (
        _tree(rng, each, (feature + 1) % columns, columns) for each in (depth - 1, 0 if lopsided else depth - 1)
    )
    threshold, gain = round(rng.uniform(-0.4, 0.4), 2), round(rng.uniform(1, 9), 2)
    return {"feature": feature, "threshold": threshold, "gain": gain, "left": left, "right": right}


def _corners(rng: Generator, columns: int) -> np.ndarray:
    """A row for each leaf of such a tree, and none on a threshold."""
    signs = 2 * (np.arange(2**columns)[:, None] >> np.arange(columns) & 1) - 1
    return rng.permutation(signs * rng.uniform(0.5, 3, signs.shape)).round(1)


def predict_margin(rng: Generator) -> Iterator[tuple]:
    yield [_tree(rng, 1, 0, 1)], _corners(rng, 1), 0.5, 0.3
    yield [_tree(rng, 1, 1, 2), _tree(rng, 1, 0, 2)], _corners(rng, 2), -1.0, 0.5
    yield [_tree(rng, 0, 0, 2), _tree(rng, 2, 1, 2, lopsided=True)], _corners(rng, 2)[:1], 0.5, 1.0
    yield [_tree(rng, 2, 0, 2)], np.sign(_corners(rng, 2)).astype(int), 2.0, 0.25  # integers
    yield [_tree(rng, depth, depth % 3, 3) for depth in (3, 0, 2, 1)], _corners(rng, 3), 0.0, 0.1
    yield [{**_tree(rng, 1, 0, 1), "left": {"value": 0.0}}], _corners(rng, 1), 0, 0.3  # an integer base, a leaf of 0


def validation_losses(rng: Generator) -> Iterator[tuple]:
    for depths, columns, eta in ((1, 1, 1), 2, 0.5), ((1,), 1, 1), ((2, 0, 3, 1, 2), 3, 0.3):
        trees = [_tree(rng, depth, number % columns, columns) for number, depth in enumerate(depths)]
        yield trees, _corners(rng, columns), rng.permutation(2**columns) % 3 % 2, eta


def early_stopping(rng: Generator) -> Iterator[tuple]:
    for ranks, patience in (
        ([5, 3, 1, 2, 4, 6, 0], 2),  # the lowest loss comes too late
        ([4, 2, 5, 3, 4, 1, 6], 3),  # a fall that is no improvement
        ([5, 3, 4, 2, 4, 1, 3, 4, 5, 6], 2),  # each improvement starts the count again
        ([3, 1, 1, 1, 0], 2),  # an equal loss is no improvement
        ([3, 1, 1, 4, 5, 6], 2),
        ([4, 1, 4, 3, 2, 5, 6, 7], 3),
        ([0, 1, 2], 1),
        ([3, 2, 1, 0], 1),
        ([2, 0, 1], 4),
        ([0], 1),
    ):
        levels = (np.cumsum(rng.uniform(0.02, 0.4, 8)) + 0.1).round(3)
        yield levels[ranks].tolist(), patience


def _training(rng: Generator, objective: str, rows: int, n_trees: int, eta: float, *settings: float) -> tuple:
    """The first tree splits, and the trees would be others without the least node size, or without γ."""
    params = {"objective": objective, "eta": eta, **dict(zip(ties.SETTINGS, settings, strict=True))}
    while True:
        X, y = _table(rng, rows, 2), _signed(rng, rows, 3 if objective == "fair" else 9)
        y = (y > 0).astype(int) if objective == "binary:logistic" else y if params["lambda"] else y.astype(int)
        if not ties.clear_training(X, y, params, n_trees):
            continue
        trees = solution.train(X, y, params, n_trees)
        without = ({**params, name: 0} for name in ("min_child_weight", "gamma") if params[name])
        if _depth(trees[0]) == params["max_depth"] and all(solution.train(X, y, p, n_trees) != trees for p in without):
            return X, y, params, n_trees


def train(rng: Generator) -> Iterator[tuple]:
    yield _training(rng, "reg:squarederror", 5, 2, 0.5, 1.5, 0.4, 0, 0, 1)
    yield _training(rng, "binary:logistic", 6, 3, 0.3, 1.25, 0, 0, 0, 1)
    yield _training(rng, "fair", 6, 2, 0.4, 2.5, 0.2, 0, 0, 1)
    yield _training(rng, "reg:squarederror", 5, 3, 0.25, 0, 0, 0, 0, 1)  # integers
    X, y, params, _ = _training(rng, "reg:squarederror", 5, 1, 0.3, 1.5, 0, 0, 0, 1)
    yield X, (y + 9).round(2), {**params, "gamma": 10_000}, 3  # every tree is pruned to one leaf, whatever ties in it
    yield _training(rng, "reg:squarederror", 10, 3, 0.6, 0.5, 1, 2.5, 12, 2)
    yield _training(rng, "binary:logistic", 12, 3, 0.7, 0.6, 0.1, 0.5, 0, 2)
    yield _training(rng, "fair", 10, 3, 0.4, 1.5, 0.1, 0, 0.3, 2)
