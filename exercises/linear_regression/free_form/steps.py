"""Recognises a descent by its steps: each must lie along the slope of the squared errors on some of the data's rows.

That gives the rows, the batch size and the rate of every step, whatever the names or the random generator.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice, permutations, product, takewhile
from typing import Any

import numpy as np

from grader.finders import Loop, Site, Trace

from .operands import Turns, Variable, datasets, with_ones

SCREENED = 5  # steps, before all are looked at
MOST_DATASETS = 30
MOST_GUESSES = 1000  # for each order; a loop with many variables has hundreds of thousands
MOST_RUNS = 3  # of one loop
ITEMS_AT_ONCE = 200_000
ORDERS = ("together", "forwards", "backwards", "intercept first", "intercept last")
Batch = tuple[np.ndarray, np.ndarray]


@dataclass
class Steps:
    """A guess at what a loop's turns do, and how well they bear it out."""

    turns: Turns
    variables: tuple[Variable, ...]  # which together are θ
    ones: str  # where the loop adds a column of them
    data: Batch
    batches: list[Batch]  # of each step
    sources: tuple[Site, ...] = ()  # of the rows and the targets, unless every step takes them all
    order: str = "together"  # in which the parameters are updated

    @cached_property
    def path(self) -> tuple[np.ndarray, np.ndarray]:
        """θ before and after each step, as far as one goes on from the last."""
        count = min(len(self.batches), *(len(each.after) for each in self.variables))
        before, after = (
            np.hstack([getattr(each, side)[:count] for each in self.variables]) for side in ("before", "after")
        )
        sound = np.append(True, (before[1:] == after[:-1]).all(axis=1)) & (np.abs(after) < 1e100).all(axis=1)
        count = count if sound.all() else int(np.argmin(sound))
        return before[:count], after[:count]

    @property
    def plainly_fails(self) -> bool:
        """A quick look at two steps, which most guesses fail: the parameters do not keep their shares of the rate."""
        if min(len(self.batches), *(len(each.after) for each in self.variables)) < 2:
            return False
        shares = []
        for step, (rows, targets) in enumerate(self.batches[:2]):
            before = np.concatenate([each.before[step] for each in self.variables])
            after = np.concatenate([each.after[step] for each in self.variables])
            rows, early = with_ones(rows, self.ones), self._updated_first()
            seen = before[:, None] if early is None else np.where(early, after[:, None], before[:, None])
            terms = rows * (rows @ seen - targets[:, None])
            slope, move = terms.sum(axis=0), before - after
            clear = (np.abs(slope) > 0.01 * np.abs(terms).sum(axis=0)) & (np.abs(move) > 1e-4 * np.abs(before))
            shares.append(np.where(clear, move / slope, np.nan))
        kept = shares[0] / shares[1]
        if len(kept) == 1 and len(self.batches[0][1]) == len(self.batches[1][1]):
            kept = np.append(kept, 1)  # a lone parameter convinces only at a constant rate
        kept = kept[np.isfinite(kept)]
        return len(kept) > 1 and bool(kept.max() - kept.min() > 0.1 * np.abs(kept).max())

    @cached_property
    def precision(self) -> float:
        return 1e-3 if np.array_equal(self.path[1], self.path[1].astype("f4")) and self.path[1].size > 5 else 1e-6

    @cached_property
    def slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the mean squared error at each step, and the size of the terms that each is the sum of."""
        (before, after), early = self.path, self._updated_first()
        slopes, sizes = np.zeros((2, *before.shape))
        for size, at in self._groups():
            rows, targets = (np.array([self.batches[step][part] for step in at]) for part in (0, 1))
            rows, targets = with_ones(rows, self.ones) * 2 / size, targets[..., None]
            seen = before[at, :, None] if early is None else np.where(early, after[at, :, None], before[at, :, None])
            fitted = rows @ seen * size / 2
            slopes[at] = (rows * (fitted - targets)).sum(axis=1)
            sizes[at] = (np.abs(rows) * (np.abs(fitted) + np.abs(targets))).sum(axis=1)
        return slopes, sizes

    def _groups(self) -> Iterator[tuple[int, np.ndarray]]:
        """Steps with batches of one size, as many as can be worked on at once."""
        for size in set(self.sizes.tolist()):
            at = np.flatnonzero(self.sizes == size)
            count = max(1, ITEMS_AT_ONCE // max(1, size * self.path[0].shape[1]))
            yield from ((size, at[start : start + count]) for start in range(0, len(at), count))

    def _updated_first(self) -> np.ndarray | None:
        """Entry (i, j) says that parameter i has its new value when the slope for j is taken."""
        if self.order == "together":
            return None
        at = np.arange(sum(each.size for each in self.variables))
        ranks = {"forwards": at, "backwards": -at, "intercept first": at > 0, "intercept last": at == 0}[self.order]
        return ranks[:, None] < ranks

    @cached_property
    def reading(self) -> tuple[np.ndarray, np.ndarray, int] | None:
        """Each step's rate, or NaN where rounding hides it; each parameter's share of it; and how many show theirs."""
        (before, after), (slopes, sizes), floor = self.path, self.slopes, 1e-7 if self.precision < 1e-4 else 3e-3
        moves, clear = before - after, np.abs(slopes) > floor * sizes
        if not (clear & (moves != 0)).any():
            return None
        ratios = moves / np.where(clear, slopes, np.nan)
        lead = int(np.argmax((clear & (np.abs(moves) > floor * np.abs(before)))[:SCREENED].sum(axis=0)))
        rates = np.where(np.abs(moves[:, lead]) > floor * np.abs(before[:, lead]), ratios[:, lead], np.nan)
        moved, due = (np.abs(each) > floor * np.abs(before) for each in (moves, rates[:, None] * slopes))
        if (~clear & moved & (np.abs(moves) > 100 * floor * sizes * np.abs(rates[:, None]))).any():
            return None  # a parameter moves where its slope is 0
        clear &= (moved | due) & ~np.isnan(rates[:, None])
        shares = np.array([(ratios[:, j] / rates)[each][0] if each.any() else 1.0 for j, each in enumerate(clear.T)])
        off = np.abs(ratios / rates[:, None] - shares) > self.precision * np.maximum(np.abs(shares), 1e-3)
        return None if (off & clear).any() or not clear.any() else (rates, shares, int(clear.any(axis=0).sum()))

    @property
    def rates(self) -> np.ndarray:
        return self.reading[0] if self.reading else np.array([])

    @property
    def even(self) -> bool:
        """All the parameters move at one rate."""
        return bool(self.reading and (np.abs(self.reading[1] - 1) <= 1e-8 + 10 * self.precision).all())

    @cached_property
    def convincing(self) -> bool:
        """One row's step points along that row whatever the target, so there the code must show the rates too."""
        rates, size = self.rates[np.isfinite(self.rates)], self.reading[2] if self.reading else 0
        if not len(rates):
            return False
        if self.even and size > 1 and len(self.batches[0][1]) > 1:
            return len(rates) > 1 or len(self.turns.windows) == 1
        # A number that merely follows θ can match any lone parameter's steps, so there the rate must be a constant.
        sites = (site for site in self.turns.numbers if size > 1 or np.ptp(self.turns.by_turn(site)) == 0)
        return len(rates) > 2 and any(map(self.factor_of, sites))

    def factor_of(self, site: Site) -> float | None:
        """The one factor between the rates of the full batches and the site's values, if there is one."""
        values, sizes = self.turns.by_turn(site)[: len(self.rates)], self.sizes
        factors = self.rates[: len(values)] / values
        factors = factors[~np.isnan(self.rates[: len(values)]) & (sizes == sizes.max())[: len(values)]]
        enough = len(factors) > min(2, len(self.rates) - 1) and np.isfinite(factors).all()
        return float(factors[0]) if enough and np.ptp(factors) <= 20 * self.precision * abs(factors[0]) else None

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([len(targets) for _, targets in self.batches[: len(self.path[0])]])


