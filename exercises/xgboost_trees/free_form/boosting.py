"""Judges how a model adds its trees up. It is held to its own first tree, so a wrong tree costs nothing here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.finders import Place, Setting
from grader.reading import Mismatch

from .data import Data
from .dials import RATE, near
from .formulas import Mistakes, first_place, sites_with
from .trees import Tree

OWN_TASKS = ("boost", "predict")
BASE = 0.5
LEVEL = 777e3  # of targets that are all alike


@dataclass(eq=False)
class Boosting:
    tree: Tree
    is_for_another_loss: bool = False  # so only its trees are judged, on the lesson's

    def mistakes(self, task: str) -> Mistakes | None:
        """Of any task. None if the model shows nothing of it."""
        tree, dials = self.tree, self.tree.dials
        if not dials.model.lines:
            return getattr(tree.formulas, task, None)
        if task not in OWN_TASKS:
            return getattr(tree, task)
        if not dials.rounds or self.is_for_another_loss or task == "predict" and not dials.model.asker:
            return None
        found = [*self._of_the_sum, *self._of_the_base]
        found += [] if found or not dials.eta else [("boost", code) for code in self._of_the_update]
        found += [("boost", "one-tree-short" if dials.extra_trees < 0 else "one-tree-too-many")] * abs(
            dials.extra_trees
        )
        found += [("boost", "loss-doubled")] * (tree.loss_is_doubled and not tree.formulas.doubling_is_written_in)
        return [
            Mismatch(code, credit=0.8 if code == "loss-doubled" else 0.4, place=self._place(task, code))
            for owner, code in found
            if owner == task
        ]

    def place_of(self, task: str) -> Place | None:
        """A line that does the task's own work."""
        if task not in OWN_TASKS:
            return self.tree.place_of(task)
        return None if self.mistakes(task) is None else self._place(task, "")

    @cached_property
    def _of_the_sum(self) -> list[tuple[str, str]]:
        """On the stump's data, each tree closes the same share of what is left."""
        dials = self.tree.dials
        targets = np.sort(dials.data["stump"].y)[[0, -1]]
        share, three = dials.levels({}) / targets, dials.levels(dials.with_trees(3)) / targets
        if (share < 0).all():
            return [] if self.tree.leaf_value or self.tree.predict_tree else [("boost", "moves-away")]
        if any(each.code == "leaf-squared" for each in self.tree.leaf_value):
            return []
        left = 1 - share
        if not dials.eta:
            hidden = (each for each in dials.idle if 0 < (each.value or 0) < 1)
            in_the_fit = any(
                not near(dials.levels({**dials.with_trees(3), each: RATE / 2}) / targets, three) for each in hidden
            )
            apart = dials.model.asker and not in_the_fit
            return [("predict" if in_the_fit else "boost", "eta-missing"), *[("predict", "eta-missing")] * bool(apart)]
        sums = {
            None: 1 - left**3,
            ("boost", "stale-residuals"): 3 * share,
            ("boost", "eta-missing"): RATE * (1 - (1 - share / RATE) ** 3),
            ("boost", "corrections-not-accumulated"): share * (2 + left - share * left),
            ("boost", "corrections-subtracted"): (1 + share) ** 3 - 1,
            ("predict", "trees-averaged"): (1 - left**3) / 3,
            ("predict", "corrections-not-accumulated"): share * left**2,
        }
        found = next((mistake for mistake, want in sums.items() if near(three, want)), ("boost", "rounds-differ"))
        return [found] if found else []

    @cached_property
    def _of_the_update(self) -> list[str]:
        """What shows only with whole numbers for targets, or where a tree is pruned."""
        dials, stump = self.tree.dials, self.tree.dials.data["stump"]
        whole, two = np.round(stump.y / np.abs(stump.y).max() * 9), dials.with_trees(2)
        as_floats, as_integers = (dials.predict(Data(stump.x, y, stump.grid), two) for y in (whole, whole.astype(int)))
        if as_floats is not None and as_integers is not None and not near(as_floats, as_integers):
            return ["predictions-truncated"]
        _, price = self.tree.clues["prices"]["weak children"]  # which keeps the root's split, and none below it
        if dials.gamma and dials.model.asker and self._adds_up(0) and not self._adds_up(price):
            return ["updates-with-unpruned-tree"]
        return []

    def _adds_up(self, gamma: float) -> bool:
        """Its second tree is the one that it fits to what its first leaves."""
        dials, data = self.tree.dials, self.tree.dials.data["clusters"]
        rows, values = Data(data.x, data.y, data.x), {dials.gamma: gamma}
        first, both = (dials.predict(rows, {**values, **dials.with_trees(count)}) for count in (1, 2))
        second = None if first is None else dials.predict(Data(data.x, data.y - first, data.x), values)
        return second is None or both is None or bool(np.allclose(first + second, both, rtol=1e-4, atol=10))

    def _flat(self, level: float) -> Data:
        stump = self.tree.dials.data["stump"]
        return Data(stump.x, np.full(len(stump.y), level), stump.grid)

    @cached_property
    def _of_the_base(self) -> list[tuple[str, str]]:
        """With every target at 0, the first tree takes its share off the base prediction."""
        dials, zeros = self.tree.dials, self._flat(0.0)
        high, low = dials.predict(self._flat(LEVEL), {}), dials.predict(zeros, {})
        if self.tree.lam is None:
            return []
        if high is None or low is None:
            return self._of_the_base_under_a_split()
        share = (high[0] - low[0]) / LEVEL
        arguments = (each for each in [*dials.free, *dials.idle] if each.is_argument)
        if not near(low[0], BASE * (1 - share)) and any(map(self._sets_the_base, arguments)):
            return []
        if near(share, 1) and (dials.eta or dials.lam):
            return [("boost", "base-is-mean")]
        if abs(share) < 1e-6:  # the trees found nothing left to correct
            return [("boost", "base-is-mean"), ("predict", "update-without-base")]
        starts = {
            None: BASE * (1 - share),
            ("boost", "base-missing"): BASE if low[0] else 0,
            ("predict", "update-without-base"): -BASE * share,
            ("predict", "eta-scales-the-base"): BASE * (RATE - share),
        }
        found = next((mistake for mistake, want in starts.items() if near(low[0], want)), ("boost", "base-differs"))
        later = dials.predict(zeros, dials.with_trees(3))
        if not found and not self._of_the_sum and later is not None and near(later[0], BASE * (2 + (1 - share) ** 3)):
            found = "predict", "base-added-per-tree"
        return [found] if found else []

    def _of_the_base_under_a_split(self) -> list[tuple[str, str]]:
        """For a model that fails where there is nothing to split."""
        dials, stump = self.tree.dials, self.tree.dials.data["stump"]
        small = Data(stump.x, stump.y / 1e5 + 3, stump.grid)
        share, predictions = dials.levels({})[0] / stump.y.min(), dials.predict(small, {})
        if predictions is None or near(share, 1):
            return []
        start = round((predictions[0] - share * small.y.min()) / (1 - share), 2)
        codes = {BASE: None, 0: "base-missing", 3: "base-is-mean"}
        return [("boost", code)] if (code := codes.get(start, "base-differs")) else []

    def _sets_the_base(self, setting: Setting) -> bool:
        """Code that lets its caller choose the base prediction is right, whatever its default."""
        high, low = (self.tree.dials.predict(self._flat(level), {setting: BASE}) for level in (LEVEL, 0.0))
        return (
            high is not None
            and low is not None
            and low[0] != 0
            and near(low[0], BASE * (1 - (high[0] - low[0]) / LEVEL))
        )

    def _place(self, task: str, code: str) -> Place | None:
        dials = self.tree.dials
        if task == "predict" and dials.model.asker:
            results = [
                s for s in dials.trace("stump", {}).sites if dials.model.asker.holds(s.place) and s.kind == "operation"
            ]
            return max(results, key=lambda site: site.ticks[-1]).place if results else dials.model.asker.place
        if code == "base-is-mean":
            return first_place(
                [
                    site
                    for site in sites_with(dials.trace(self._flat(LEVEL), {}), [LEVEL], ("call", "quotient"))
                    if not site.shape
                ]
            )
        trace, y = dials.trace("stump", dials.with_trees(3)), dials.data["stump"].y
        whole = sorted(
            (s for s in trace.sites if s.kind in ("store", "result") and s.values[0].size == len(y)),
            key=lambda s: s.ticks[0],
        )
        if code.startswith("base") or code == "predictions-truncated":
            return first_place([site for site in whole if np.ptp(site.values[0]) == 0 and site.values[0].flat[0] != 1])
        scale = 2 if code == "loss-doubled" else 1
        residuals = [s for s in whole if len(s.ticks) > 2 and near(np.abs(s.values[0].ravel()), scale * np.abs(y))]
        if code == "stale-residuals":  # they may be worked out in a call, and stored only by the tree
            made = (s for s in trace.sites if s.kind == "operation" and s.values[0].size == len(y) and len(s.ticks) > 2)
            made = (s for s in made if near(np.abs(s.values[0].ravel()), np.abs(y)))
            residuals[:0] = sorted(made, key=lambda s: s.ticks[0])[:1]
        updates = [
            s for s in whole if len(s.ticks) > 2 and s not in residuals and np.ptp(s.values[0]) and s.kind == "store"
        ]
        return first_place(residuals if code in ("stale-residuals", "loss-doubled", "moves-away") else updates[::-1])
