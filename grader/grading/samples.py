"""Compares what an answer gives over many seeds with what the solution does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, numbers, same

# Two samples of 200 from one distribution lie further apart about once in a hundred million times.
KOLMOGOROV_SMIRNOV = 0.31
BIAS = 0.02  # of a result, or of 1 for a share: as much as (k + 1) / (n + 1) differs from k / n on a probe
DEVIATIONS = 2  # by which the means of two estimates of one number never differ
USUALLY = 0.8  # a part that has one value more often than this may have no other by chance

Part = tuple[np.ndarray, ...]  # one array of a result, for each seed


def _arrays(result: Any) -> Iterator[np.ndarray]:
    """A short list is taken apart, since it may be a pair such as an estimate and its error."""
    if isinstance(result, dict):
        yield from (array for each in result.values() for array in _arrays(each))
        return
    try:
        values = numbers(result)
    except Mismatch:
        values = None
    if isinstance(result, list) and (values is None or len(result) <= 2):
        yield from (array for each in result for array in _arrays(each))
    elif values is not None and values.size:
        yield values


def _commonest_share(part: Part) -> float:
    return Counter(each.tobytes() for each in part).most_common(1)[0][1] / len(part)


@dataclass
class Statistic:
    """One summary of one part of the result, such as its mean, for each seed in rising order."""

    own: np.ndarray
    right: np.ndarray
    slack: float
    is_all: bool  # the part is a single number

    @property
    def lies_apart(self) -> bool:
        """By the two-sample test."""
        for lower, upper in (self.own, self.right), (self.right, self.own):
            ahead = np.arange(1, len(lower) + 1) - np.searchsorted(upper, lower + self.slack)
            if ahead.max() > KOLMOGOROV_SMIRNOV * len(lower):
                return True
        return False


@dataclass
class Samples:
    own: list[Any]
    right: list[Any]
    roughly: bool  # a slight bias is no difference

    @cached_property
    def _parts(self) -> list[list[list[np.ndarray]]]:
        return [[[*_arrays(each)] for each in side] for side in (self.own, self.right)]

    @cached_property
    def _pairs(self) -> list[tuple[Part, Part]]:
        """Each part of the answer with the solution's. None if they cannot be told to go together."""
        if len({len(each) for side in self._parts for each in side}) > 1:
            return []
        return [*zip(*(zip(*side, strict=True) for side in self._parts), strict=True)]

    @cached_property
    def _statistics(self) -> list[Statistic]:
        """In ways that the order of a part's entries does not change."""
        statistics = []
        for own, right in self._pairs:
            for summary in np.mean, np.std, np.min, np.max:
                one, other = (np.sort([*map(summary, each)]) for each in (own, right))
                largest = float(np.abs(other).max())
                is_a_share = 0 <= other[0] <= other[-1] <= 1 and 2 * len({*other}) < len(other)
                bias = self.roughly * BIAS * (1 if is_a_share else largest)
                is_all = summary is np.mean and all(each.size == 1 for each in right)
                statistics.append(Statistic(one, other, 1e-7 + 1e-5 * largest + bias, is_all))
        return statistics

    @property
    def lie_apart(self) -> bool:
        return any(each.lies_apart for each in self._statistics)

    @property
    def miss_the_estimate(self) -> bool:
        """A single number is, on average, far from the solution's."""
        return any(
            abs(each.own.mean() - each.right.mean()) > DEVIATIONS * max(each.own.std(), each.right.std()) + each.slack
            for each in self._statistics
            if each.is_all
        )

    @property
    def break_what_never_varies(self) -> bool:
        """The number of its values, or a whole part that no seed changes."""
        own, right = ({sum(part.size for part in each) for each in side} for side in self._parts)
        if len(right) == 1 and own.isdisjoint({0, *right}):
            return True
        fixed = ((part, right[0].ravel()) for part, right in self._pairs if _commonest_share(right) == 1)
        return any(not any(same(each.ravel(), value) for each in part) for part, value in fixed)

    @property
    def never_vary(self) -> bool:
        return self.vary_in_less and all(_commonest_share(own) == 1 for own, _ in self._pairs)

    @property
    def vary_in_less(self) -> bool:
        """Some part is the same for every seed, and the solution's is not."""
        return any(_commonest_share(own) == 1 and _commonest_share(right) < USUALLY for own, right in self._pairs)
