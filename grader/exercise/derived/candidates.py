"""Candidate probes for one function or class: its real calls, fresh ones, and those at an edge."""

import ast
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from operator import attrgetter
from typing import Any

import numpy as np

from grader.dialects.prose import mentions
from grader.exercise.derived import departures, edges
from grader.exercise.derived.assumptions import SHAPES
from grader.exercise.derived.calls import Callee, Example
from grader.exercise.derived.departures import EDGE_PROBES, Changes
from grader.exercise.derived.drawing import Drawer
from grader.exercise.derived.habits import clamps
from grader.exercise.derived.shapes import Arguments, is_numbers, leaves, size_of
from grader.exercise.derived.solution_run import SolutionRun
from grader.observer.invoke import TAG
from grader.observer.values import encode

ROWS = (7, 10, 8, 15, 12, 24)
FRESH_PROBES = 18
REAL_PROBES = 12
HIDDEN_PROBES = 4
SMALL = 300  # items of a call that is a probe as it stands
MEDIUM = 1000  # the same, for one call
LARGEST = 30_000
EXAMPLES_USED = 9
BOLD_PROBES = 24
UNEVEN_PROBES = 8
LIMITS_MET = 4
COMMON = 20
MOST_WORK = 2**22  # steps and library calls of all the candidates, once each
FEWEST_CANDIDATES = 8
ON_A_LIMIT = "tied", "borderline"  # by an entry of the data, or by a value that is worked out from it

Drawn = tuple[Drawer, list[Arguments]]


@dataclass(eq=False)
class Candidate:
    args: list[Any]
    style: str  # see `candidates_for`
    value: Any = None  # what the solution gives
    pattern: str = ""  # of a real call
    steps: int = 0  # that it takes
    scale: float = 1.0
    doubtful: bool = False  # a right answer might not expect it
    by_a_tie: bool = False  # the question's rule for ties decides its value
    only_finite: bool = False  # the guard's own size shows in the value


def _spread(examples: list[Example]) -> list[Example]:
    """One of each pattern and form first. A hidden test gives only floats, drawn anew, unless it is the only call."""
    public = [each for each in examples if not each.hidden]
    wordless = [each for each in examples if not any(isinstance(leaf, str) for leaf in leaves(each.arguments))]
    floats = [
        each
        for each in wordless
        if each.hidden
        and any(
            np.asarray(leaf).dtype.kind == "f"
            for leaf in leaves(each.arguments)
            if not isinstance(leaf, list) or is_numbers(leaf)
        )
    ]
    usable = sorted([*public, *floats] if public else wordless, key=lambda each: -min(size_of(each.arguments), SMALL))
    for key in attrgetter("form"), attrgetter("pattern"):
        firsts = {id(each) for each in {key(each): each for each in reversed(usable)}.values()}
        usable.sort(key=lambda each: id(each) not in firsts)
    return usable


def _telling_in(arguments: Any) -> set[Any]:
    """Its words and settings, but for small counts and round fractions, which any draw might come to."""
    items = (item for leaf in leaves(arguments) for item in (leaf if isinstance(leaf, list) else [leaf]))
    scalars = {item for item in items if type(item) in (int, float, str)}
    return {each for each in scalars if type(each) is str or abs(each) > COMMON or each != round(each, 2)}


def _secrets_of(examples: list[Example], prose: str) -> set[Any]:
    """What only hidden tests pass. It must reach no kit and no report."""
    hidden, public = ([each.arguments for each in examples if each.hidden == side] for side in (True, False))
    tagged = (leaf for leaf in leaves(hidden) if isinstance(leaf, dict) and TAG in leaf)
    code = {each for leaf in tagged for each in leaf.values() if type(each) is str}  # of a function or an object
    return {each for each in _telling_in(hidden) - _telling_in(public) - code if not mentions(prose, str(each))}


