"""Tables, objects and gaps, where no author has written a view."""

import numpy as np
import pandas as pd
import pytest

from grader.exercise.alignment import agree
from grader.exercise.task import Task
from grader.observer.values import Estimator, Opaque

MEANS = pd.Series([1.0, 2.0], ["a", "b"])
RANKED = pd.Series([2.0, 1.0], ["b", "a"])
TABLE = pd.DataFrame({"name": ["a", None], "size": [1.0, np.nan]})
AXES = np.array([[0.6, 0.8], [-0.8, 0.6], [0.1, 0.2]])


@pytest.mark.parametrize(
    ("got", "want", "agrees"),
    [
        (RANKED, MEANS, True),
        ({"b": 2, "a": 1}, MEANS, True),
        (MEANS, RANKED, False),
        (pd.Series([1.0, 2.0], ["x", "y"]), MEANS, False),
        (TABLE[["size", "name"]], TABLE, True),
        (TABLE.fillna({"size": 0}), TABLE, False),
        ([np.nan, 1.0], np.array([np.nan, 1.0]), True),
        ([0.0, 1.0], np.array([np.nan, 1.0]), False),
        (np.array(["a", "b"], object), ["a", "b"], True),
        ([0.5, 63245986], [1, 63245986], False),
        (3628800.0000001, 3628800, True),
        (3628801, 3628800, False),
        (Estimator("Own", {}, {"w": [1], "mine": 0}), Estimator("Model", {}, {"w": [1], "cache": 5}), True),
        (Estimator("Model", {}, {"w": [2]}), Estimator("Model", {}, {"w": [1]}), False),
        (Estimator("Lasso", {"tol": 1}, {"coef_": 1}), Estimator("Ridge", {"tol": 1}, {"coef_": 1}), False),
        (Estimator("Ridge", {"tol": 2}, {"coef_": 1}), Estimator("Ridge", {"tol": 1}, {"coef_": 1}), True),
        (AXES * [1, -1], AXES, False),
        (Opaque("DataFrame", "items"), TABLE, False),
        (Opaque("Series", "items"), {"a": 1.0}, False),
    ],
)
def test_what_agrees(got, want, agrees):
    assert agree(got, want, Task("t", "variables", [], 1, attributes=["w"])) == agrees


def test_whole_eigenvectors_may_be_turned():
    task = Task("t", "variables", [], 1, free_signs=True)
    assert agree(AXES * [1, -1], AXES, task) and agree((AXES * [1, -1]).T, AXES.T, task)
    assert not agree(np.abs(AXES), AXES, task)
