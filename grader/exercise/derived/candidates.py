"""Candidate probes for one function or class, and the weeding out of those on which right answers may differ."""

import ast
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, compare
from grader.core.observations import Outcome
from grader.exercise.alignment import aligned
from grader.exercise.derived import edges, leniency
from grader.exercise.derived.calls import Callee, Example
from grader.exercise.derived.fresh import Freshener, is_numbers, leaves, size_of
from grader.exercise.derived.solution_run import SolutionRun
from grader.exercise.task import Task
from grader.observer.values import Estimator, Opaque, decode, encode

ROWS = (7, 10, 8, 15, 12, 24)
FRESH_PROBES = 18
REAL_PROBES = 12
SMALL = 300  # items of a call that is a probe as it stands
LARGEST = 30_000
EXAMPLES_USED = 9
EDGE_PROBES = 10


@dataclass(eq=False)
class Candidate:
    args: list[Any]
    style: str  # `fresh`, `real`, or the edge that it is at: `degenerate`, `saturated`, `tied`
    value: Any = None  # what the solution gives
    only_finite: bool = False  # the guard's own size shows in the value


def agree(got: Any, want: Any, task: Task) -> bool:
    try:
        compare(*aligned(got, want, task), task.rtol, task.atol)
    except Mismatch:
        return False
    return True


def agrees(outcome: Outcome, candidate: Candidate, task: Task) -> bool:
    if outcome.failure or candidate.only_finite:
        return not outcome.failure and is_finite(outcome.value)
    return agree(outcome.value, candidate.value, task)


def is_finite(value: Any) -> bool:
    floats = [leaf for leaf in leaves(value) if not isinstance(leaf, dict | str) and leaf is not None]
    arrays = [np.asarray(leaf) for leaf in floats if not isinstance(leaf, list) or all(type(x) is float for x in leaf)]
    return all(np.isfinite(array).all() for array in arrays if array.dtype.kind == "f")


def is_readable(value: Any, attributes: list[str]) -> bool:
    """It is plain data, or objects with attributes that students were told of."""
    objects = [leaf for leaf in leaves(value) if isinstance(leaf, Estimator) and not leaf.params]
    named = [{name: item for name, item in each.fitted.items() if name in attributes} for each in objects]
    plain = value is not None and not any(isinstance(leaf, Opaque) for leaf in leaves(value))
    return plain and all(each and is_readable(each, attributes) for each in named)


def _spread(examples: list[Example]) -> list[Example]:
    """One of each form first. A hidden test gives only floats, which are drawn anew, unless it is the only call."""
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
    firsts = list({each.form: each for each in reversed(usable)}.values())[::-1]
    return firsts + [each for each in usable if not any(each is first for first in firsts)]


def candidates_for(callee: Callee, examples: list[Example]) -> list[Candidate]:
    rng = np.random.default_rng(list(hashlib.sha256(callee.name.encode()).digest()))
    examples, habits, found = _spread(examples), callee.habits(), []
    fresh: list[tuple[Example, list[dict[str, Any]]]] = []
    plan = islice(zip(cycle(examples[:EXAMPLES_USED]), cycle(ROWS)), FRESH_PROBES)
    for number, (example, rows) in enumerate(plan):
        # The last few keep their sizes, for a function that needs them; some keep the call's own settings.
        freshen = Freshener(example.arguments, habits, rng, rows, shrink=number < FRESH_PROBES - 3)
        settings = number % 5 == 4
        arguments = [freshen.arguments(each, not settings) for each in example.arguments]
        fresh.append((example, arguments))
        found.append(Candidate(callee.probe(example, arguments, settings), "fresh"))
    real = [each for each in examples if not each.hidden]
    small = [each for each in real if size_of(each.arguments) <= SMALL][:REAL_PROBES]
    found += [Candidate(callee.probe(each, each.arguments, True), "real") for each in small or real[:1]]
    found += islice(_at_edges(callee, fresh[:2]), 3 * EDGE_PROBES)
    distinct = {json.dumps(encode(each.args)): each for each in reversed(found) if size_of(each.args) <= LARGEST}
    return list(distinct.values())[::-1]


def _at_edges(callee: Callee, fresh: list[tuple[Example, list[dict[str, Any]]]]) -> Iterator[Candidate]:
    prose = callee.asked.prose
    compared = [side for n in ast.walk(callee.node) if isinstance(n, ast.Compare) for side in n.comparators]
    levels = [float(n.value) for n in compared if isinstance(n, ast.Constant) and isinstance(n.value, int | float)]
    for example, arguments in fresh:
        for at, call in enumerate(arguments):
            styles = {
                "saturated": edges.saturated(call) if leniency.GUARD.search(prose) else [],
                "tied": edges.tied(call, levels) if compared else [],
                "degenerate": edges.degenerate(call) if leniency.EDGE.search(prose) else [],
            }
            for style, changed in styles.items():
                for each in islice(changed, EDGE_PROBES):
                    yield Candidate(callee.probe(example, [*arguments[:at], each, *arguments[at + 1 :]], False), style)


def _nudged(value: Any, rng: np.random.Generator) -> Any:
    """As rounding errors would move it."""
    if isinstance(value, dict):
        return {key: _nudged(item, rng) for key, item in value.items()}
    if isinstance(value, list):
        return [_nudged(item, rng) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.where(value % 1 == 0, value, value * (1 + 1e-11 * rng.normal(size=value.shape)))
    return value


def sound(run: SolutionRun, task: Task, candidates: list[Candidate]) -> tuple[list[Candidate], str]:
    """Those on which the solution gives one steady, plain value; and, if there are none, the trouble."""
    name, rng, troubles = task.names[0], np.random.default_rng(0), []
    outcomes = run.outcomes(name, [each.args for each in candidates])
    # A gap is part of a right answer only if real data gives one too.
    gaps = any(each.style == "real" and not is_finite(o.value) for each, o in zip(candidates, outcomes, strict=True))
    kept = []
    for candidate, outcome in zip(candidates, outcomes, strict=True):
        candidate.value = outcome.value
        nudged = [] if candidate.style == "tied" else [_nudged(decode(encode(candidate.args)), rng)]
        if outcome.failure or not (gaps or is_finite(outcome.value)):
            troubles.append("fails")
        elif not is_readable(outcome.value, task.attributes) or (task.kind == "class" and not outcome.value):
            troubles.append("unreadable")
        elif not agrees(run.outcomes(name, [candidate.args], turn=1)[0], candidate, task):
            troubles.append("random")
        elif all(agrees(each, candidate, task) for each in run.outcomes(name, nudged)):
            kept.append(candidate)
    if troubles.count("random") > len(kept) / 4:
        return [], "random"
    return kept, "" if kept else max(troubles, key=troubles.count, default="fails")
