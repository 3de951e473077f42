"""Finds a mistake in code that two answers share, such as a helper of the student's own, so that it costs once.

The proof is one small edit of the shared code that mends both answers.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from grader.core.observations import Place
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.repair.repairs import Repair
from grader.repair.search import search_for
from grader.repair.trials import Suspect


def charged_once(evidence: Evidence, task: Task, verdict: Verdict) -> Verdict:
    """The verdict, less any mistake that an earlier task has paid for."""
    order = list(evidence.key.tasks)
    unpaid = set(range(len(verdict.mistakes) or 1))
    for id in order[: order.index(task.id)]:
        earlier, paid = evidence.key.tasks[id], evidence.verdicts.get(id)
        if not paid or not paid.lead or earlier.manual:
            continue
        first, second = search_for(evidence, earlier, paid).suspect, search_for(evidence, task, verdict).suspect
        shared = {each.place for each in first.statements} & {each.place for each in second.statements}
        for repair in _mending(first, shared) if shared else ():
            for at in [at for at in sorted(unpaid) if second.mending([repair], _others(verdict, at))]:
                paid.shared_statement, verdict.findings[at].credit = repair.statement.place, None
                unpaid.remove(at)
            if not unpaid:
                follows = evidence.resting_on(earlier, "follows", "follow_through")
                return replace(follows, values=verdict.values, shared_statement=paid.shared_statement)
    return verdict


def _others(verdict: Verdict, at: int) -> list[Variation]:
    return verdict.mistakes[:at] + verdict.mistakes[at + 1 :]


def _mending(suspect: Suspect, places: set[Place]) -> Iterator[Repair]:
    """The edits of these statements that take a mistake out of the answer, the likeliest first."""
    if (untried := frozenset(places)) in suspect.tried_in_vain:  # every later wrong answer may share them
        return
    repairs = sorted(
        (each for each in suspect.repairs if each.statement.place in places), key=lambda each: each.edit.tier
    )
    found = False
    for _, group in groupby(repairs[: suspect.tries], lambda each: each.edit.tier):
        alike = list(group)
        for at in range(len(suspect.verdict.mistakes) or 1):
            for repair in suspect.mending(alike, _others(suspect.verdict, at)):
                found = True
                yield repair
    if not found:
        suspect.tried_in_vain.add(untried)
