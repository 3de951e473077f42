# %%
from __future__ import annotations

import math
from collections import namedtuple
from functools import reduce
from itertools import chain, islice, pairwise

BASE_SCORE = 0.5
Split = namedtuple("Split", "threshold gain")


class Bag:
    """The residuals of one node."""

    def __init__(self, values, *, lam=0.0):
        self.values = [float(v) for v in values]
        self.lam = lam

    @property
    def weight(self) -> float:
        return len(self.values) + self.lam

    @property
    def similarity(self) -> float:
        return math.fsum(self.values) ** 2 / self.weight

    @property
    def output(self) -> float:
        return math.fsum(self.values) / self.weight


grades = (5, 6, 9, 10)
residuals = [observed - BASE_SCORE for observed in grades]


# %%
def similarity(residuals, lam=0.0):
    return Bag(residuals, lam=lam).similarity


def gain(left, right, lam=0.0):
    apart = sum(similarity(child, lam=lam) for child in (left, right))
    return apart - similarity([*left, *right], lam=lam)


# %%
def splits(x, residuals, *, lam):
    for low, high in pairwise(sorted(set(x))):
        threshold = (low + high) / 2
        sides = {True: [], False: []}
        for position, residual in zip(x, residuals, strict=True):
            sides[bool(position < threshold)].append(residual)
        yield Split(threshold, gain(left=sides[True], right=sides[False], lam=lam))


gains = dict(splits(grades, residuals, lam=0))


def best_split(x, residuals, lam=0.0) -> Split:
    return max(splits(x, residuals, lam=lam), key=lambda split: split.gain)


# %%
def build_tree(x, residuals, lam=0.0, max_depth=6):
    root = {"depth": 0}
    pending = [(root, list(zip(x, residuals)))]
    while pending:
        node, rows = pending.pop()
        xs, rs = map(list, zip(*rows))
        node["cover"] = len(rows)
        if node["depth"] == max_depth or len(set(xs)) < 2:
            node["residuals"] = rs
            continue
        node.update(best_split(xs, rs, lam=lam)._asdict())
        node["left"], node["right"] = ({"depth": node["depth"] + 1} for _ in range(2))
        pending.append((node["left"], [row for row in rows if row[0] < node["threshold"]]))
        pending.append((node["right"], [row for row in rows if row[0] >= node["threshold"]]))
    return root


# %%
def bottom_up(node):
    if "threshold" in node:
        yield from chain(bottom_up(node["left"]), bottom_up(node["right"]), [node])


def prune(tree, gamma=0.0):
    for node in list(bottom_up(tree)):
        match node:
            case {"left": {"residuals": a}, "right": {"residuals": b}, "gain": g} if g < gamma:
                node.clear()
                node.update(residuals=[*a, *b], pruned=True)
    return tree


# %%
def leaf_value(residuals, lam=0.0):
    return Bag(residuals, lam=lam).output


def predict_tree(tree, value, lam=0.0):
    match tree:
        case {"threshold": threshold, "left": left, "right": right}:
            return predict_tree(left if value < threshold else right, value, lam=lam)
        case _:
            return leaf_value(tree["residuals"], lam=lam)


# %%
stump = build_tree(grades, residuals, max_depth=1)
leaf_values = [leaf_value(stump[side]["residuals"]) for side in ("left", "right")]
new_predictions = [BASE_SCORE + 0.25 * predict_tree(stump, value=grade) for grade in grades]
new_residuals = [observed - predicted for observed, predicted in zip(grades, new_predictions)]


# %%
class Booster:
    def __init__(self, *, eta=0.3, lam=1.0, gamma=0.0, max_depth=6):
        self.eta, self.lam, self.gamma, self.max_depth = eta, lam, gamma, max_depth

    def rounds(self, x, y):
        remaining = [target - BASE_SCORE for target in y]
        while True:
            tree = build_tree(x, remaining, lam=self.lam, max_depth=self.max_depth)
            prune(tree, gamma=self.gamma)
            yield tree
            for i, value in enumerate(x):
                remaining[i] -= self.eta * predict_tree(tree, value, lam=self.lam)


def boost(x, y, n_trees, eta, lam, gamma, max_depth):
    booster = Booster(eta=eta, lam=lam, gamma=gamma, max_depth=max_depth)
    return list(islice(booster.rounds(x, y), n_trees))


def predict(trees, value, eta=0.3, lam=0.0):
    return reduce(lambda so_far, tree: so_far + eta * predict_tree(tree, value, lam), trees, BASE_SCORE)
