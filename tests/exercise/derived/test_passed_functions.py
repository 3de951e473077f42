"""A function that the solution passes may read a data file, and a result may be an infinity that is asked for."""

import pytest

from grader.core.settings import Settings
from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from tests.notebooks import write_notebook

SOLUTION = """
# %%
import numpy as np
heights = np.loadtxt("heights.csv")
# %% [markdown]
Write `slope(f, at)`, the central difference with a step of 0.5.
# %%
def slope(f, at):
    return f(at + 0.5) - f(at - 0.5)

slope(lambda centre: np.sum((heights - centre) ** 2), 1.2)
# %% [markdown]
Write `first_below(values, level)`. If there is none, return `np.inf`.
# %%
def first_below(values, level):
    below = values[values < level]
    return below[0] if len(below) else np.inf

first_below(heights, 1.52)
"""
HEIGHTS = "\n".join(str(1.5 + (7 * at % 20) / 50) for at in range(1, 21))


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    (folder / "heights.csv").write_text(HEIGHTS)
    with Grader(load_exercise(write_notebook(folder / "hw.ipynb", SOLUTION)), Settings()) as grader:
        yield lambda edits: [t.status for t in grader.grade(write_notebook(folder / "a.ipynb", SOLUTION, edits)).tasks]


def test_the_passed_function_finds_its_file(statuses):
    assert statuses({}) == ["passed", "passed"]
    assert statuses({"f(at - 0.5)": "f(at)"}) == ["failed", "passed"]


def test_the_infinity_is_probed(statuses):
    assert statuses({"else np.inf": "else values[0]"}) == ["passed", "failed"]
