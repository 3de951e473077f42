"""Mistakes that leave something out, and that show only on input which the solution's first calls lack."""

import pytest

from tests.notebooks import line_at

SOLUTION = """
# %%
import numpy as np
rng = np.random.default_rng(3)
spots = rng.uniform(0, 100, (24, 2)).round(1)
# %% [markdown]
Write `thin(spots, reach)`: in order, keep each row that is more than `reach` from all that were kept.
Give their numbers.
# %%
def thin(spots, reach):
    kept = []
    for at, spot in enumerate(spots):
        if all(np.abs(spot - spots[other]).max() > reach for other in kept):
            kept.append(at)
    return kept

thin(spots, 3.5)
# %% [markdown]
Write `ramp(step, steps)`, which rises evenly from 0 to 1 in that many steps, and then stays there.
# %%
def ramp(step, steps):
    return min(step / steps, 1.0)

[ramp(step, 55) for step in range(60)]
# %% [markdown]
Write `rates(hits, tries)`. An item that was never tried gets infinity.
# %%
def rates(hits, tries):
    found, tried = np.full(len(hits), np.inf), tries > 0
    found[tried] = hits[tried] / tries[tried] ** 0.5
    return found

rates(np.array([1.5, 0.0, 2.5, 0.7]), np.array([3, 0, 4, 2]))
# %% [markdown]
Write the class `Best`.
Its method `offer(loss, weights)` keeps a copy of the `weights` with the least loss in `weights_`.
# %%
class Best:
    def __init__(self):
        self.least, self.weights_ = np.inf, None

    def offer(self, loss, weights):
        if loss < self.least:
            self.least, self.weights_ = loss, weights.copy()

best = Best()
for loss in 0.9, 0.4, 0.6:
    best.offer(loss, rng.normal(size=3))
# %% [markdown]
## Rounds
Store in `firsts` the first weight that a new `Best` keeps of one offer of each loss, with that loss as its weights.
# %%
firsts = []
for loss in 0.2, 0.7, 0.5:
    one = Best()
    one.offer(loss, np.array([loss]))
    firsts.append(one.weights_[0])
"""
ANSWER = """
# %%
import numpy as np

def thin(spots, reach):
    near = np.abs(spots[:, None] - spots).max(axis=2) <= reach
    alive = np.ones(len(spots), bool)
    for at in range(len(spots)):
        if alive[at]: alive[at + 1 :] &= ~near[at, at + 1 :]
    return np.flatnonzero(alive).tolist()

def ramp(step, steps):
    share = step / steps
    return 1.0 if step > steps else share

def rates(hits, tries):
    scaled = hits / np.sqrt(np.maximum(tries, 1))
    return np.where(tries == 0, np.inf, scaled)

class Best:
    least = np.inf

    def offer(self, loss, weights):
        if loss < self.least:
            self.least = loss
            self.weights_ = np.array(weights)
# %%
firsts = []
for loss in 0.2, 0.7, 0.5:
    keeper = Best()
    keeper.offer(loss, np.array([loss]))
    firsts.append(keeper.weights_[0])
"""
ONE_KEEPER = (
    "for loss in 0.2, 0.7, 0.5:\n    keeper = Best()\n",
    "keeper = Best()\nfor loss in 0.2, 0.7, 0.5:\n",
)


@pytest.mark.parametrize("edits", [{}, {"axis=2) <= reach": "axis=2) / reach <= 1"}, {"<= reach": "+ 1e-12 <= reach"}])
def test_right_answers_pass_however_they_round(grade, edits):
    assert [task.status for task in grade(edits)[1]] == ["passed"] * 5


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("<= reach", "< reach", "slip-comparison", "near = "),
        ("if alive[at]: ", "", "slip-unguarded", "alive[at + 1 :]"),
        ("1.0 if step > steps else share", "share", None, ("share = ", "return share")),
        ("np.where(tries == 0, np.inf, scaled)", "scaled", "slip-special-case", "return scaled"),
        ("np.array(weights)", "weights", "slip-copy", "self.weights_ = "),
        (*ONE_KEEPER, "slip-carried-over", "keeper = Best()"),
    ],
)
def test_it_costs_one_task_and_gets_its_line(grade, old, new, code, line):
    path, tasks = grade({old: new})
    [failed] = [task for task in tasks if task.score < task.max_score]
    assert line_at(path, failed.findings[0]).startswith(line) and code in (None, failed.findings[0].code)


@pytest.mark.parametrize(
    ("old", "new", "code"), [("def offer(", "def ofer(", "misspelt-word"), ("offer(self, ", "offer(", "self-missing")]
)
def test_a_slip_in_a_methods_heading_costs_half_of_the_class(grade, old, new, code):
    path, tasks = grade({old: new})
    [failed] = [task for task in tasks if task.score < task.max_score]
    assert (failed.findings[0].code, failed.score) == (code, failed.max_score / 2)
    assert new in line_at(path, failed.findings[0])
