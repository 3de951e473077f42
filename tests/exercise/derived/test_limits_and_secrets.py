"""A limit that the question gives is probed, a hidden test's input is not, and no fit has too few rows."""

import json

import pytest

from grader.exercise.loading import load_exercise
from tests.notebooks import write_notebook

SOLUTION = """
# %%
import numpy as np
y = np.sin(np.arange(90.0) ** 2).round(3) * 4 + 9
# %% [markdown]
## Fee
`fee(age)` is 5 under 18, and 9 otherwise.
# %%
def fee(age):
    ### BEGIN SOLUTION
    return 5 if age < 18 else 9
    ### END SOLUTION
# %%
assert fee(10) < fee(40)
### BEGIN HIDDEN TESTS
assert fee(7351) == 9
### END HIDDEN TESTS
# %% [markdown]
## Words
`words(text)` gives them in lower case.
# %%
def words(text):
    ### BEGIN SOLUTION
    return text.lower().split()
    ### END SOLUTION
# %%
assert words("A b") == ["a", "b"]
### BEGIN HIDDEN TESTS
assert words("Quokka marmalade") == ["quokka", "marmalade"]
### END HIDDEN TESTS
# %% [markdown]
## Trend
`trend(y, used, degree)` fits a polynomial to the first values.
# %%
def trend(y, used, degree):
    ### BEGIN SOLUTION
    return np.linalg.lstsq(np.vander(np.arange(used) / used, degree + 1), y[:used], rcond=None)[0]
    ### END SOLUTION
# %%
trend(y, 60, 3)
# %% [markdown]
## Changes
`changes(y, lag)` is each value less the one that many before it.
# %%
def changes(y, lag):
    ### BEGIN SOLUTION
    return y[lag:] - y[:-lag]
    ### END SOLUTION
# %% [markdown]
## Walk
`Walk(start)` has `ahead(n)`, the next n values, each half the last.
# %%
class Walk:
    def __init__(self, start):
        self._last = start

    def ahead(self, n):
        ### BEGIN SOLUTION
        return self._last * 0.5 ** np.arange(1, n + 1)
        ### END SOLUTION
# %%
Walk(7.5).ahead(4)
"""
ANSWER = """
# %%
import numpy as np

def fee(age):
    return 9 if age >= 18 else 5

def words(text):
    return [word.lower() for word in text.split()]

def trend(y, used, degree):
    X = np.vander(np.arange(used) / used, degree + 1)
    return np.linalg.solve(X.T @ X, X.T @ y[:used])

def changes(y, lag):
    return [y[at] - y[at - lag] for at in range(lag, len(y))]

class Walk:
    def __init__(self, start):
        self.path = [start]

    def ahead(self, n):
        path = list(self.path)
        for _ in range(n):
            path.append(path[-1] / 2)
        return path[-n:]
"""


def test_the_right_answer_passes(grade):
    assert [task.status for task in grade({})[1]] == ["passed"] * 5


@pytest.mark.parametrize(
    ("old", "new"), [("age >= 18", "age > 18"), ("y[at - lag]", "y[at - 1]"), ("list(self.path)", "self.path")]
)
def test_a_mistake_that_no_call_of_the_notebook_shows_is_found(blamed_line, old, new):
    assert new in blamed_line({old: new})


def test_no_probe_of_a_kit_holds_what_only_a_hidden_test_passes(tmp_path):
    parts = [each.part for each in load_exercise(write_notebook(tmp_path / "hw.ipynb", SOLUTION)).placed[:2]]
    shown = json.dumps([[part.probes, part.spare_probes, part.doubtful_probes] for part in parts])
    hidden = json.dumps([part.hidden_probes for part in parts])
    assert [(secret in shown, secret in hidden) for secret in ("7351", "Quokka")] == [(False, True)] * 2
