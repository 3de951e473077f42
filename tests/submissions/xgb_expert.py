# %%
from functools import partial

import numpy as np

BASE = 0.5
grades = np.array([5, 6, 9, 10])
residuals = grades - BASE


# %%
def _score(total, n, lam):
    return np.square(total) / (n + lam)


def similarity(residuals, lam):
    return _score(np.sum(residuals), np.size(residuals), lam)


def gain(left, right, lam):
    sim = partial(similarity, lam=lam)
    return sim(left) + sim(right) - sim(np.r_[left, right])


# %%
def midpoints(x):
    u = np.unique(x)
    return u[:-1] + np.diff(u) / 2


gains = {t: gain(residuals[grades < t], residuals[grades >= t], 0) for t in midpoints(grades)}


# %%
def best_split(x, residuals, lam):
    """One pass over prefix sums, in O(n log n)."""
    order = np.argsort(x, kind="stable")
    xs, prefix = np.asarray(x)[order], np.cumsum(np.asarray(residuals)[order])
    k = np.flatnonzero(np.diff(xs)) + 1
    below, total, n = prefix[k - 1], prefix[-1], xs.size
    scores = _score(below, k, lam) + _score(total - below, n - k, lam) - _score(total, n, lam)
    j = scores.argmax()
    return (xs[k[j] - 1] + xs[k[j]]) / 2, scores[j]


# %%
def build_tree(x, residuals, lam, max_depth):
    x, r = np.asarray(x), np.asarray(residuals, dtype=float)

    def grow(rows, depth):
        if depth < max_depth and np.ptp(x[rows]) > 0:
            t, g = best_split(x[rows], r[rows], lam)
            if g > 1e-6:  # as in the library
                mask = x[rows] < t
                return dict(threshold=t, gain=g, left=grow(rows[mask], depth + 1), right=grow(rows[~mask], depth + 1))
        return dict(residuals=r[rows].tolist())

    return grow(np.arange(x.size), 0)


# %%
def prune(tree, gamma):
    if "left" not in tree:
        return tree
    kids = {side: prune(tree[side], gamma) for side in ("left", "right")}
    if tree["gain"] <= gamma and all("left" not in kid for kid in kids.values()):
        return {"residuals": [r for kid in kids.values() for r in kid["residuals"]]}
    return tree | kids


# %%
leaf_value = lambda residuals, lam: np.sum(residuals) / (np.size(residuals) + lam)


def predict_tree(tree, value, lam):
    while "left" in tree:
        tree = tree[("left", "right")[int(value > tree["threshold"])]]
    return leaf_value(tree["residuals"], lam)


# %%
goes_left = grades < max(gains, key=gains.get)
leaf_values = np.array([leaf_value(residuals[side], 0) for side in (goes_left, ~goes_left)])
new_predictions = BASE + 0.25 * np.where(goes_left, *leaf_values)
new_residuals = grades - new_predictions


# %%
def boost(x, y, n_trees, eta, lam, gamma, max_depth):
    fitted, forest = np.full(len(y), BASE), []
    while len(forest) < n_trees and np.abs(r := y - fitted).max() >= 1e-6:
        forest.append(prune(build_tree(x, r, lam, max_depth), gamma))
        fitted += eta * np.fromiter((predict_tree(forest[-1], v, lam) for v in x), float)
    return forest


def predict(trees, value, eta, lam):
    return BASE + eta * np.sum([predict_tree(t, value, lam) for t in trees])
