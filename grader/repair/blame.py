"""Weighs the signs that a line holds the mistake, from the traced runs alone."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice
from math import dist, exp, hypot

from grader.core.observations import Place
from grader.edits.idiom import overlap
from grader.edits.tracing import Event, Expression
from grader.observer.syntax import called_name
from grader.repair.comparison import Comparison
from grader.repair.counterparts import Standing, Value, is_round, is_telling, rounded
from grader.repair.suspicion import Suspicion

# The log odds that each sign adds. `docs/measurements.md` says how they were fitted.
WEIGHTS = {
    "first astray": 1.1,
    "first near miss": 0.6,
    "feeds the first": 0.6,
    "unlike the solution's values": 0.4,
    "only vouched for": 0.7,
    "right on its first pass": -1.4,
    "sound": -1.3,
    "only failing runs reach it": 0.9,
    "like what the runs lack": 1.5,
    "new operations": 0.8,
    "the solution's own operations": -0.9,
    "no operations": -0.7,
    "updates": 0.8,
    "returns": -0.9,
    "in the constructor": -1.0,
    "in the wrong method": 1.3,
    "sets the wrong value": 0.6,
}
CONTAINERS = ("Series", "DataFrame", "tuple", "list", "array", "asarray", "ravel", "flatten", "to_numpy", "tolist")
PLUMBING = (*CONTAINERS, "len", "range", "enumerate", "zip", "float", "zeros", "empty", "copy", "append")
OPERATORS = ast.operator | ast.cmpop | ast.unaryop | ast.boolop | ast.Slice | ast.IfExp
VALUES_COMPARED = 60

Signs = dict[str, float]


def chances(suspicion: Suspicion, what: str, lines: Container[Place]) -> dict[Place, float]:
    """Of each of the lines that ran, the likeliest first. `what` is the part of the answer that is wrong."""
    signs = signs_of(suspicion, what, lines)
    odds = {place: exp(sum(WEIGHTS[name] * share for name, share in each.items())) for place, each in signs.items()}
    return {place: odds[place] / sum(odds.values()) for place in sorted(odds, key=lambda place: -odds[place])}


def signs_of(suspicion: Suspicion, what: str, lines: Container[Place]) -> dict[Place, Signs]:
    """Each from 0 to 1. One that a run shows counts by the share of the failing runs that show it."""
    failing, passing = suspicion.failing, [run for run in suspicion.runs if not run.fails]
    sites = defaultdict[Place, list[Expression]](list)
    for site in dict.fromkeys(site for run in failing for site in run.by_site):
        if site.role != "read" and site.place in lines:
            sites[site.place].append(site)
    solution = {_operations(site.text) for run in suspicion.runs for site in run.right.by_site if _ends_a_line(site)}
    signs = {place: dict.fromkeys(WEIGHTS, 0.0) | _of_the_code(own, solution, what) for place, own in sites.items()}
    firsts = {run.case: at for run, at in suspicion.firsts}
    for run in failing:
        for name, place in dict.fromkeys(_of_the_values(run, firsts.get(run.case))):
            if place in signs:
                signs[place][name] += 1 / len(failing)
        if lacking := _first_lacking(run, passing):
            for place, own in sites.items():
                likeness = max(overlap(_operations(site.text), _operations(lacking.text)) for site in own)
                signs[place]["like what the runs lack"] += likeness / len(failing)
    for place, each in signs.items():
        unreached = sum(all(site.place != place for site in run.by_site) for run in passing)
        each.update({"sound": place in suspicion.sound, "only failing runs reach it": unreached / (len(passing) or 1)})
    return signs


def _of_the_code(sites: list[Expression], solution: set[frozenset[str]], what: str) -> Signs:
    own = frozenset[str]().union(*(_operations(site.text) for site in sites))
    functions, names = {site.function for site in sites}, re.findall(r"\w+", what)[-1:]
    kept = (site for site in sites if site.function not in site.writes)
    return {
        "new operations": min(len(own.difference(*solution)), 3) / 3,
        "the solution's own operations": len(own) > 1 and own in solution,
        "no operations": not own,
        "updates": any(site.reads & site.writes and site.role == "result" for site in sites),
        "returns": any(site.function in site.writes for site in sites),
        "in the constructor": "__init__" in functions,
        "in the wrong method": not functions.isdisjoint(re.findall(r"\.(\w+)\(", what)),
        "sets the wrong value": any(site.writes.intersection(names) for site in kept)
        or any(repr(name) in site.text for name in names for site in sites),
    }


def _of_the_values(run: Comparison, first: int | None) -> Iterator[tuple[str, Place]]:
    results = [*_results(run.trail)]
    strange = [each for each in results if each[2] and not run.right.has(each[2]) and each[2] not in run.right.given]
    unlike = [each for each in strange if not run.vouched[each[0]]]
    yield from (("unlike the solution's values", site.place) for _, site, _ in unlike)
    yield from (
        ("only vouched for", site.place)
        for at, site, _ in strange
        if run.vouched[at] and run.standing[at] is Standing.ASTRAY
    )
    earliest = {site: at for at, site, _ in reversed(results)}
    for site in {run.trail[at][0] for at in run.astray}:
        if run.standing[earliest[site]] is Standing.CONFIRMED:
            yield "right on its first pass", site.place
    missed = [value for value, site in run.right.values.items() if site.role != "read" and value not in run.values]
    opening = {site: value for _, site, value in reversed(unlike)}
    near = (site for _, site, value in unlike if value is opening[site] and _is_near_one_of(missed, value))
    yield from (("first near miss", site.place) for site in islice(near, 1))
    if first is not None:
        yield "first astray", run.trail[first][0].place
    if unlike:
        yield from (("feeds the first", each.place) for each in _feeding(run, unlike[0][0] if first is None else first))


def _feeding(run: Comparison, end: int) -> Iterator[Expression]:
    """The sites that set what that one reads, to values that are neither given nor confirmed."""
    wanted = set(run.trail[end][0].reads)
    for at in reversed(range(end)):
        site, numbers = run.trail[at]
        if site.writes & wanted:
            wanted -= site.writes
            if run.standing[at] is not Standing.CONFIRMED and rounded(numbers) not in run.right.given:
                yield site


def _is_near_one_of(values: list[Value], own: Value) -> bool:
    """A wrong form of one of them, where a value that is like none may only be a step of the student's own."""
    others = [each for each in values if len(each) == len(own)][:VALUES_COMPARED]
    if len(own) == 1:
        return any(own[0] and 0.5 < other / own[0] < 2 and not is_round(other) for [other] in others)
    return any(2 * dist(own, each) < hypot(*each) or 2 * len({*own} & {*each}) > len({*each}) for each in others)


