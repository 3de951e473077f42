"""Sorts the numbers of a traced loop into what changes from step to step, and the data, which does not."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from grader.finders import Loop, Site, Trace

MOST_PARAMETERS = 64
MOST_ARRAYS = 24


@dataclass
class Turns:
    """The turns of one loop, through all the epochs of one run."""

    trace: Trace
    entries: list[Loop]
    _by_turn: dict[Site, np.ndarray] = field(default_factory=dict)

    @cached_property
    def windows(self) -> np.ndarray:
        """For each turn: its first tick, its last, and its epoch."""
        rows = []
        for epoch, loop in enumerate(self.entries):
            whole = len(loop.ticks) == loop.turns
            ends = [*loop.ticks[1:], *([loop.end] if whole else [])]
            rows += [(start, end, epoch) for start, end in zip(loop.ticks, ends, strict=False)]
            if not whole or loop.cut:
                break
        return np.array(rows, int).reshape(-1, 3)

    def spans(self, ticks: np.ndarray) -> np.ndarray:
        """For each turn, the first index of these ticks in it, and the first beyond it."""
        return np.searchsorted(ticks, self.windows[:, :2])

    @cached_property
    def active(self) -> list[Site]:
        """The sites that the first turn passes, in the order in which it does."""
        start, end, _ = self.windows[0]
        firsts = ((site.ticks[np.searchsorted(site.ticks, start) :][:1], site) for site in self.trace.sites)
        return [site for _, site in sorted(((t[0], s) for t, s in firsts if t.size and t[0] < end), key=lambda x: x[0])]

    @cached_property
    def numbers(self) -> list[Site]:
        return [site for site in self.active if site.values[0].size == 1]

    def first_value(self, site: Site) -> np.ndarray:
        return site.values[np.searchsorted(site.ticks, self.windows[0, 0])]

    def by_turn(self, site: Site) -> np.ndarray:
        """Its first value in each turn, for as long as it has one."""
        if site not in self._by_turn:
            spans = self.spans(site.ticks)
            values = site.values[spans[: _leading(spans[:, 1] > spans[:, 0]), 0]]
            self._by_turn[site] = values.ravel() if site.values[0].size == 1 else values
        return self._by_turn[site]

    def operand(self, site: Site, count: int, gathered: bool) -> list[np.ndarray]:
        """Its first value in each turn whatever the shape, or all its values in the turn, `gathered`."""
        alike = [
            each
            for each in self.trace.sites
            if (each.place, each.text, each.kind) == (site.place, site.text, site.kind)
        ]
        spans = [(each, self.spans(each.ticks)) for each in alike]
        values = []
        for turn in range(min(count, len(self.windows))):
            found = next(
                (each.values[slice(*span[turn])] for each, span in spans if span[turn, 1] > span[turn, 0]), None
            )
            if found is None:
                break
            values.append(found if gathered else found[0])
        return values

    @cached_property
    def variables(self) -> list["Variable"]:
        """The small values that every turn assigns."""
        stores = [site for site in self.active if site.kind == "store" and site.values[0].size <= MOST_PARAMETERS]
        keys = dict.fromkeys(map(_variable_of, stores))
        return [variable for key in keys if len((variable := self._variable(key)).after)]

    def _variable(self, key: tuple[str, str, int]) -> "Variable":
        sites = [site for site in self.trace.sites if _variable_of(site) == key]
        stores = [site for site in sites if site.kind == "store" and site in self.active]
        (stored_at, stored), (seen_at, seen) = _merged(stores), _merged(sites)
        spans = self.spans(stored_at)
        count = _leading((spans[:, 1] > spans[:, 0]) & (self.windows[:, 0] < min(site.ticks[-1] for site in stores)))
        if count < len(self.windows) and count > 2:
            count -= 1  # the record may end in the middle of a turn
        after, first = stored[spans[:count, 1] - 1], self.spans(seen_at)[:count, 0]
        read = seen_at[first] < stored_at[spans[:count, 0]]
        before = np.where(read[:, None], seen[first], np.vstack([after[:1], after[:-1]]))
        return Variable(stores, before, after, bool(read[:2].any()))

    @cached_property
    def arrays(self) -> list[np.ndarray]:
        """The arrays that were read up to the end of the first turn, and that the second leaves alone."""
        start, end, _ = self.windows[0]
        found: dict[bytes, tuple[int, np.ndarray]] = {}
        for site in self.trace.sites:
            steady = site.kind == "read" and site.shape and site.values[0].size > 1 and site.ticks[0] < end
            turns = self.by_turn(site)[:2] if steady else ()
            if steady and (len(turns) < 2 or np.array_equal(*turns)):
                at = int(np.searchsorted(site.ticks, end)) - 1
                for index in {0, at}:
                    key = bytes(str(site.shape), "ascii") + site.values[index].tobytes()
                    tick = min(site.ticks[index], found.get(key, (end,))[0])
                    found[key] = tick, np.squeeze(site.values[index])
        return [array for _, array in sorted(found.values(), key=lambda each: each[0])][-MOST_ARRAYS:]


@dataclass
class Variable:
    stores: list[Site]
    before: np.ndarray  # for each turn, flattened
    after: np.ndarray
    feeds_itself: bool  # a turn reads it before it assigns it

    @property
    def size(self) -> int:
        return int(self.after.shape[1])


def _variable_of(site: Site) -> tuple[str, str, int]:
    """An attribute is the same variable in each of its object's methods."""
    return "" if site.text.startswith("self.") else site.scope, site.text, site.values[0].size


def _leading(flags: np.ndarray) -> int:
    return len(flags) if flags.all() else int(np.argmin(flags))


def _merged(sites: list[Site]) -> tuple[np.ndarray, np.ndarray]:
    ticks = np.concatenate([site.ticks for site in sites])
    order = np.argsort(ticks)
    return ticks[order], np.vstack([site.values.reshape(len(site.ticks), -1) for site in sites])[order]


def distinct(arrays: Iterable[np.ndarray]) -> list[np.ndarray]:
    return list({(each.shape, each.tobytes()): each for each in arrays if np.isfinite(each).all()}.values())


def datasets(arrays: list[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each way to read features and a target in these arrays, which may be one table or several columns."""
    vectors = distinct(each for each in arrays if each.ndim == 1)
    tables = distinct(way for each in arrays if each.ndim == 2 for way in (each, each.T))
    for y in vectors:
        columns = [each for each in vectors if len(each) == len(y) and each is not y]
        yield from ((table, y) for table in tables if len(table) == len(y))
        yield from ((column[:, None], y) for column in columns)
        if 2 <= len(columns) <= 3:
            yield np.column_stack(columns), y
    for table in (each for each in tables if each.shape[1] <= len(each)):
        yield from ((table[:, :-1], table[:, -1]), (table[:, 1:], table[:, 0]))


def with_ones(rows: np.ndarray, where: str) -> np.ndarray:
    if where == "none":
        return rows
    ones = np.ones((*rows.shape[:-1], 1))
    return np.concatenate([ones, rows] if where == "first" else [rows, ones], axis=-1)
