"""Probes keep what makes the real data what they are: covariances, sample sizes, states, gaps, runs and an index."""

import pytest

SOLUTION = """
# %%
import numpy as np
import pandas as pd
wave = np.sin(np.arange(120.0)).round(3)
# %% [markdown]
Write `volumes(covs)`, `heads(x, sizes)` and `moved(chain)`.
# %% [markdown]
`filled(series)` fills gaps forwards, by one step only. It keeps the index.
# %% [markdown]
`summary(x, how, centred)` takes the least if `how` is `"min"`, and the mean if it is `"mean"`.
# %% [markdown]
`Visits(n_states)` has `replay(steps)`, which gives their mean count so far, also if the list is empty.
# %%
def volumes(covs):
    return np.linalg.slogdet(covs)[1]

def heads(x, sizes):
    return [x[:size].mean() for size in sizes]

def moved(chain):
    return np.mean(np.diff(chain) != 0)

def filled(series):
    return series.ffill(limit=1)

def summary(x, how, centred=False):
    x = x - np.median(x) if centred else x
    return x.min() if how == "min" else x.mean()

class Visits:
    def __init__(self, n_states):
        self._counts = np.zeros(n_states)

    def replay(self, steps):
        for state, last in steps:
            if not last:
                self._counts[state] += 1
        return np.mean([0 if last else self._counts[state] for state, last in steps])

volumes(np.array([[[2.0, 1.9], [1.9, 2.1]], [[1.0, -0.8], [-0.8, 0.7]]]))
heads(wave, [10, 40])
moved(np.repeat(wave, np.arange(120) % 3 + 1))
filled(pd.Series(np.where(np.arange(120) % 50 > 47, np.nan, wave), np.arange(120) * 3))
summary(wave, "min")
Visits(6).replay([(at % 6, at % 6 == 5) for at in range(60)])
"""
ANSWER = """
# %%
import numpy as np
import pandas as pd

def volumes(covs):
    return [2 * np.log(np.linalg.cholesky(cov).diagonal()).sum() for cov in covs]

def heads(x, sizes):
    return [sum(x[:size]) / size for size in sizes]

def moved(chain):
    return sum(abs(np.diff(chain)) > 0) / (len(chain) - 1)

def filled(series):
    values = np.where(series.isna(), series.shift(), series)
    return pd.Series(values, index=series.index)

def summary(x, how, centred=False):
    middle = np.median(x) if centred else 0
    if how == "min":
        return min(x) - middle
    return sum(x) / len(x) - middle

class Visits:
    def __init__(self, n_states):
        self.counts = np.zeros(n_states)

    def replay(self, steps):
        for state, last in steps:
            self.counts[state] += not last
        return np.mean([self.counts[state] * (not last) for state, last in steps])
"""


def test_the_right_answer_passes(grade):
    assert [task.status for task in grade({})[1]] == ["passed"] * 6


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (")) > 0)", ")) >= 0)"),
        ("pd.Series(values, index=series.index)", "pd.Series(values)"),
        ("sum(x) / len(x) - middle", "sum(x) * len(x) - middle"),
        ("np.median(x) if centred", "np.mean(x) if centred"),
        ("np.mean([self.counts", "np.sum([self.counts"),
    ],
)
def test_a_mistake_that_shows_only_there_is_found(blamed_line, old, new):
    assert new in blamed_line({old: new})


def test_a_gap_is_shown_as_a_gap(grade):
    [task] = [each for each in grade({"series.shift()": "series.ffill()"})[1] if each.status == "failed"]
    [seen] = [each for each in task.findings if each.code == "gaps-differ"]
    assert "nan" in seen.expected and "nan" not in seen.got
