"""A classifier whose own data lie so far apart that they hide mistakes."""

SOLUTION = """
# %%
import numpy as np
rng = np.random.default_rng(0)
y = rng.permutation(np.repeat([0, 1, 2], [30, 20, 10]))
X = rng.normal(size=(60, 3)) + 25 * y[:, None]
# %% [markdown]
Write `nearest(X, y, rows, p)`: for each of the `rows`, the label of the row of `X` that is nearest in the p-norm.
# %%
def nearest(X, y, rows, p):
    return y[(np.abs(rows[:, None] - X) ** p).sum(axis=2).argmin(axis=1)]

nearest(X[::2], y[::2], X[1::4], 1)
"""
ANSWER = """
# %%
import numpy as np
def nearest(X, y, rows, p):
    labels = []
    for row in rows:
        distances = np.linalg.norm(X - row, p, axis=1)
        labels.append(y[np.argmin(distances)])
    return labels
"""


def test_a_right_answer_passes(grade):
    assert [task.status for task in grade({})[1]] == ["passed"]


def test_a_distance_of_another_order_shows_once_the_classes_are_mixed(blamed_line):
    assert blamed_line({"X - row, p,": "X - row, 2,"}).startswith("distances =")
