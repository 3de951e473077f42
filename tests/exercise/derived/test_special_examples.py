"""The teacher's only example may be a special case, which hides a step that the solution takes."""

import pytest

SOLUTION = """
# %%
import numpy as np
Z = np.random.default_rng(0).normal(size=(20, 2))
Z -= Z.mean(axis=0)
# %% [markdown]
Write `heun(f, t, y, h)`, one step of Heun's method for y' = f(t, y).
# %%
def heun(f, t, y, h):
    start = f(t, y)
    end = f(t + h, y + h * start)
    return y + h * (start + end) / 2
# %%
heun(lambda t, y: -0.3 * y, 0.5, 90.0, 0.2)
# %% [markdown]
Write `slopes(xs, ys)`: that of each piece of the line through these points.
# %%
def slopes(xs, ys):
    return np.diff(ys) / np.diff(xs)
# %%
slopes([0, 1, 2, 3], [0.5, 10.0, 14.5, 13.0])
# %% [markdown]
Write `scatter(X)`. It should center the data, and return the sum of the rows' outer products.
# %%
def scatter(X):
    X = X - X.mean(axis=0)
    return X.T @ X
# %%
scatter(Z)
# %% [markdown]
Write `words(text)`, its words in lower case.
# %%
def words(text):
    return text.lower().split()
# %% [markdown]
Write `distinct(text)`, how many different words it has, whatever their case.
# %%
def distinct(text):
    return len({*text.lower().split()})
# %%
words("The cat"), distinct("The cat and the dog")
"""
ANSWER = SOLUTION.replace("text.lower().split()", "tokens(text)").replace(
    "import numpy as np", "import numpy as np\ndef tokens(text):\n    return text.lower().split()"
)


def test_other_right_answers_pass(grade):
    edits = {"np.diff(ys) / np.diff(xs)": "np.diff(ys) / (xs[1] - xs[0])", "X.T @ X": "len(X) * np.cov(X.T, ddof=0)"}
    assert {each.status for each in grade(edits)[1]} == {"passed"}


@pytest.mark.parametrize(
    ("edits", "id"),
    [
        ({"f(t + h, ": "f(t, "}, "heun"),
        ({" / np.diff(xs)": ""}, "slopes"),
        ({"    X = X - X.mean(axis=0)\n": ""}, "scatter"),
        ({".lower()": ""}, "words"),
    ],
)
def test_the_step_is_missed_once(grade, edits, id):
    assert [each.id for each in grade(edits)[1] if each.score < each.max_score] == [id]
