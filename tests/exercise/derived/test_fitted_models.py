"""A homework whose answers are handed a model that is fitted already."""

from tests.notebooks import line_at

SOLUTION = """
# %%
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
rng = np.random.default_rng(0)
X = rng.normal(size=(90, 2))
y = X @ [2, -1] + rng.normal(size=90)
model = make_pipeline(StandardScaler(), Ridge(alpha=2)).fit(X, y)
# %% [markdown]
Write `radius(model, X, y, share)`, which returns the
k-th smallest absolute residual (k is `share` times the rows, rounded up; from 1), or `np.inf` if there are too few.
# %%
def radius(model, X, y, share):
    k = int(np.ceil(share * len(y)))
    if k > len(y):
        return np.inf
    return np.sort(np.abs(y - model.predict(X)))[k - 1]

radius(model, X[:41], y[:41], 0.83)
# %% [markdown]
Write `words(text)`, the runs of letters in it.
# %%
def words(text):
    return "".join(each if each.isalpha() else " " for each in text).split()

words("one, two and then three")
"""
ANSWER = """
# %%
import math
def radius(model, X, y, share):
    misses = sorted(abs(model.predict(X) - y))
    k = math.ceil(share * len(misses))
    return misses[k - 1] if k <= len(misses) else math.inf
# %%
def words(text):
    found, word = [], ""
    for each in text + " ":
        if each.isalpha():
            word += each
        else:
            if word:
                found.append(word)
            word = ""
    return found
"""


def test_a_right_answer_passes(grade):
    assert {task.status for task in grade({})[1]} == {"passed"}


def test_a_wrong_use_of_the_model_is_found(blamed_line):
    assert blamed_line({"sorted(abs(model.predict(X) - y))": "sorted(model.predict(X) - y)"}).startswith("misses =")


def test_the_case_that_gives_infinity_is_probed(blamed_line):
    assert blamed_line({"if k <= len(misses) else math.inf": "if k <= len(misses) else misses[-1]"}).startswith(
        "return"
    )


def test_a_last_group_that_is_left_over_is_named(grade):
    path, (_, task) = grade({'text + " "': "text"})
    assert (task.findings[0].code, line_at(path, task.findings[0])) == ("slip-unflushed", "return found")
