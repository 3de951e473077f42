"""Answers that draw from a seed in another way than the solution, where the question leaves the way open.

Other numbers are then a mistake only if one small edit mends them, and does more than draw in another order.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

from grader.binding.forms import in_form
from grader.core.model import DRAWN_OTHERWISE, Finding, Status
from grader.edits.source import DRAW
from grader.exercise.alignment import agree
from grader.exercise.derived.shapes import size_of, with_generator_seeded
from grader.exercise.key import Key, PublicKey
from grader.exercise.matching import Matcher
from grader.exercise.task import Probe, Task
from grader.grading.samples import Samples
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.kinds import kind_of
from grader.observer.invoke import TAG
from grader.repair.credit import credit_slips
from grader.repair.repairs import MOVES, Repair
from grader.repair.search import search_for
from grader.repair.trials import AMPLE_STEPS

SEED = re.compile(r"seed|random_state|semilla|seme")
SEEDING = re.compile(r"(seed|default_rng|RandomState)\([^)]|random_state")
NEVER_BY_CHANCE = "returns-nothing", "changes-argument"
SEEDS = 200
PROBES_SAMPLED = 2
SEEDS_COMPARED = 6  # to see which results they change
LARGEST_SAMPLED = 400  # items of a probe's arguments and result


def with_other_draws_forgiven(evidence: Evidence, task: Task, verdict: Verdict) -> Verdict:
    if not task.free_draws or verdict.status != "failed" or verdict.root:
        return verdict
    if _is_wrong_unseeded(evidence, task, verdict) if task.unseeded else _is_wrong(evidence, task, verdict):
        return verdict
    if failed := _in_what_no_seed_changes(evidence, task):
        return failed
    status: Status = "passed" if task.tests else "ungraded"  # the teacher's tests then have the last word
    provisional = task.unseeded and not evidence.key.reference
    return Verdict(status, [Finding(code=DRAWN_OTHERWISE)], values=verdict.values, provisional=provisional)


def _is_wrong(evidence: Evidence, task: Task, verdict: Verdict) -> bool:
    if verdict.findings[0].cause and not _may_be_alike_by_chance(evidence, task, verdict):
        return True
    if not (mend := search_for(evidence, task, verdict).mend_of(0) if verdict.lead else None):
        return False
    differs = (each.lie_apart for each in _samples(evidence, task, verdict))
    return not _may_only_change_the_draws(mend.repair) or any(differs)


def _is_wrong_unseeded(evidence: Evidence, task: Task, verdict: Verdict) -> bool:
    """Where results are only distributed otherwise, a small edit must show that it is no other method."""
    if not verdict.lead or verdict.findings[0].code in NEVER_BY_CHANCE:
        return verdict.findings[0].cause
    search = search_for(evidence, task, verdict)
    seeds_itself = any(SEEDING.search(each.source) for each in search.suspect.statements)
    for each in _samples(evidence, task, verdict):
        if each.break_what_never_varies or (not seeds_itself and (each.miss_the_estimate or each.never_vary)):
            return True
        if (each.lie_apart or each.vary_in_less) and (mend := search.mend_of(0)):
            return not SEEDING.search(mend.repair.line)
    return False


def rests_on_other_draws(evidence: Evidence, task: Task, verdict: Verdict) -> bool:
    """It is then judged once the solution's function has been put in."""
    earlier = (
        evidence.verdicts[id] for id in task.needs if id in evidence.verdicts and evidence.key.tasks[id].unseeded
    )
    return verdict.status == "failed" and any(one.code == DRAWN_OTHERWISE for each in earlier for one in each.findings)


def _may_be_alike_by_chance(evidence: Evidence, task: Task, verdict: Verdict) -> bool:
    """It chooses among a few results by a draw."""
    if verdict.findings[0].code != "ignores-input" or not verdict.lead:
        return False
    return any(DRAW.search(each.source) for each in search_for(evidence, task, verdict).suspect.statements)


