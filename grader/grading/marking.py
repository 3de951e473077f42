"""Judges every task of a submission that has been run, and writes the verdicts down as marks."""

import traceback
from collections.abc import Container
from functools import partial

import numpy as np

from grader.core.free_form import with_its_form_forgiven
from grader.core.model import DRAWN_OTHERWISE, FULL_MARKS, Finding, TaskResult, score_of
from grader.exercise.task import Task
from grader.grading.doubts import with_doubts_settled
from grader.grading.draws import rests_on_other_draws, with_other_draws_forgiven
from grader.grading.open_questions import leave_to_a_person
from grader.grading.teacher_tests import apply_tests
from grader.grading.written_answers import answer_in_place
from grader.judging.evidence import Evidence
from grader.judging.failures import is_the_machines, may_be_misspelt
from grader.judging.other_forms import as_marked, best_of
from grader.judging.verdict import Verdict
from grader.kinds import kind_of
from grader.repair.credit import credit_slips
from grader.repair.found_answers import found_and_charged_once
from grader.repair.sharing import charged_once
from grader.repair.telling import tell
from grader.runner.protocol import TrialsCutShort


def our_fault(error: Exception, code: str = "grader-fault") -> Finding:
    """The student is told only that it is not their doing; the teacher's copy holds the traceback."""
    return Finding(code=code, repair="".join(traceback.format_exception(error))[-3000:])


def judge(evidence: Evidence, task: Task, partial_credit: bool = True) -> Verdict:
    """Without `partial_credit`, which takes a search, only the status can be relied on."""
    try:
        with np.errstate(all="ignore"):  # students' values overflow
            kind, settled = kind_of(task), partial(_settled, evidence, task, partial_credit)
            verdict = kind.judge(evidence, task)
            if rests_on_other_draws(evidence, task, verdict):
                return Verdict("ungraded", [Finding(code=DRAWN_OTHERWISE)], values=verdict.values)
            verdict = _beyond_doubt(evidence, task, partial_credit, verdict)
            out_of_time = any(finding.code == "limit-total-time" for finding in verdict.findings)
            hopeless = out_of_time or _holds_none(evidence, task, verdict) or may_be_misspelt(verdict.findings)
            if verdict.status not in (*FULL_MARKS, "ungraded") and not task.manual and not hopeless:
                verdict = best_of(verdict, map(settled, kind.bind(evidence, task, verdict)))
            # A function that earned nothing may be a stub.
            verdict.lends = task.called and evidence.called_from_above(task) and verdict.share > 0
    except TrialsCutShort:
        return Verdict("ungraded", [Finding(code="trials-cut-short")])
    except Exception as error:
        return Verdict("ungraded", [our_fault(error)])
    # Without the verdict on an earlier task, a wrong value here may be one that merely follows from it.
    unknown = [id for id in task.needs if id in evidence.verdicts and evidence.verdicts[id].status == "ungraded"]
    if unknown and verdict.status in ("failed", "error"):
        return evidence.unknown_with(evidence.key.tasks[unknown[0]]) or verdict
    if verdict.status == "missing" and (misplaced := evidence.failures.in_markdown(task.names)):
        verdict.findings = [misplaced]
    return verdict


def _beyond_doubt(evidence: Evidence, task: Task, partial_credit: bool, verdict: Verdict) -> Verdict:
    """An answer that may only have drawn other numbers is mostly right, so its credit is sought last."""
    verdict = _settled(evidence, task, partial_credit and not task.free_draws, verdict)
    verdict = with_other_draws_forgiven(evidence, task, with_doubts_settled(evidence, task, verdict))
    if task.free_draws and verdict.lead and partial_credit:
        credit_slips(evidence, task, verdict)
    return verdict


def _wrong_needs(evidence: Evidence, task: Task) -> list[Verdict]:
    return [each for id in task.needs if (each := evidence.verdicts.get(id)) and each.wrong_in_itself]


def _holds_none(evidence: Evidence, task: Task, verdict: Verdict) -> bool:
    """Its values come of a function that returns nothing, so no search of its own code can help."""
    codes = {finding.code for each in _wrong_needs(evidence, task) for finding in each.findings}
    return not task.called and verdict.status == "failed" and "returns-nothing" in codes


def _settled(evidence: Evidence, task: Task, partial_credit: bool, verdict: Verdict) -> Verdict:
    """With the credit that edits of the code show to be due."""
    if task.derived and _wrong_needs(evidence, task) or _holds_none(evidence, task, verdict):
        verdict.lead = None  # its own mistake is sought once the earlier one is corrected
    if may_be_misspelt(verdict.findings) or any(map(is_the_machines, verdict.findings)):
        verdict.lead = None
    if verdict.lead and not task.manual:
        verdict = charged_once(evidence, task, verdict)
    if verdict.found_in and verdict.status == "failed":
        verdict = found_and_charged_once(evidence, task, verdict)
    if verdict.lead and not task.manual and partial_credit:
        credit_slips(evidence, task, verdict)
    return verdict


def mark(
    evidence: Evidence, search: bool, only: str | None = None, unsearched: Container[str] = ()
) -> list[TaskResult]:
    verdicts = [(task, evidence.verdict(task)) for task in evidence.key.tasks.values() if only in (None, task.id)]
    for task, verdict in [*verdicts, *((task, each.outdone_by) for task, each in verdicts if each.outdone_by)]:
        if search and verdict.lead and not task.manual and task.id not in unsearched:
            try:
                with np.errstate(all="ignore"):
                    tell(evidence, task, verdict)
            except Exception as error:  # the marks are fixed by now, and stand
                verdict.findings.append(our_fault(error, "search-failed"))
    results = [_task_result(evidence, task, as_marked(verdict)) for task, verdict in verdicts]
    apply_tests(evidence, results)
    leave_to_a_person(evidence.key, results)
    return results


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
    return with_its_form_forgiven(result) if task.free_names else result


def _written_answer(evidence: Evidence, task: Task) -> str | None:
    strings = [each.value for each in evidence.seen.history.get(task.id, []) if isinstance(each.value, str)]
    submission = evidence.runner.submission
    texts = [
        submission.prose.get(task.id) or answer_in_place(submission, task, list(evidence.key.tasks)),
        *strings[-1:],
    ]
    return "\n\n".join(text.strip() for text in texts if text.strip())[:20_000] or None
