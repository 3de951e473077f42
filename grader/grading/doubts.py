"""A failure that shows only on a probe which a right answer might not expect. It counts if one small edit mends it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from grader.exercise.key import Key, PublicKey, draw_probes
from grader.exercise.task import Hook, Probe, Task
from grader.judging.evidence import Evidence
from grader.judging.stand_ins import wrong_helpers
from grader.judging.verdict import Verdict
from grader.kinds import kind_of
from grader.repair.credit import credit_slips
from grader.repair.search import Search, search_for

PROBES_BESIDE = 3  # a borderline one, so that an edit cannot be fitted to it


@lru_cache(maxsize=32)
def _keys_in_doubt(key: PublicKey, id: str) -> list[tuple[Key, Callable[[Search], object]]]:
    """Each with what shows that a failure on its probes is a mistake. Rounding may spoil any one that is borderline."""
    task = key.tasks[id]

    def drawn(probes: Hook | None) -> list[Probe]:
        return draw_probes(replace(task, probes=probes), None) if probes else []

    sets: list[tuple[list[Probe], Callable[[Search], object]]]
    sets = [(drawn(task.doubtful), lambda search: search.mend_of(0))] if task.doubtful else []
    sets += [([*key.probes[id][:PROBES_BESIDE], each], _is_on_the_other_side) for each in drawn(task.borderline)]
    return [(Key([*key.tasks.values()], {**key.probes, id: own}, key.reference), test) for own, test in sets]


def _is_on_the_other_side(search: Search) -> bool:
    """No rounding error is mended by another comparison alone."""
    comparisons = [each for each in search.suspect.first_repairs if each.edit.kind == "comparison"]
    return bool(search.suspect.mending(comparisons, []))


def with_doubts_settled(evidence: Evidence, task: Task, verdict: Verdict) -> Verdict:
    return verdict.status == "passed" and _confirmed_failure(evidence, task) or verdict


def _confirmed_failure(evidence: Evidence, task: Task) -> Verdict | None:
    """Of an answer that is right on all the other probes. A wrong function that it calls may be all that shows."""
    for key, is_mended in _keys_in_doubt(evidence.key, task.id) if evidence.key.reference else ():
        verdict = kind_of(task).judge(wider := replace(evidence, key=key), task)
        if not (verdict.wrong_in_itself and verdict.lead):
            continue
        called = {name for outcome in verdict.lead.outcomes for name in outcome.touched}
        if not wrong_helpers(evidence, task, called) and is_mended(search_for(wider, task, verdict)):
            credit_slips(wider, task, verdict)
            return verdict
    return None
