"""A function that draws with no seed is judged by what its results are like."""

import pytest

SOLUTION = """
# %%
import numpy as np
a, b = np.array([42.0, 15, 66, 38, 51, 9, 73, 29, 47, 58]), np.array([31.0, 12, 45, 22, 58, 5, 39, 27])
# %% [markdown]
Write `bootstrap(sample, reps)`, the means of `reps` resamples.
# %%
def bootstrap(sample, reps):
    means = []
    for _ in range(reps):
        drawn = np.random.choice(sample, len(sample), replace=True)
        means.append(np.mean(drawn))
    return means
# %%
assert len(bootstrap(a, 500)) == 500
# %% [markdown]
Write `p_value(a, b, reps)`, by a two-sided permutation test of the means.
# %%
def p_value(a, b, reps):
    count = 0
    for _ in range(reps):
        mixed = np.random.permutation(np.r_[a, b])
        gap = mixed[: len(a)].mean() - mixed[len(a) :].mean()
        count += abs(gap) >= abs(a.mean() - b.mean())
    return count / reps
# %%
p_value(a, b, 1000)
"""
ANSWER = SOLUTION
DRAW = "np.random.choice(sample, len(sample), replace=True)"


@pytest.mark.parametrize(
    ("edits", "statuses"),
    [
        ({}, ["passed", "passed"]),
        ({DRAW: "np.random.default_rng().choice(sample, len(sample))"}, ["passed", "passed"]),
        ({"    means = []": "    np.random.seed(1)\n    means = []"}, ["passed", "passed"]),
        ({"count / reps": "(count + 1) / (reps + 1)"}, ["passed", "ungraded"]),
        ({"np.r_[a, b]": "np.r_[b, a]"}, ["passed", "ungraded"]),
    ],
)
def test_other_draws_never_cost_points(grade, edits, statuses):
    assert [each.status for each in grade(edits)[1]] == statuses


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("replace=True", "replace=False", "drawn = "),
        ("np.mean(drawn)", "np.median(drawn)", "means.append("),
        ("abs(gap)", "gap", "count += "),
    ],
)
def test_a_mistake_gets_its_line(blamed_line, old, new, line):
    assert blamed_line({old: new}).startswith(line)


def test_no_result_is_no_other_draw(grade):
    mark = grade({"return count / reps": "print(count / reps)"})[1][1]
    assert (mark.status, "returns-nothing" in [each.code for each in mark.findings]) == ("failed", True)


def test_the_call_that_is_shown_can_be_repeated(grade):
    findings = grade({"replace=True": "replace=False"})[1][0].findings
    assert [each.call.partition("(")[0] for each in findings if each.call] == ["np.random.seed"]
