"""Mistakes that show only on input unlike the solution's own."""

import pytest

from grader.core.settings import Settings
from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from tests.notebooks import line_at, write_notebook

SOLUTION = """
# %% [markdown]
## Peak
Write `peak(rewards)`: the highest reward.
# %%
import numpy as np

def peak(rewards):
    ### BEGIN SOLUTION
    return float(np.max(rewards))
    ### END SOLUTION

peak(np.random.default_rng(0).normal(size=40))
# %% [markdown]
## Line
Write the class `Line`. It starts at `w` = `b` = 0. `penalty()` is the square of `w`, and `move(dw, db)` adds to them.
# %%
class Line:
    ### BEGIN SOLUTION
    def __init__(self):
        self.w = self.b = 0.0

    def penalty(self):
        return self.w**2

    def move(self, dw, db):
        self.w, self.b = self.w + dw, self.b + db
    ### END SOLUTION
# %%
line = Line()
print(line.penalty())
line.move(0.7, 1.3)
# %% [markdown]
## Twice
Write `twice(f, x)`, which applies `f` two times.
# %%
def twice(f, x):
    ### BEGIN SOLUTION
    return f(f(x))
    ### END SOLUTION

def third(x):
    return x / 3

def scaled(by):
    return lambda x: by * x

twice(scaled(2.5), 1.5), twice(third, 4.5)
"""
ANSWER = """
# %%
def peak(rewards):
    best = rewards[0]
    for reward in rewards:
        best = max(best, reward)
    return best

class Line:
    w = b = 0

    def penalty(self):
        return self.w * self.w

    def move(self, dw, db):
        self.w += dw
        self.b += db

def twice(f, x):
    once = f(x)
    return f(once)

def third(x):
    return x / 3
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unlike")
    with Grader(load_exercise(write_notebook(folder / "hw.ipynb", SOLUTION)), Settings()) as grader:
        yield lambda edits: (path := write_notebook(folder / "a.ipynb", ANSWER, edits), grader.grade(path).tasks)


def test_the_right_answer_passes(grade):
    assert [task.status for task in grade({})[1]] == ["passed"] * 3


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("best = rewards[0]", "best = 0", "best = 0"),
        ("self.w * self.w", "self.w * self.w + self.b**2", "return self.w * self.w + self.b**2"),
        ("return f(once)", "return f(x)", "return f(x)"),
    ],
)
def test_a_mistake_costs_its_task_and_gets_its_line(grade, old, new, line):
    path, tasks = grade({old: new})
    [failed] = [task for task in tasks if task.status != "passed"]
    assert line_at(path, failed.findings[0]) == line
