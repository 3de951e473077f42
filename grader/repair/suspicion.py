"""What the values of a wrong answer's runs say of its lines. It needs no mend."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from grader.core.observations import Place
from grader.edits.tracing import Expression
from grader.repair.comparison import Comparison
from grader.repair.counterparts import Counterparts, Standing, Value, is_round, is_telling, rounded


@dataclass
class Suspicion:
    runs: list[Comparison]
    conventions: Callable[[int], Iterable[Counterparts]] = lambda _: ()  # the solution's runs on a case, under each

    @cached_property
    def failing(self) -> list[Comparison]:
        return [run for run in self.runs if run.fails and run.trail and run.right.values]

    @cached_property
    def firsts(self) -> list[tuple[Comparison, int]]:
        """Where each failing run goes astray, if it can be seen to."""
        passing = (run for run in self.runs if not run.fails)
        manner = {
            run.trail[at][0] for run in passing for at, each in enumerate(run.standing) if each is Standing.ASTRAY
        }
        found = ((run, run.first_astray(manner | self._left_out_of(run))) for run in self.failing)
        return [(run, at) for run, at in found if at is not None]

    def _left_out_of(self, run: Comparison) -> set[Expression]:
        """The sites whose counterparts in a passing run the solution does not reach in this one, so it cannot say."""
        passing = ((each.right, each.confirmed) for each in self.runs if not each.fails)
        twins = ((own, right.values.get(value)) for right, confirmed in passing for value, own in confirmed.items())
        lines = {(own.place, own.text) for own, twin in twins if twin and twin not in run.right.by_site}
        return {site for site in run.by_site if (site.place, site.text) in lines}

    @cached_property
    def suspects(self) -> list[Expression]:
        return list(dict.fromkeys(site for run, at in self.firsts for site in run.behind(at)))

    @cached_property
    def suspected(self) -> set[Place]:
        return {site.place for site in self.suspects}

    @cached_property
    def sound(self) -> set[Place]:
        """The lines whose results are right every time, and lead on to right values or only gather them."""
        visits = defaultdict(list)
        for run in self.failing:
            for (site, _), standing, vouched in zip(run.trail, run.standing, run.vouched, strict=True):
                if site.role == "result":
                    visits[site.place].append((vouched, vouched or standing is Standing.CONFIRMED))
        right = (place for place, each in visits.items() if any(v for v, _ in each) and all(ok for _, ok in each))
        gathering = {site.place for run in self.failing for site in run.gathering if site.writes}
        return set(right) - self.suspected | gathering

    @cached_property
    def confirmed(self) -> set[Place]:
        """The sound lines whose own values the solution has too. One right entry vouches for a whole list."""
        results = (each for run in self.failing for each in zip(run.trail, run.standing, strict=True))
        return self.sound - {site.place for (site, _), each in results if site.writes and each is Standing.ASTRAY}

    def adds_nothing(self, site: Expression) -> bool:
        """It only puts inputs in one table, or always comes to values of the solution's."""
        values = [(run.right, value) for run in self.failing for value in run.by_site.get(site, [])]
        shared = any(is_telling(value) for _, value in values) and all(right.has(value) for right, value in values)
        shared &= not all(run.only_reorders(site) for run in self.failing)
        return shared or bool(values) and all(run.gathers_inputs(site) for run in self.failing)

    @cached_property
    def tainted(self) -> Expression | None:
        """The first expression with the values of one that the known mistake changes in the solution."""
        runs = [(run, run.mistaken) for run in self.failing if run.mistaken]
        right = _numbers([run.right.by_site for run, _ in runs])
        mistaken = _numbers([each.by_site for _, each in runs])
        signs = {held: site for site, held in reversed(mistaken.items()) if any(held) and held not in right.values()}
        own = _numbers([run.by_site for run, _ in runs])
        for run, solution in runs:
            astray = set(run.astray)
            for at, (site, numbers) in enumerate(run.trail):
                # A count may equal one of the solution's by chance.
                telling = site.role == "test" or site.role != "read" and not all(map(is_round, numbers))
                twin = signs.get(own[site]) if telling else None
                if twin := twin or (solution.values.get(rounded(numbers)) if at in astray else None):
                    inherited = site.function in site.reads  # from a deeper call of its own function
                    return None if inherited or twin.text in {each.text for each in right} else site
        return None

    def is_offset(self, place: Place, mended: list[Comparison]) -> bool:
        """The line began with a value of the solution's, and the mend spoils that: it cancels another slip."""
        for before, after in zip(self.failing, mended, strict=False):
            old, new = (
                {value for site, values in run.by_site.items() if _ends(site, place) for value in values[:1] if value}
                for run in (before, after)
            )
            kept = {value for site, values in after.by_site.items() if site.writes for value in values}
            if not (old - kept and all(map(before.right.has, old))):
                return False
            telling = [value for value in new if any(value)]  # 0 is where a clip leaves it
            if any(all(map(each.has, telling)) for each in chain([before.right], self.conventions(before.case))):
                return False
        return bool(mended)

    def progress(self, mended: list[Comparison], roles: Container[str] = ("part", "result", "read")) -> int:
        """How many more of the solution's values the runs reach in those roles, less the harm that they do."""
        total = 0
        for old, new in zip(self.failing, mended, strict=False):
            total += len(new.reached(roles) - old.confirmed.keys())
            total -= len(old.confirmed.keys() - new.confirmed.keys()) + max(len(new.astray) - len(old.astray), 0)
        return total


def _numbers(runs: list[dict[Expression, list[Value]]]) -> dict[Expression, tuple[frozenset[float], ...]]:
    """Of each site in each run, whether they came one by one or all at once."""
    sites = dict.fromkeys(site for run in runs for site in run)
    return {site: tuple(frozenset(chain(*run.get(site, []))) for run in runs) for site in sites}


def _ends(site: Expression, place: Place) -> bool:
    """It is what the line gives: a result, or what a loop runs over."""
    return site.place == place and bool(site.writes)