def _first_lacking(run: Comparison, passing: list[Comparison]) -> Expression | None:
    """The first line of the solution's whose value this run does not come to, though the passing ones do."""
    numbers = {number for value in run.values for number in value}
    skipped = {
        site.text
        for each in passing
        for site, values in each.right.by_site.items()
        if any(value and value not in each.values for value in values)
    }
    for _, site, value in _results(run.right.trail):
        reached = value in run.values or is_telling(value) and numbers.issuperset(value)
        if site.computes and value and not reached and site.text not in skipped:
            return site
    return None


def _results(trail: list[Event]) -> Iterator[tuple[int, Expression, Value]]:
    return ((at, site, rounded(numbers)) for at, (site, numbers) in enumerate(trail) if _ends_a_line(site))


def _ends_a_line(site: Expression) -> bool:
    return site.role in ("result", "test")


@lru_cache(maxsize=2048)
def _operations(text: str) -> frozenset[str]:
    """Its operators, calls, options and constants."""
    found = set()
    for node in ast.walk(ast.parse(f"({text})")):
        match node:
            case ast.Call():
                found.add(called_name(node))
            case ast.Constant(value=value):
                found.add(repr(value))
            case ast.keyword(arg=name):
                found.add(f"{name}=")
            case _ if isinstance(node, OPERATORS):
                found.add(type(node).__name__)
    return frozenset(found.difference(PLUMBING))
