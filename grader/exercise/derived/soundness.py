"""Runs the solution on candidate probes, and weeds out those on which right answers may differ."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, numbers, same
from grader.core.observations import Outcome
from grader.exercise.alignment import agree
from grader.exercise.derived import leniency
from grader.exercise.derived.calls import Callee
from grader.exercise.derived.candidates import ON_A_LIMIT, Candidate
from grader.exercise.derived.shapes import alike_in_runs, has_runs, leaves, shape_of
from grader.exercise.derived.solution_run import SolutionRun
from grader.exercise.task import Task
from grader.observer.values import Estimator, Opaque, decode, encode

NUDGES = 2
ROUNDING, STALLED = 1e-14, 1e-6


def agrees(outcome: Outcome, candidate: Candidate, task: Task) -> bool:
    if outcome.failure or candidate.only_finite:
        return not outcome.failure and is_finite(outcome.value)
    return agree(outcome.value, candidate.value, task)


def is_finite(value: Any) -> bool:
    return not _gaps_in(value)


def _gaps_in(value: Any) -> set[str]:
    floats = [leaf for leaf in leaves(value) if not isinstance(leaf, dict | str) and leaf is not None]
    arrays = [np.asarray(leaf) for leaf in floats if not isinstance(leaf, list) or all(type(x) is float for x in leaf)]
    tests = {"nan": np.isnan, "inf": np.isinf}
    return {kind for array in arrays if array.dtype.kind in "fc" for kind, test in tests.items() if test(array).any()}


def is_readable(value: Any, attributes: list[str]) -> bool:
    """It is plain data, or objects with attributes that students were told of."""
    objects = [leaf for leaf in leaves(value) if isinstance(leaf, Estimator) and not leaf.params]
    named = [{name: item for name, item in each.fitted.items() if name in attributes} for each in objects]
    plain = value is not None and not any(isinstance(leaf, Opaque) for leaf in leaves(value))
    return plain and all(each and is_readable(each, attributes) for each in named)


def _nudged(value: Any, rng: np.random.Generator, runs: bool) -> Any:
    """As rounding errors would move it. With `runs`, equal neighbours are no accident."""
    if isinstance(value, dict):
        return {key: _nudged(item, rng, runs) for key, item in value.items()}
    if isinstance(value, list):
        return [_nudged(item, rng, runs) for item in value]
    if isinstance(value, float):
        return float(_nudged(np.array(value), rng, runs))
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        noise = np.asarray(rng.normal(size=value.shape))
        noise = alike_in_runs(noise, value) if runs else noise
        with np.errstate(invalid="ignore"):
            return np.where(value % 1 == 0, value, value * (1 + 1e-11 * noise))
    return value


def without_random_steps(run: SolutionRun, task: Task, candidates: list[Candidate]) -> list[str]:
    """The methods and attributes that differ from run to run. They are no longer compared, if any others are left."""
    sessions = [each.args for each in candidates]
    steady, random = set[str](), set[str]()
    for one, other in zip(*(run.outcomes(task.names[0], sessions, turn) for turn in (0, 1)), strict=True):
        for label, value in one.value.items() if isinstance(one.value, dict) and other.value else ():
            alike = json.dumps(encode(other.value.get(label))) == json.dumps(encode(value))  # as text, NaN equals NaN
            (steady if alike else random).add(re.sub(r".* › |\(.*", "", label))
    if not steady - random:
        return []
    for step in (step for [session] in sessions for step in session["steps"] if step["name"] in random):
        step["label"] = ""
    return sorted(random)


def sound(run: SolutionRun, task: Task, callee: Callee, candidates: list[Candidate]) -> tuple[list[Candidate], str]:
    """Those on which the solution gives one steady, plain value; and, if there are none, the trouble."""
    name, rng, troubles = task.names[0], np.random.default_rng(0), []
    outcomes = run.outcomes(name, [each.args for each in candidates])
    # A gap is part of a right answer only if real data gives one too, or if the question asks for it.
    gaps = any(each.style == "real" and not is_finite(o.value) for each, o in zip(candidates, outcomes, strict=True))
    asked = leniency.gaps_asked_for(callee.node, callee.asked.prose)
    real = leaves([record["arguments"] for record in callee.records])
    runs = any(has_runs(leaf) for leaf in real if isinstance(leaf, np.ndarray))
    kept, unsteady = [], []
    for candidate, outcome in zip(candidates, outcomes, strict=True):
        candidate.value, candidate.steps = outcome.value, outcome.steps
        nudged = [
            _nudged(decode(encode(candidate.args)), rng, runs)
            for _ in range(NUDGES * (candidate.style not in (*ON_A_LIMIT, "repeated")))
        ]
        nudged = [each for each in nudged if encode(each) != encode(candidate.args)]
        moved = [] if outcome.failure else run.outcomes(name, nudged)
        if outcome.failure or not (gaps or _gaps_in(outcome.value) <= asked):
            troubles.append("fails")
        elif not is_readable(outcome.value, task.attributes) or (task.kind == "class" and not outcome.value):
            troubles.append("unreadable")
        elif not agrees(run.outcomes(name, [candidate.args], turn=1)[0], candidate, task):
            troubles.append("random")
        elif all(agrees(each, candidate, task) for each in moved):
            candidate.scale = _scale(candidate.value, [each.value for each in moved])
            kept.append(candidate)
        elif candidate.style == "real":
            unsteady.append(candidate)
    if not any(_is_void(each.value) for each in kept if each.style == "real"):
        for each in (each for each in kept if each.style == "fresh"):
            each.doubtful |= _is_void(each.value)  # a library may refuse to give nothing
    if troubles.count("random") > len(kept) / 4:
        return [], "random"
    kept += [] if any(not each.doubtful for each in kept) else unsteady
    return kept, "" if kept else max(troubles, key=troubles.count, default="fails")


def without_stalled(candidates: list[Candidate], callee: Callee) -> list[Candidate]:
    """A search that closes in on one of its own bounds was given an input that it is not meant for."""
    typed = (node.value for node in ast.walk(callee.node) if isinstance(node, ast.Constant))
    bounds = [each for each in typed if isinstance(each, int | float) and not 0 < abs(each) < STALLED]

    def stalled(each: Candidate) -> bool:
        return isinstance(each.value, float) and any(ROUNDING < abs(each.value - bound) < STALLED for bound in bounds)

    searches = any(isinstance(node, ast.While | ast.For) for node in ast.walk(callee.node))
    unusual = searches and not any(stalled(each) for each in candidates if each.style == "real")
    return [each for each in candidates if not (unusual and stalled(each))]


def _is_void(value: Any) -> bool:
    return any(0 in shape_of(leaf) or isinstance(leaf, dict) and not leaf for leaf in leaves(value))


def _scale(value: Any, moved: list[Any]) -> float:
    """The size of a result that is small in its own right, and not what rounding left of a zero; or else 1."""
    with suppress(Mismatch):
        if moved and numbers(value).all() and all(same(each, value, atol=0) for each in moved):
            return min(float(np.abs(numbers(value)).max(initial=0)), 1.0) or 1.0
    return 1.0
