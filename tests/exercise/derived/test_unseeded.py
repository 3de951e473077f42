"""A function that draws with no seed is judged by what its results are like."""

import pytest

SOLUTION = """
# %%
import numpy as np
a, b = np.array([42.0, 15, 66, 38, 51, 9, 73, 29, 47, 58]), np.array([31.0, 12, 45, 22, 58, 5, 39, 27])
# %% [markdown]
## Task
Write `bootstrap(sample, reps)`, the means of `reps` resamples.
# %%
def bootstrap(sample, reps):
    ### BEGIN SOLUTION
    means = []
    for _ in range(reps):
        drawn = np.random.choice(sample, len(sample), replace=True)
        means.append(np.mean(drawn))
    return means
    ### END SOLUTION
# %%
assert len(bootstrap(a, 500)) == 500
# %% [markdown]
## Task
Write `p_value(a, b, reps)`, by a two-sided permutation test of the means.
# %%
def p_value(a, b, reps):
    ### BEGIN SOLUTION
    count = 0
    for _ in range(reps):
        mixed = np.random.permutation(np.r_[a, b])
        gap = mixed[: len(a)].mean() - mixed[len(a) :].mean()
        count += abs(gap) >= abs(a.mean() - b.mean())
    return count / reps
    ### END SOLUTION
# %%
p_value(a, b, 1000)
# %% [markdown]
## Task
Write `estimate_pi(n)`, from `n` random points.
# %%
def estimate_pi(n):
    ### BEGIN SOLUTION
    points = np.random.rand(n, 2)
    return 4 * np.mean((points**2).sum(axis=1) < 1)
    ### END SOLUTION
# %%
assert estimate_pi(1000) > 0
# %% [markdown]
## Task
Write `start(n)`, which gives `n` shuffled places and a bias of `n` zeros.
# %%
def start(n):
    ### BEGIN SOLUTION
    return np.random.permutation(n), np.zeros(n)
    ### END SOLUTION
# %%
assert len(start(5)) == len(start(7)) == 2
# %% [markdown]
## Task
Complete `score(x)`: the sum of the squares of `x` times its weights.
# %%
def score(x):
    weights, _ = start(len(x))
    ### BEGIN SOLUTION
    return np.sum(weights * x**2)
    ### END SOLUTION
# %%
assert score(a) > 0
"""
ANSWER = SOLUTION
OTHER_WAYS = {
    "np.random.rand(n, 2)": "np.random.default_rng().uniform(-1, 1, (n, 2))",
    "np.random.permutation(n)": "np.random.rand(n).argsort()",
}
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
    assert [each.status for each in grade(edits)[1]] == [*statuses, "passed", "passed", "passed"]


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


@pytest.mark.parametrize(
    ("edits", "failed"),
    [
        (OTHER_WAYS, []),
        ({**OTHER_WAYS, "return 4 * ": "return "}, ["estimate_pi"]),
        ({**OTHER_WAYS, "np.zeros(n)": "np.ones(n)"}, ["start"]),
        ({**OTHER_WAYS, "np.zeros(n)": "np.zeros(n + 1)"}, ["start"]),
        ({"np.random.permutation(n)": "np.arange(n)"}, ["start"]),
        ({**OTHER_WAYS, "weights * x**2": "weights * x**2.01"}, ["score"]),
    ],
)
def test_what_is_wrong_under_any_draws_fails(grade, edits, failed):
    assert [each.id for each in grade(edits)[1] if each.score != each.max_score] == failed


def test_no_result_is_no_other_draw(grade):
    mark = grade({"return count / reps": "print(count / reps)"})[1][1]
    assert (mark.status, "returns-nothing" in [each.code for each in mark.findings]) == ("failed", True)


def test_the_call_that_is_shown_can_be_repeated(grade):
    findings = grade({"replace=True": "replace=False"})[1][0].findings
    assert [each.call.partition("(")[0] for each in findings if each.call] == ["np.random.seed"]
