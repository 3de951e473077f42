"""Finds a mistake in code that two answers share, such as a helper of the student's own, so that it costs once.

The proof is one small edit of the shared code that mends both answers.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.search.repairs import Repair, Suspect, suspect_of
from grader.task import Task


def charged_once(evidence: Evidence, task: Task, verdict: Verdict) -> Verdict:
    """The verdict, less any mistake that an earlier task has paid for."""
    order, deadline = list(evidence.key.tasks), evidence.session.deadline
    unpaid = set(range(len(verdict.mistakes) or 1))
    for id in order[: order.index(task.id)]:
        earlier, paid = evidence.key.tasks[id], evidence.verdicts.get(id)
        if not paid or not paid.lead or earlier.manual:
            continue
        first, second = suspect_of(evidence, earlier, paid, deadline), suspect_of(evidence, task, verdict, deadline)
        for repair in _shared_repairs(first, second):
            for at in [at for at in sorted(unpaid) if any(second.mending([repair], second.mistakes[at]))]:
                paid.shared_statement, verdict.findings[at].credit = repair.statement.place, None
                unpaid.remove(at)
            if not unpaid:
                follows = evidence.resting_on(earlier, "follows", "follow_through")
                return replace(follows, values=verdict.values, shared_statement=paid.shared_statement)
    return verdict


def _shared_repairs(first: Suspect, second: Suspect) -> Iterator[Repair]:
    """The edits of statements that both rest on which take a mistake out of the first, the likeliest first."""
    places = {statement.place for statement in second.statements}
    repairs = first.repairs([statement for statement in first.statements if statement.place in places])
    for tier, mistake in product(sorted({repair.edit.tier for repair in repairs}), first.mistakes):
        yield from first.mending([repair for repair in repairs if repair.edit.tier == tier], mistake)
