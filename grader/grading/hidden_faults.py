"""A function or class that passes its own probes may still be wrong on what a later task gives it."""

from collections.abc import Callable, Container
from itertools import islice

from msgspec.structs import replace

from grader.core.model import FULL_MARKS, Finding, Result, TaskResult, score_of
from grader.exercise.reference import Reference
from grader.exercise.task import Task
from grader.grading.corrections import corrected, corrections_of
from grader.judging.evidence import Evidence
from grader.judging.failures import may_be_misspelt
from grader.judging.symptoms import CREDIT_FOR_A_SLIP
from grader.judging.verdict import put_at
from grader.submission.reader import Submission

HELPERS_TRIED = 5


def _is_wrong(mark: TaskResult) -> bool:
    raised = any(each.code == "raised" for each in mark.findings) and not may_be_misspelt(mark.findings)
    return not mark.root and (mark.status == "failed" or (mark.status == "error" and raised))


def charge_helpers(
    marks: dict[str, TaskResult],
    evidence: Evidence,
    reference: Reference,
    mended: Container[str],
    regrade: Callable[[Submission], Result],
) -> None:
    """If a failed task is right with the solution's helper in the place of the student's, that helper pays instead."""

    def right_with(helper: Task, users: list[str], nudged: bool = False) -> list[TaskResult]:
        result = regrade(corrected(evidence.runner.submission, corrections_of(evidence, reference, helper, nudged)))
        return [each for each in result.tasks if each.id in users and each.status in FULL_MARKS]

    tasks = evidence.key.tasks
    failed = [id for id, mark in marks.items() if _is_wrong(mark) and id not in mended]
    alone = [id for id in failed if all(marks[each].status == "passed" for each in tasks[id].needs)]
    helpers = dict.fromkeys(each for id in alone for each in reversed(tasks[id].needs) if tasks[each].called)
    nearest = {*islice(helpers, HELPERS_TRIED)}
    for helper in (each for id, each in tasks.items() if id in nearest):  # a later one may only pass the fault on
        users = [id for id, mark in marks.items() if _is_wrong(mark) and id != helper.id]
        if not any(id in alone and helper.id in tasks[id].needs for id in users):
            continue
        if not (function := evidence.functions.get(helper.names[0])):
            continue
        righted = sorted(right_with(helper, users), key=lambda each: each.id not in alone)
        if not any(each.id in alone for each in righted):
            continue
        if not any(each.id in alone for each in right_with(helper, users, nudged=True)):
            marks.update({each.id: replace(each, pictures=marks[each.id].pictures) for each in righted})
            continue  # rounding decides a tie in those tasks, so the student's values are as right as the solution's
        params = {"what": helper.names[0], "task": righted[0].id}
        finding = Finding(code="wrong-in-use", cause=True, params=params, credit=CREDIT_FOR_A_SLIP)
        paying = marks[helper.id]
        paying.status, paying.findings = "failed", [put_at(finding, function.place, evidence.texts)]
        paying.score = score_of(paying.max_score, paying.findings)
        for each in righted:
            each.status, each.root, each.pictures = "follow_through", helper.id, marks[each.id].pictures
            each.findings = [Finding(code="follows", params={"task": helper.id})]
            marks[each.id] = each
