"""What a question leaves open is free: the order of draws, the numbers of clusters, the signs of components, a name."""

import pytest

SOLUTION = """
# %%
import numpy as np
import matplotlib.pyplot as plt
x = np.round(np.sin(np.arange(20.0)) * 3, 3)
X = np.column_stack([x, np.cos(np.arange(20.0) * 2), x * np.arange(20) / 9])
# %% [markdown]
## Test (1 point)
`Shuffler(x)` has `null(n, rng)`, the means of the first three of n shuffles, and `share(values)`: (1 + the count of
those above the mean of x) over (1 + their number).
Take the random numbers from `rng`, in any order.
# %%
class Shuffler:
    def __init__(self, x):
        self.x = x

    def null(self, n, rng):
        return np.array([rng.permutation(self.x)[:3].mean() for _ in range(n)])

    def share(self, values):
        return (1 + (values > self.x.mean()).sum()) / (1 + len(values))

shuffler = Shuffler(x)
shuffler.null(12, np.random.default_rng(0)), shuffler.share(x[:9] / 2)
# %% [markdown]
## Components (1 point)
`Axes` has `fit(X)`, `transform(X)` onto the two main components, and `back(Z)`.
# %%
class Axes:
    def fit(self, X):
        self._rows = np.linalg.svd(X)[2][:2]

    def transform(self, X):
        return X @ self._rows.T

    def back(self, Z):
        return Z @ self._rows

axes = Axes()
axes.fit(X)
axes.back(axes.transform(X))
# %% [markdown]
## Groups (1 point)
`groups(x)` deals the values, smallest first, to three groups in turn. Number the groups from 0, in any order.
# %%
def groups(x):
    return x.argsort().argsort() % 3

groups(x)
# %% [markdown]
## Spread (1 point)
Work out the spread of x, as its largest value less its smallest.
# %%
spread = x.max() - x.min()
# %% [markdown]
## Curve (1 point)
Draw the squares against x.
# %%
squares = x**2
plt.scatter(x, squares)
"""
ANSWER = """
# %%
import numpy as np
import matplotlib.pyplot as plt
x = np.round(np.sin(np.arange(20.0)) * 3, 3)
# %%
class Shuffler:
    def __init__(self, x):
        self.x = x

    def null(self, n, rng):
        deck, means = self.x.copy(), []
        for _ in range(n):
            rng.shuffle(deck)
            means.append(deck[:3].mean())
        return means

    def share(self, values):
        return (1 + sum(values > np.mean(self.x))) / (1 + len(values))

class Axes:
    def fit(self, X):
        self.columns = np.linalg.svd(X)[2][:2].T * [1, -1]

    def transform(self, X):
        return X @ self.columns

    def back(self, Z):
        return Z @ self.columns.T

def groups(x):
    return (np.argsort(np.argsort(x)) + 1) % 3
# %%
width = np.ptp(x)
# %%
plt.scatter(x, x * x)
"""
ONE_SHUFFLE = {
    "        for _ in range(n):\n            rng.shuffle(deck)": "        rng.shuffle(deck)\n        for _ in range(n):"
}
A_NEW_DECK = {"rng.shuffle(deck)": "deck = rng.permutation(self.x)"}


def statuses(grade, edits):
    return [task.status for task in grade(edits)[1]]


def test_each_is_free(grade):
    shuffler, *others = grade({})[1]
    assert (shuffler.score, shuffler.findings[0].code) == (None, "drawn-otherwise")
    assert [task.status for task in others] == ["passed"] * 4


def test_a_misplaced_draw_shows_over_many_seeds(grade):
    assert statuses(grade, ONE_SHUFFLE)[0] == "failed"


def test_other_draws_do_not_hide_a_mistake_in_another_method(blamed_line):
    assert blamed_line({"/ (1 + len(values))": "/ len(values)"}).endswith("/ len(values)")


@pytest.mark.parametrize(("old", "new"), [("Z @ self.columns.T", "Z @ self.columns.T / 2"), ("1) % 3", "1) % 2")])
def test_what_is_not_free_still_counts(blamed_line, old, new):
    assert blamed_line({**A_NEW_DECK, old: new}).endswith(new)
