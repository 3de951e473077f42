"""Says whether a value of the student's run has a counterpart in a run of the solution."""

from collections import defaultdict
from enum import IntEnum
from functools import lru_cache
from math import hypot

from grader.edits.tracing import Event, Expression
from grader.observer.trail import first_entry

Value = tuple[float, ...]
LARGEST_COUNT = 200
TELLING_NUMBERS = 4


class Standing(IntEnum):
    ASTRAY = 0  # the solution has nothing like it
    PLAUSIBLE = 1  # it may be right, but proves nothing: an input, a count, a multiple of a right vector
    CONFIRMED = 2  # the solution computes it too, and not by chance


@lru_cache(maxsize=2**16)
def _rounded(number: float) -> float:
    """The factor takes it off the round numbers, at which two that are nearly equal would part."""
    return float(f"{number * 1.000000123:.6g}") if abs(number) > 1e-10 else 0.0


def rounded(numbers: list[float]) -> Value:
    return tuple(map(_rounded, numbers))


def values_by_site(trail: list[Event]) -> dict[Expression, list[Value]]:
    found = defaultdict(list)
    for site, numbers in trail:
        found[site].append(rounded(numbers))
    return found


def _directions(numbers: list[float]) -> set[Value]:
    length = hypot(*numbers) or 1
    return {rounded(sorted(sign * each / length for each in numbers)) for sign in (1, -1)}


def is_round(number: float) -> bool:
    return abs(number) <= LARGEST_COUNT and (2 * number) % 1 == 0


def is_telling(value: Value) -> bool:
    """Two runs would hardly share it by chance, as they may a count."""
    return len({*value}) > 1 or not all(map(is_round, value))


class Counterparts:
    def __init__(self, trail: list[Event]) -> None:
        self.trail, self.by_site = trail, values_by_site(trail)
        self.values: dict[Value, Expression] = {}  # each with the site that first gave it
        self.given: set[Value] = set()
        self.inputs: set[float] = set()
        self.computed: set[float] = set()
        self.directions: set[Value] = set()
        for site, numbers in trail:
            if not (value := rounded(numbers)) or value in self.values:
                continue
            self.values[value] = site
            if site.role == "read" and self.computed.isdisjoint(each for each in value if not is_round(each)):
                self.given.add(value)
                self.inputs.update(value)
            # A loop may add up what the solution averages.
            self.computed.update({*value, _rounded(sum(numbers))} - self.inputs)
            self.directions |= _directions(numbers) if len(set(value)) > 1 else set()
        self.longest_given = max(map(len, self.given), default=0)

    @property
    def tells_much(self) -> bool:
        """A run on a tiny input gives only counts and round numbers, which confirm nothing."""
        return sum(not is_round(number) for number in self.computed) >= TELLING_NUMBERS

    def has(self, value: Value) -> bool:
        """The solution comes to these numbers, together or one by one."""
        return value in self.values or is_telling(value) and all((each,) in self.values for each in value)

    def standing(self, numbers: list[float]) -> Standing:
        value = rounded(numbers)
        if value in self.given or all(map(is_round, value)):
            return Standing.PLAUSIBLE
        if len(value) == 1 and value[0] in self.computed or len(value) > 1 and value in self.values:
            return Standing.CONFIRMED
        if all(each in self.computed or -each in self.computed or not each for each in value[first_entry(numbers) :]):
            return Standing.PLAUSIBLE
        # One of the inputs, or a table of them all. Some of them together are a choice, which may be wrong.
        if not 1 < len(value) <= self.longest_given and self.inputs.issuperset(value):
            return Standing.PLAUSIBLE
        parallel = len(value) > 1 and not self.directions.isdisjoint(_directions(numbers))
        return Standing.PLAUSIBLE if parallel else Standing.ASTRAY