def parameters_of(turns: Turns) -> list[tuple[Variable, ...]]:
    """θ may be one vector, or weights and a bias, or a few numbers."""
    moving = [each for each in turns.variables if (each.before != each.after)[:SCREENED].any()]
    # Each step goes on from the last, and the first is not yet beyond all bounds.
    moving = [
        each for each in moving if (each.before[1:2] == each.after[:1]).all() and (np.abs(each.after[0]) < 1e100).all()
    ]
    moving.sort(key=lambda each: not each.feeds_itself)
    vectors = [each for each in moving if each.size > 1][:4]
    numbers = [each for each in moving if each.size == 1 and each.feeds_itself][:5]
    fed = [each for each in vectors if each.feeds_itself]
    mixes = [
        *product(numbers, fed),
        *((each,) for each in vectors),
        *permutations(numbers, 2),
        *permutations(numbers[:4], 3),
    ]
    return [*mixes, *((each,) for each in numbers)]


def guesses_on(
    turns: Turns,
    mixes: list[tuple[Variable, ...]],
    data: Batch,
    batches: list[Batch],
    sources: tuple[Site, ...],
    order: str,
) -> Iterator[Steps]:
    for variables in mixes:
        size = sum(each.size for each in variables)
        ways = {0: ["none"], 1: ["first", "last"] if len(variables) == 1 else ["first"]}
        for ones in ways.get(size - data[0].shape[1], []) if size > 1 or order == ORDERS[0] else []:
            yield Steps(turns, variables, ones, data, batches, sources, order)


