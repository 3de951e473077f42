"""Tells which of a model's settings is which, by what each does to its predictions.

The targets are in the millions. Whatever is only added, such as a base prediction or a least gain, then vanishes.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from grader.finders import DRIVER, ScriptRun, Setting, Trace, Tracing, likeness, together

from .data import Data
from .layouts import DEPTH, ETA, GAMMA, LAMBDA, LEAST, ROUNDS
from .models import STEPS, Model

MOST_SETTINGS = 40
HUGE = 1e20  # above any gain, yet gains still differ once it is taken off them
GUARD = 1e-5  # a smaller number inside a formula only keeps it from dividing by 0
RATE, LAM = 0.25, 4  # at which the models are judged
Values = Mapping[Setting | None, object]


def near(one: Any, other: Any) -> bool:
    return one is not None and other is not None and bool(np.allclose(one, other, rtol=1e-4, atol=0))


def cuts_of(predictions: np.ndarray | None) -> list[int]:
    """The points of the grid after which the prediction changes."""
    return (
        []
        if predictions is None
        else np.flatnonzero(~np.isclose(predictions[1:], predictions[:-1], rtol=1e-7)).tolist()
    )


@dataclass
class Dials:
    """`fixed` holds the model at one tree that is free to split. Each role is None where the model lacks it."""

    model: Model
    data: dict[str, Data]
    fixed: dict[Any, object] = field(default_factory=dict)
    runs: dict[Any, ScriptRun] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.fixed.update(self.model.quick)
        settings = (each for each in self.model.settings[:MOST_SETTINGS] if each.label or abs(each.value or 1) > GUARD)
        self.free = [each for each in settings if each not in self.model.pinned]
        self.idle: list[Setting] = []
        self.rounds = self._take(ROUNDS, self._counts_trees, 1)
        self.extra_trees = self._extra_trees()
        self.fixed.update(self.with_trees(1) if self.rounds else {})
        self.idle = [each for each in self.free if not self._matters(each)]
        self.free = [each for each in self.free if each not in self.idle]
        self.eta = self._take(ETA, self._scales, RATE)
        self.lam = self._take(LAMBDA, self._shrinks, LAM)
        for each in filter(self._samples, list(self.free)):
            self._take("", each.__eq__, 1.0)
        self.limits = list(iter(lambda: self._take(LEAST, self._blocks, 1), None))
        # One of them may be the level that the root is said to be at.
        self.fixed.update({each: each.value for each in self.limits if (each.value or 0) < 1})
        self.depth = self._take(DEPTH, self._deepens, 2)
        self.fixed.update({each: 0 for each in self.limits if self._is_the_roots_level(each)})
        self.fixed.update(self.at_depth(2) if self.depth else {})
        self.free = list(dict.fromkeys([*self.free, *self.named(GAMMA)]))  # it may be idle at one depth only
        self.gamma = self._take(GAMMA, self._prices, 0)
        self.fixed = {each: value for each, value in self.fixed.items() if each not in self.free}

    def chosen(self, values: Values) -> dict[Setting, object]:
        return {**self.fixed, **{each: value for each, value in values.items() if each}}

    def run(self, data: str | Data, values: Values, tracing: Tracing | None = None) -> ScriptRun:
        data = self.data[data] if isinstance(data, str) else data
        chosen = self.chosen(values)
        key = data, frozenset((each, str(value)) for each, value in chosen.items()), tracing
        if not tracing and not self.model.lines:
            return ScriptRun({}, None)  # it gives no predictions
        if key not in self.runs:
            self.runs[key] = self.model.work.run(self.model.script_for(data, chosen), tracing, STEPS)
        return self.runs[key]

    def predict(self, data: str | Data, values: Values) -> np.ndarray | None:
        return self.model.predictions(self.data[data] if isinstance(data, str) else data, self.run(data, values))

    def trace(self, data: str | Data, values: Values) -> Trace:
        return self.run(data, values, Tracing(values=300, patience=20_000)).trace

    def levels(self, values: Values) -> np.ndarray:
        """The two predictions on the stump's data."""
        predictions = self.predict("stump", values)
        return np.zeros(2) if predictions is None else predictions[[0, -1]]

    def spread(self, values: Values) -> float:
        low, high = self.levels(values)
        return float(high - low)

    def cuts(self, data: str, values: Values) -> list[int]:
        return cuts_of(self.predict(data, values))

    def likeliest(self, called: str, among: list[Setting]) -> Iterator[Setting]:
        """A function that fits and one that predicts may each have the setting."""
        for each in sorted(among, key=lambda each: -likeness(each.label, "", called)):
            others = [] if getattr(self.model.fit.piece, "owner", None) else [*self.free, *self.idle]
            if twins := [other for other in others if other is not each and self._are_twins(each, other)]:
                yield together([each, *twins])
            yield each

    def named(self, called: str) -> list[Setting]:
        """Of the settings whose role did not show."""
        return [
            each
            for each in [*self.idle, *self.free]
            if likeness(each.label, "", called) == 1 and each.value is not None
        ]

    def _are_twins(self, one: Setting, other: Setting) -> bool:
        ours, equal = DRIVER in (one.place.origin, other.place.origin), one.value == other.value
        if one.label == other.label != "":
            return other.is_argument and (equal or ours)
        return equal and one.place.origin == DRIVER and other in self.idle and isinstance(other.value, float)

    def _take(self, called: str, acts: Callable[[Setting], bool], value: float) -> Setting | None:
        if found := next(filter(acts, self.likeliest(called, self.free)), None):
            self.free = [each for each in self.free if not {*each.spans} <= {*found.spans}]
            self.idle = [each for each in self.idle if not {*each.spans} <= {*found.spans}]
            self.fixed = {
                **{each: v for each, v in self.fixed.items() if not {*each.spans} <= {*found.spans}},
                found: value,
            }
        return found

    def _counts_trees(self, setting: Setting) -> bool:
        if not isinstance(setting.value, int) or setting.value < 1:
            return False
        one, two = (self.run("stump", {setting: count}).steps for count in (1, 2))
        return (
            two > 1.2 * one
            and self.run("stump", {setting: 3}).steps - two > 0.6 * (two - one)
            and bool(self.spread({setting: 2}))
        )

    def _extra_trees(self) -> int:
        """How many more trees it grows than its setting says."""
        if not self.rounds:
            return 0
        none, one = (self.run("stump", {self.rounds: count}).steps for count in (0, 1))
        return -1 if not self.spread({}) else int(none < one and bool(self.spread({self.rounds: 0})))

    def with_trees(self, count: int) -> dict[Setting | None, object]:
        return {self.rounds: count - self.extra_trees}

    def _scales(self, setting: Setting) -> bool:
        return bool(half := self.spread({setting: 0.5})) and near(half, 2 * self.spread({setting: 0.25}))

    def _samples(self, setting: Setting) -> bool:
        """It is the share of the rows that a tree is given."""
        whole = self.spread({setting: 1.0}) if 0 < (setting.value or 0) < 1 else 0
        return bool(whole) and not near(whole, self.spread({}))

    def _matters(self, setting: Setting) -> bool:
        data = "stump" if self.predict("clusters", {}) is None else "clusters"
        usual = self.predict(data, {})
        others = (
            self.predict(data, {setting: value})
            for value in (HUGE, 2 if setting.value == 1 else 1, *[0] * (likeness(setting.label, "", DEPTH) == 1))
        )
        return any(other is not None and not near(other, usual) for other in others)

    def _shrinks(self, setting: Setting) -> bool:
        one, two, four = (abs(self.spread({setting: value})) for value in (1, 2, 4))
        return one > 1.005 * two > 1.01 * four > 0.2 * one

    def _blocks(self, setting: Setting) -> bool:
        """It keeps the stump from splitting when it is large, and lets it at 1."""
        blocked = self.predict("stump", {setting: 1000}) if setting.value is not None else None
        return blocked is not None and not cuts_of(blocked) and bool(self.spread({setting: 1}))

    def weighs_hessians(self, limit: Setting) -> bool:
        """It is a least sum of hessians, and not a least number of rows."""
        stump = self.data["stump"]
        light = Data(stump.x, stump.y, stump.grid, np.full(len(stump.y), 0.1))
        return not cuts_of(self.predict(light, {limit: 2})) and bool(self.cuts("stump", {limit: 2}))

    def _deepens(self, setting: Setting) -> bool:
        counts = [len(self.cuts("clusters", {setting: depth})) for depth in range(5)]
        from_the_root = counts[0] in (0, 1) and counts[0] < counts[1]  # a wrong gain may stop it there
        grows = counts[1:] == sorted(counts[1:]) and counts[1] < counts[3] and counts[4] > 2
        return from_the_root and isinstance(setting.value, int) or grows

    def _is_the_roots_level(self, limit: Setting) -> bool:
        """The grader's own call passed it, and only at 0 does a depth of 1 let the root split."""
        if not self.depth or limit.place.origin != DRIVER:
            return False
        return not self.cuts("clusters", {self.depth: 1}) and bool(self.cuts("clusters", {self.depth: 1, limit: 0}))

    def _prices(self, setting: Setting) -> bool:
        usual, dear = self.cuts("clusters", {setting: 0}), self.predict("clusters", {setting: HUGE})
        return (
            dear is not None
            and np.abs(dear).max() < np.sqrt(HUGE)  # or else the setting is added to the predictions
            and len(cuts_of(dear)) < len(usual)
            and self.cuts("clusters", {setting: 1000}) == usual
            and near(self.spread({setting: 1000}), self.spread({setting: 0}))
        )

    @cached_property
    def extra_levels(self) -> int:
        """How many more levels the tree has than its depth says."""
        counts = {offset: len(self.cuts("clusters", {self.depth: 1 - offset})) for offset in (0, -1, 1, -2)}
        return next((offset for offset, count in counts.items() if count == 1), 0) if self.depth else 0

    def at_depth(self, depth: int) -> dict[Setting | None, object]:
        return {self.depth: depth - self.extra_levels}