def candidates_for(run: SolutionRun, callee: Callee, examples: list[Example]) -> list[Candidate]:
    """Their styles are `real`; `fresh`, which keep what the real calls share; `uneven` and `bold`, where a setting
    may not divide what it did, or lies far off; `lopsided`, `enlarged` and the other edges' names; and `hidden`, a
    hidden test's own."""
    rng = np.random.default_rng(list(hashlib.sha256(callee.name.encode()).digest()))
    habits, found = callee.habits(), []
    calls = [each.parts(each.arguments, habits.spelt) for each in examples]
    secrets = _secrets_of(examples, callee.asked.prose)
    habits.seen = {name: [each for each in seen if each not in secrets] for name, seen in habits.seen.items()}
    hidden = [each for each in examples if each.hidden and size_of(each.arguments) <= SMALL][:HIDDEN_PROBES]
    examples = _spread(examples)
    drawers = [Drawer(callee, habits, example, calls, rng) for example in examples[:EXAMPLES_USED]]
    real = [each for each in examples if not each.hidden]
    small = [each for each in real if size_of(each.arguments) <= SMALL][:REAL_PROBES]
    larger = [each for each in real[:1] if SMALL < size_of(each.arguments) <= MEDIUM]
    for example in larger + small or real[:1]:
        found.append(Candidate(callee.probe(example, example.arguments, True), "real", pattern=example.pattern))
    single = edges.are_single_numbers([call for each in examples for call in each.arguments])
    fresh: list[Drawn] = []
    for number, (drawer, rows) in enumerate(islice(zip(cycle(drawers), cycle(ROWS)), FRESH_PROBES)):
        # The last few keep their sizes, for a function that needs them; some keep the call's own settings.
        settings = number % 5 == 4
        if arguments := drawer.draw(rows, number < FRESH_PROBES - 3, not settings):
            arguments = [edges.grown(call, rng) for call in arguments] if single and number % 2 else arguments
            fresh.append((drawer, arguments))
            found.append(Candidate(callee.probe(drawer.example, arguments, settings), "fresh"))
    dividing = [each for each in drawers if any(one.firmness == "arithmetic" for one in each.assumptions)]
    for drawer, rows in islice(zip(cycle(dividing), cycle(ROWS)), UNEVEN_PROBES):
        if (arguments := drawer.draw(rows, True, True, ("arithmetic",))) and drawer.broken(arguments):
            style = "bold" if drawer.arithmetic_is_stated else "uneven"
            found.append(Candidate(callee.probe(drawer.example, arguments, False), style, doubtful=True))
    branches = any(isinstance(node, ast.If | ast.IfExp) or clamps(node) for node in ast.walk(callee.node))
    bold = [(drawer, each) for drawer, arguments in fresh[: 2 * branches] for each in drawer.bold(arguments)]
    bold = [(drawer, each) for drawer, each in bold if not drawer.broken(each, ("setting", "arithmetic"))]
    bold = sorted((bold[at] for at in rng.permutation(len(bold))[:BOLD_PROBES]), key=lambda b: len(b[0].broken(b[1])))
    found += [Candidate(callee.probe(drawer.example, each, False), "bold", doubtful=True) for drawer, each in bold]
    found += _one_call_changed(callee, fresh[: 6 * branches], departures.for_a_branch, doubtful=True)
    found += islice(_one_call_changed(callee, fresh[:2], departures.at_edges, doubtful=False), 3 * EDGE_PROBES)
    if any(isinstance(node, ast.Compare) for node in ast.walk(callee.node)):
        fullest = sorted(fresh[: 2 * len(ROWS)], key=lambda each: -min(size_of(each[1]), SMALL))[:LIMITS_MET]
        found += _one_call_changed(callee, fullest, partial(departures.where_it_compares, run), doubtful=False)
    found += _one_call_changed(callee, fresh[:6], departures.as_the_question_allows, doubtful=True)
    found += _one_call_changed(callee, fresh[:1], departures.lopsided, doubtful=True)
    found += _one_call_changed(callee, fresh[:3], departures.relabelled, doubtful=True)
    found = [each for each in found if secrets.isdisjoint(_telling_in(each.args))]
    found += [Candidate(callee.probe(each, each.arguments, True), "hidden", doubtful=True) for each in hidden]
    distinct: dict[tuple[str, bool], Candidate] = {}  # a tie that came by chance will be dropped as unsteady
    for each in (each for each in found if size_of(each.args) <= LARGEST):
        distinct.setdefault((json.dumps(encode(each.args)), each.style in ON_A_LIMIT), each)
    return list(distinct.values())


def affordable_calls(run: SolutionRun, callee: Callee, candidates: list[Candidate]) -> int:
    """How many candidates can be weighed. Each is run several times, and one call may fit many models."""
    outcomes = run.outcomes(callee.name, [each.args for each in candidates if each.style == "fresh"][:2])
    work = min((each.steps + each.library_calls for each in outcomes), default=0)
    return max(MOST_WORK // (1 << work.bit_length()), FEWEST_CANDIDATES)


def thinned(candidates: list[Candidate], count: int) -> list[Candidate]:
    """The first few of each style, with twice the share for the fresh ones."""
    turns, seen = {}, Counter[str]()
    for each in candidates:
        turns[each] = seen[each.style] / (1 + (each.style == "fresh")) + each.doubtful
        seen[each.style] += 1
    kept = sorted(candidates, key=turns.__getitem__)[:count]
    return [each for each in candidates if each in kept]


def _one_call_changed(callee: Callee, fresh: list[Drawn], changes: Changes, doubtful: bool) -> Iterator[Candidate]:
    for drawer, arguments in fresh:
        for at in range(len(arguments)):
            for style, calls in changes(callee, drawer, arguments, at).items():
                in_doubt = doubtful and not departures.is_asked_for(style, callee.asked.prose, drawer.example, at)
                for changed in (departures.with_call(arguments, at, call) for call in calls):
                    if not any(each.test in SHAPES for each in drawer.broken(changed)):
                        yield Candidate(callee.probe(drawer.example, changed, False), style, doubtful=in_doubt)
