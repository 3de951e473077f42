"""Fresh input keeps the markers of a sentence, and all the rows of a user."""

import numpy as np
import pandas as pd
import pytest

from grader.exercise.derived.fresh import Freshener
from grader.exercise.derived.habits import Habits

WORDS = ["the", "cat", "sat", "on", "a", "mat", "by", "the", "old", "door"]


def drawn(value, seed):
    return Freshener([{"given": value}], Habits(), np.random.default_rng(seed), 8)(value)


@pytest.mark.parametrize(("first", "last"), [("<s>", "</s>"), ("START", "END")])
def test_markers_stay_at_the_ends(first, last):
    sentences = [[first, *WORDS[at % 4 : 4 + at % 7], last] for at in range(20)]
    fresh = [sentence for seed in range(5) for sentence in drawn(sentences, seed)]
    assert any(each not in sentences for each in fresh)
    assert all((each[0], each[-1]) == (first, last) and not {first, last} & {*each[1:-1]} for each in fresh)


def test_a_user_keeps_all_their_rows():
    log = pd.DataFrame(
        [(f"u{user:02}", visit) for user in range(40) for visit in range(2 + user % 3)], columns=["u", "n"]
    )
    for seed in range(5):
        sizes = drawn(log, seed).groupby("u").size()
        assert 1 < len(sizes) < 20 and sizes.equals(log.groupby("u").size()[sizes.index])
