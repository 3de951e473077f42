"""Finds a mistake in code that two answers share, such as a helper of the student's own, so that it costs once.

The proof is one small edit of the shared code that mends both answers.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from grader.exercise.task import Task
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.repair.trials import Repair, Suspect, suspect_of
from grader.submission.slices import TopLevel


def charged_once(evidence: Evidence, task: Task, verdict: Verdict) -> Verdict:
    """The verdict, less any mistake that an earlier task has paid for."""
    order = list(evidence.key.tasks)
    unpaid = set(range(len(verdict.mistakes) or 1))
    for id in order[: order.index(task.id)]:
        earlier, paid = evidence.key.tasks[id], evidence.verdicts.get(id)
        if not paid or not paid.lead or earlier.manual:
            continue
        first, second = suspect_of(evidence, earlier, paid), suspect_of(evidence, task, verdict)
        places = {statement.place for statement in second.statements}
        for repair in _mending(first, [statement for statement in first.statements if statement.place in places]):
            for at in [at for at in sorted(unpaid) if any(second.mending([repair], second.mistakes[at]))]:
                paid.shared_statement, verdict.findings[at].credit = repair.statement.place, None
                unpaid.remove(at)
            if not unpaid:
                follows = evidence.resting_on(earlier, "follows", "follow_through")
                return replace(follows, values=verdict.values, shared_statement=paid.shared_statement)
    return verdict


def is_an_attempt(evidence: Evidence, task: Task, verdict: Verdict) -> bool:
    """A wrong function is more than a stub if it earned something, or if one edit mends it."""
    if verdict.share or not verdict.lead:
        return bool(verdict.share)
    suspect = suspect_of(evidence, task, verdict)
    return any(_mending(suspect, suspect.statements))


def _mending(suspect: Suspect, statements: list[TopLevel]) -> Iterator[Repair]:
    """The edits of these statements that take a mistake out of the answer, the likeliest first."""
    repairs = suspect.repairs(statements)
    for tier, mistake in product(sorted({repair.edit.tier for repair in repairs}), suspect.mistakes):
        yield from suspect.mending([repair for repair in repairs if repair.edit.tier == tier], mistake)