def _as_rows(value: np.ndarray, count: int, table: np.ndarray) -> np.ndarray | None:
    """The value as that many of the table's rows, if it is. It may be transposed, or hold the target too."""
    width = table.shape[1]
    ways = [value.reshape(count, -1)[:, :width]] if value.size in (count * width, count * (width + 1)) else []
    ways += [value.T] if value.shape == (width, count) else []
    return next((rows for rows in ways if all((table == row).all(axis=1).any() for row in rows[[0, -1]])), None)


def _within(array: np.ndarray) -> Callable[[np.ndarray], bool]:
    """The test of whether every number of a value is in this array."""
    numbers = set(array.ravel().tolist())
    return lambda value: value.flat[0] in numbers and numbers.issuperset(value.ravel().tolist())


def _drawn(
    turns: Turns, data: Batch, count: int, only: tuple[Site, ...] = ()
) -> Iterator[tuple[list[Batch], tuple[Site, ...]]]:
    """The rows and targets that each step may have taken from the data, and the sites that show them."""
    table, y = data
    reads = [site for site in turns.active if site.kind == "read"]
    among_y, in_table = _within(y), _within(table)
    for site, gathered in product(only[:1] or (s for s in reads if among_y(turns.first_value(s))), (False, True)):
        targets = [np.ravel(each) for each in turns.operand(site, count, gathered)]
        constant = (
            site.text[0].isdigit() or gathered and (not targets or site.shape not in ((), (1,)) or len(targets[0]) == 1)
        )
        if constant or not targets or len(targets[0]) > len(y) or not all(map(among_y, targets[:SCREENED])):
            continue
        for source in only[1:] or (
            [] if only else (s for s in reads if s is not site and in_table(turns.first_value(s).flat[0]))
        ):
            values = turns.operand(source, len(targets), gathered)
            if values and _as_rows(values[0], len(targets[0]), table) is not None:
                transposed = (
                    values[0].shape == (table.shape[1], len(targets[0])) and values[0].shape[0] != values[0].shape[1]
                )
                pairs = [(v, t) for v, t in zip(values, targets, strict=False) if len(t) and not v.size % len(t)]
                batches = [((v.T if transposed else v.reshape(len(t), -1))[:, : table.shape[1]], t) for v, t in pairs]
                yield (
                    list(takewhile(lambda each: each[0].shape == (len(each[1]), table.shape[1]), batches)),
                    (site, source),
                )
        if len(only) < 2:  # the rows are read entry by entry, so they are looked up by their targets
            row_of = {value: at for at, value in enumerate(y)}
            yield [(table[[row_of.get(value, 0) for value in each]], each) for each in targets], (site,)