def _in_what_no_seed_changes(evidence: Evidence, task: Task) -> Verdict | None:
    """A class that draws may have other methods, which are held to the solution's like any."""
    if task.kind != "class" or not (key := _key_without_draws(evidence.key, task.id)):
        return None
    # On its own fresh probes, the draws would be compared again.
    task = replace(task, fresh=lambda rng: key.probes[task.id])
    verdict = kind_of(task).judge(steady := replace(evidence, key=key), task)
    if not (verdict.wrong_in_itself and verdict.lead):
        return None
    search_for(steady, task, verdict)  # which the verdict keeps, for its line
    credit_slips(steady, task, verdict)
    return verdict


@lru_cache(maxsize=32)
def _key_without_draws(key: PublicKey, id: str) -> Key | None:
    if not key.reference:
        return None
    task, drawn = key.tasks[id], set[str]()
    for probe in key.probes[id]:
        first, *others = _over_seeds(key, task, probe, range(SEEDS_COMPARED))
        labels = first if all(isinstance(each, dict) for each in [first, *others]) else ()
        drawn |= {label for label in labels if not all(agree(o.get(label), first[label], task) for o in others)}
    probes = deepcopy(key.probes[id])
    for step in (step for probe in probes for step in probe.args[0]["steps"] if step["label"] in drawn):
        step["label"] = ""
    return Key([*key.tasks.values()], {**key.probes, id: probes}, key.reference) if drawn else None


def _over_seeds(key: PublicKey, task: Task, probe: Probe, seeds: range) -> list[Any]:
    """What the solution gives."""
    assert key.reference
    seeded = Key([*key.tasks.values()], {task.id: [_with_seed(task, probe, seed) for seed in seeds]}, key.reference)
    return [seeded.expected(task, (), at) for at in range(len(seeds))]


def _may_only_change_the_draws(repair: Repair) -> bool:
    """It moves a line, or turns the sign of a draw."""
    unsigned = {re.sub(r"[-+() ]", "", each) for each in (repair.edit.source, repair.statement.source)}
    return repair.edit.kind in MOVES or len(unsigned) == 1 and bool(DRAW.search(repair.line))


def _samples(evidence: Evidence, task: Task, verdict: Verdict) -> Iterator[Samples]:
    """On the failing probes with the largest results, which show the most."""
    if not task.called or not evidence.key.reference:
        return
    matcher, probes, attempt = Matcher(evidence.key, task), evidence.key.probes[task.id], verdict.lead
    failing = [case for case, each in enumerate(attempt.readings) if not matcher.agrees(each, [()], case)]
    sizes = {case: size_of(matcher.want((), case)) for case in failing}
    small = [case for case in failing if sizes[case] + size_of([*probes[case].args]) <= LARGEST_SAMPLED]
    for case in sorted(small, key=lambda case: -sizes[case])[:PROBES_SAMPLED]:
        seeded = [_with_seed(task, probes[case], seed) for seed in range(SEEDS)]
        if repr(seeded[0]) == repr(seeded[1]):  # it seeds itself
            return
        cases: list[Any] = [(at, in_form(each.args, attempt.form)) for at, each in enumerate(seeded)]
        own = evidence.runner.probe(attempt.function.name, cases, {}, AMPLE_STEPS)
        if len(own) == SEEDS and not any(each.failure for each in own):
            right = _over_seeds(evidence.key, task, probes[case], range(SEEDS, 2 * SEEDS))
            yield Samples([each.value for each in own], right, roughly=task.unseeded)


def _with_seed(task: Task, probe: Probe, seed: int) -> Probe:
    names = chain(task.parameters, repeat(""))
    return Probe(tuple(_reseeded(arg, name, seed) for name, arg in zip(names, probe.args, strict=False)))


def _reseeded(value: Any, name: Any, seed: int) -> Any:
    if isinstance(value, list):
        return [_reseeded(item, "", seed) for item in value]
    if isinstance(value, dict) and value.get(TAG) == "expression":
        return with_generator_seeded(value, seed)
    if isinstance(value, dict):
        return {key: _reseeded(item, key, seed) for key, item in value.items()}
    return seed if type(value) is int and SEED.search(str(name)) else value
