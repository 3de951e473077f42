"""What a student tries out below an answer does not change its mark, unless later answers rest on it."""

import pytest

from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from tests.answers import TREES, edited, line_of, lost, save, solution
from tests.notebooks import write_notebook

HOMEWORK = """
# %%
STOP = {"the", "a"}
TEXT = "the cat is on a mat in the hall"
WORDS = TEXT.split()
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
# %%
assert count == len(WORDS) - 3
"""
TEST, COUNT, LAST = "assert content(", "count = len(content(TEXT))", "len(WORDS) - 3"
CHANGES = ["STOP.update(['is', 'on'])", "def content(text): return text.split()"]


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiments")
    with Grader(load_exercise(write_notebook(folder / "hw.ipynb", HOMEWORK))) as grader:
        yield lambda edits: grader.grade(write_notebook(folder / "answer.ipynb", HOMEWORK, edits))


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_at_the_end_costs_nothing_and_is_noted(grade, change):
    result = grade({LAST: f"{LAST}\n# %%\n{change}"})
    assert (result.score, [(each.code, line_of(each)) for each in result.findings]) == (4, [("changed-later", change)])


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("below", [TEST, COUNT])
def test_one_that_is_tested_or_used_costs_once(grade, change, below):
    assert len(lost(grade({below: f"{change}\n# %%\n{below}"}))) == 1


def test_a_test_finds_the_data_as_they_were_before_a_change_in_place(grade):
    assert grade({LAST: f"{LAST}\n# %%\nWORDS.append('now')"}).score == 4


def test_a_setting_that_a_bundled_function_reads_may_be_set_anew_at_the_end(grader_for, tmp_path):
    edits = {"    total = sum(": "    total = EXTRA + sum("}
    result = grader_for(TREES).grade(save(tmp_path, edited(solution(TREES), edits, "EXTRA = 0", "EXTRA = 5")))
    assert (lost(result), [each.code for each in result.findings]) == ({}, ["changed-later"])
