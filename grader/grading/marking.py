"""Judges every task of a submission that has been run, and writes the verdicts down as marks."""

import traceback
from contextlib import suppress

import numpy as np

from grader.core.model import FULL_MARKS, Finding, TaskResult, score_of
from grader.exercise.task import Task
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.kinds import kind_of
from grader.repair.locate import Search
from grader.repair.sharing import charged_once, is_an_attempt


def our_fault(error: Exception) -> Finding:
    """The student is told only that it is not their doing; the teacher's copy holds the traceback."""
    return Finding(code="grader-fault", repair="".join(traceback.format_exception(error))[-3000:])


def judge(evidence: Evidence, task: Task) -> Verdict:
    try:
        with np.errstate(all="ignore"):  # students' values overflow
            verdict = kind_of(task).judge(evidence, task)
            if verdict.lead and not task.manual:
                verdict = charged_once(evidence, task, verdict)
            if task.called and evidence.called_from_above(task):
                verdict.lends = is_an_attempt(evidence, task, verdict)
    except Exception as error:
        return Verdict("ungraded", [our_fault(error)])
    # Without the verdict on an earlier task, a wrong value here may be one that merely follows from it.
    unknown = [id for id in task.needs if id in evidence.verdicts and evidence.verdicts[id].status == "ungraded"]
    if unknown and verdict.status in ("failed", "error"):
        return evidence.unknown_with(evidence.key.tasks[unknown[0]]) or verdict
    if verdict.status == "missing" and (misplaced := evidence.failures.in_markdown(task.names)):
        verdict.findings = [misplaced]
    return verdict


def mark(evidence: Evidence, search: bool, only: str | None = None) -> list[TaskResult]:
    verdicts = [(task, evidence.verdict(task)) for task in evidence.key.tasks.values() if only in (None, task.id)]
    searcher = Search(evidence)
    for task, verdict in verdicts:
        if search and verdict.lead and not task.manual:
            with suppress(Exception), np.errstate(all="ignore"):  # the marks stand whatever happens to the search
                searcher.locate(task, verdict)
    return [_task_result(evidence, task, verdict) for task, verdict in verdicts]


def _task_result(evidence: Evidence, task: Task, verdict: Verdict) -> TaskResult:
    result = TaskResult(id=task.id, status=verdict.status, score=None, max_score=task.points)
    result.findings, result.pictures = verdict.findings, verdict.pictures
    if task.manual:
        for finding in verdict.findings:
            finding.credit, finding.cause = None, False
        if verdict.status in FULL_MARKS:
            result.findings = [Finding(code="advice-right")]
        result.status, result.answer = "manual", _written_answer(evidence, task)
    elif verdict.status != "ungraded":
        result.score = task.points if verdict.status in FULL_MARKS else score_of(task.points, verdict.findings)
        result.root, result.provisional = verdict.root, verdict.provisional
    return result


def _written_answer(evidence: Evidence, task: Task) -> str | None:
    strings = [each.value for each in evidence.seen.history.get(task.id, []) if isinstance(each.value, str)]
    texts = [evidence.runner.submission.prose.get(task.id, ""), *strings[-1:]]
    return "\n\n".join(text.strip() for text in texts if text.strip())[:20_000] or None
