"""One run of the student's code beside the solution's on the same input.

A value with no counterpart there may be only another way to the same end. So a later value that rests on it, and is
confirmed, vouches for it. The first that nothing vouches for is where the run goes astray.
"""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from grader.edits.tracing import Event, Expression
from grader.repair.counterparts import Counterparts, Standing, Value, rounded, values_by_site


@dataclass
class Comparison:
    case: int
    trail: list[Event]
    right: Counterparts
    mistaken: Counterparts | None = None  # of the solution with the answer's known mistakes
    fails: bool = True

    @cached_property
    def by_site(self) -> dict[Expression, list[Value]]:
        return values_by_site(self.trail)

    @cached_property
    def values(self) -> set[Value]:
        return {value for values in self.by_site.values() for value in values}

    @cached_property
    def standing(self) -> list[Standing]:
        gathered = {value for site in self.gathering for value in self.by_site[site]}
        least = (Standing.PLAUSIBLE if rounded(numbers) in gathered else Standing.ASTRAY for _, numbers in self.trail)
        return list(map(max, least, (self.right.standing(numbers) for _, numbers in self.trail)))

    @cached_property
    def gathering(self) -> set[Expression]:
        """The sites that only put several of the solution's values side by side."""
        sites = ((site, values) for site, values in self.by_site.items() if site.gathers)
        return {site for site, values in sites if all(len({*each}) > 1 and self.right.has(each) for each in values)}

    @cached_property
    def confirmed(self) -> dict[Value, Expression]:
        """Each with the site that first gave it."""
        pairs = zip(self.trail[::-1], self.standing[::-1], strict=True)
        events = (event for event, standing in pairs if standing is Standing.CONFIRMED)
        return {rounded(numbers): site for site, numbers in events if not site.unused}

    @cached_property
    def vouched(self) -> list[bool]:
        names: set[str] = set()
        doubted: set[str] = set()
        vouched = []
        for (site, _), standing in zip(self.trail[::-1], self.standing[::-1], strict=True):
            # Of several names that are set at once, one may be right and the next wrong.
            vouched.append(bool(site.writes & names) and doubted.isdisjoint(site.writes - names))
            names, doubted = names - site.writes, doubted - site.writes
            if vouched[-1] or standing is Standing.CONFIRMED and site.computes:
                names |= site.reads
            elif standing is Standing.ASTRAY:
                doubted |= site.reads
        return vouched[::-1]

    @cached_property
    def astray(self) -> list[int]:
        """The results that have no counterpart, and that nothing vouches for."""
        results = (at for at, (site, _) in enumerate(self.trail) if site.role == "result")
        return [at for at in results if self.standing[at] is Standing.ASTRAY and not self.vouched[at]]

    def reached(self, roles: Container[str]) -> set[Value]:
        own = (value for site, values in self.by_site.items() if site.role in roles for value in values)
        return self.confirmed.keys() & own

    def gathers_inputs(self, site: Expression) -> bool:
        """It only puts several of them in one table."""
        values = self.by_site.get(site, [])
        return all(len(each) > self.right.longest_given > 1 and self.right.inputs.issuperset(each) for each in values)

    def only_reorders(self, site: Expression) -> bool:
        """It sorts what it reads, which leaves the numbers as they were."""
        reads = (each for each in self.by_site if each.role == "read" and each.place == site.place)
        return "sort" in site.text and any(self.by_site[each] == self.by_site.get(site) for each in reads)

    def is_tainted(self, at: int) -> bool:
        """The solution has this value only with the known mistake."""
        return bool(self.mistaken and self.mistaken.standing(self.trail[at][1]) is Standing.CONFIRMED)

    def first_astray(self, manner: Container[Expression]) -> int | None:
        """`manner` holds the sites that have no counterpart even where the answer is right."""
        unusual = (at for at in self.astray if self.trail[at][0] not in manner)
        return next(filter(self.is_tainted, self.astray), next(unusual, None))

    def behind(self, end: int) -> list[Expression]:
        """The site of that value, and of those that it rests on and that nothing vouches for; the latest first."""
        found, wanted = [self.trail[end][0]], set(self.trail[end][0].reads)
        for at in reversed(range(end)):
            site = self.trail[at][0]
            if site.writes & wanted:
                wanted -= site.writes
                if not self.vouched[at]:
                    found.append(site)
                    wanted |= site.reads
        return found
