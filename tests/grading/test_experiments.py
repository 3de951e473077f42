"""What a student tries out below an answer does not change its mark, unless later answers rest on it."""

import pytest

from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from tests.answers import line_of, lost
from tests.notebooks import write_notebook

HOMEWORK = """
# %%
STOP = {"the", "a"}
TEXT = "the cat is on a mat in the hall"
# %% [markdown]
## Content (2 points)
Write `content(text)`: its words that are not in `STOP`, in order.
# %%
def content(text):
    ### BEGIN SOLUTION
    return [word for word in text.split() if word not in STOP]
    ### END SOLUTION
# %%
assert content("a dog is on the bed") == ["dog", "is", "on", "bed"]
# %% [markdown]
## Count (2 points)
Store the number of content words of `TEXT` in `count`.
# %%
### BEGIN SOLUTION
count = len(content(TEXT))
### END SOLUTION
"""
TEST, COUNT = "assert content(", "count = len(content(TEXT))"
CHANGES = ["STOP.update(['is', 'on'])", "def content(text): return text.split()"]


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiments")
    with Grader(load_exercise(write_notebook(folder / "hw.ipynb", HOMEWORK))) as grader:
        yield lambda edits: grader.grade(write_notebook(folder / "answer.ipynb", HOMEWORK, edits))


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_at_the_end_costs_nothing_and_is_noted(grade, change):
    result = grade({COUNT: f"{COUNT}\n# %%\n{change}"})
    assert (result.score, [(each.code, line_of(each)) for each in result.findings]) == (4, [("changed-later", change)])


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("below", [TEST, COUNT])
def test_one_that_is_tested_or_used_costs_once(grade, change, below):
    assert len(lost(grade({below: f"{change}\n# %%\n{below}"}))) == 1