def _descent(turns: Turns, known: list[np.ndarray], right_only: bool) -> Steps | None:
    if not len(turns.windows) or not (mixes := parameters_of(turns)):
        return None
    sizes = {sum(each.size for each in mix) for mix in mixes}
    fallback = None
    for arrays in [turns.arrays, known] if known else [turns.arrays]:
        candidates = [data for data in datasets(arrays) if {data[0].shape[1], data[0].shape[1] + 1} & sizes]
        choices = [(data, [data] * SCREENED, ()) for data in candidates]
        choices += [(data, *drawn) for data in candidates for drawn in _drawn(turns, data, SCREENED)]
        alike: dict[Any, list[Any]] = {}  # many sites show the same rows
        for choice in choices:
            first = (part.tobytes() for batch in choice[1][:2] for part in batch)
            alike.setdefault((choice[0][0].shape[1], *first), []).append(choice)
        for order in ORDERS[:1] if right_only else ORDERS:
            guesses = ((guess, same) for same in alike.values() for guess in guesses_on(turns, mixes, *same[0], order))
            for guess, same in islice(guesses, MOST_GUESSES):
                if guess.plainly_fails or right_only and not guess.even or not guess.convincing:
                    continue
                twins = (replace(guess, data=data, batches=rows, sources=sources) for data, rows, sources in same)
                for steps in filter(None, map(_in_full, twins)):
                    if steps.even:
                        return steps
                    fallback = fallback or steps
                    break
        if fallback:
            break
    return fallback


def _in_full(guess: Steps) -> Steps | None:
    turns, data = guess.turns, guess.data
    if guess.sources:
        drawn = (batches for batches, _ in _drawn(turns, data, len(turns.windows), guess.sources))
    else:
        turns = Turns(turns.trace, turns.entries[:1]) if len(turns.entries[0].ticks) > 2 else turns
        drawn = (batches for batches in [[data] * min(len(turns.windows), 60)])
    whole = (Steps(turns, guess.variables, guess.ones, data, each, guess.sources, guess.order) for each in drawn)
    return next((steps for steps in whole if steps.convincing), None)


def rows_compared(turns: Turns) -> tuple[int, int] | None:
    """Whatever its steps are: for how many rows a turn works out a linear model's errors, and of how many in all."""
    for variables, (table, y) in product(parameters_of(turns), islice(datasets(turns.arrays), MOST_DATASETS)):
        theta = np.hstack([each.before[min(1, len(each.before) - 1)] for each in variables])
        ways = {0: ["none"], 1: ["first", "last"]}.get(len(theta) - table.shape[1], []) if theta.any() else []
        for errors in (np.abs(with_ones(table, ones) @ theta - y) for ones in ways):
            for site in (site for site in turns.active if site.kind == "operation"):
                seen = np.abs(np.ravel([*turns.operand(site, 2, gathered=True)[1:], []][0]))
                if len(seen) and seen[0] and np.isclose(seen[:3, None], errors, rtol=1e-9, atol=0).any(axis=1).all():
                    return min(len(set(seen)), len(y)) if len(seen) < len(y) else len(y), len(y)
    return None


def runs_of(trace: Trace) -> list[Turns]:
    """Each run of each loop, the innermost loops first."""

    def depth(loop: Loop | None) -> int:
        return 1 + depth(loop.parent) if loop else 0

    runs = []
    for place in dict.fromkeys(loop.place for loop in sorted(trace.loops, key=depth, reverse=True)):
        entries = [loop for loop in trace.loops if loop.place == place and loop.turns]
        runs += [Turns(trace, list(group)) for _, group in groupby(entries, lambda loop: loop.parent or loop)][
            :MOST_RUNS
        ]
    return runs


def descents_in(trace: Trace, known: list[np.ndarray], right_only: bool = False) -> list[Steps]:
    """`known` are arrays that the data may be, though the trace does not show them whole.

    `right_only` leaves out descents that update their parameters unevenly or one by one, which is much quicker.
    """
    found: list[Steps] = []
    around = set()  # the loops that only repeat a descent
    idle = set()  # the places of the loops deep inside others that took no steps at their first run
    for turns in runs_of(trace):
        first = turns.entries[0]
        if first in around or first.place in idle:
            continue
        if steps := _descent(turns, known, right_only):
            # A loop over the parameters, inside one step, may pass for an uneven descent of its own.
            found = [each for each in found if each.turns.entries[0].parent is not first]
            found.append(steps)
            loop = first.parent if steps.even or first.length != len(steps.path[0].T) else None
            while loop:
                around.add(loop)
                loop = loop.parent
        elif first.parent and first.parent.parent:
            idle.add(first.place)
    return found
