"""Grades a submission again with small changes, so that a guard costs nothing and one mistake costs once."""

import ast
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from grader.core.model import FULL_MARKS, MAY_BE_RIGHT, ONE_OF_MANY, POINTS_LOST, Finding, Result, TaskResult
from grader.edits.guards import with_guards
from grader.exercise.model import Exercise
from grader.exercise.task import Task
from grader.grading.corrections import Correction, corrected, corrections_of, mended, with_its_inputs
from grader.grading.hidden_faults import charge_helpers
from grader.judging.evidence import Evidence
from grader.judging.failures import may_be_misspelt
from grader.judging.stand_ins import shows_no_work
from grader.judging.symptoms import CREDIT_FOR_A_SLIP
from grader.observer.syntax import bound_names, read_names
from grader.repair.repairs import Repair
from grader.repair.search import search_for
from grader.submission.reader import Submission

ROOTS_FOLLOWED = 8
# Takes the ids of the tasks whose mistakes are worth a search.
Regrade = Callable[[Submission, Container[str]], "Grading"]


@dataclass
class Grading:
    result: Result
    evidence: Evidence
    mends: dict[str, Repair]  # by task, the one edit that puts its answer right


def mends_in(evidence: Evidence, searched: Container[str]) -> dict[str, Repair]:
    """To be asked while the kernel lives. Marking has mostly found them already."""
    mends = {}
    for id, verdict in evidence.verdicts.items():
        if id in searched and verdict.lead and verdict.wrong_in_itself and not evidence.key.tasks[id].manual:
            with suppress(Exception), np.errstate(all="ignore"):  # the solution's answer can do without it
                if mend := search_for(evidence, evidence.key.tasks[id], verdict).mend_of(0):
                    mends[id] = mend.repair
    return mends


def needs_second_chances(exercise: Exercise) -> bool:
    """The solution cannot go on from a student's object, nor from values that no author has said how to read."""
    return any(task.derived or task.kind == "class" for task in exercise.tasks)


def reconsider(exercise: Exercise, first: Grading, regrade: Regrade) -> Result:
    result, evidence = first.result, first.evidence
    tasks = {task.id: task for task in exercise.tasks}
    marks = {each.id: each for each in result.tasks}
    submission = _forgive_guards(tasks, marks, evidence.runner.submission, regrade)
    if exercise.reference:
        _follow_through(exercise, marks, first, submission, regrade)
        charge_helpers(marks, evidence, exercise.reference, first.mends, lambda again: regrade(again, ()).result)
    else:
        _wait(tasks, marks)
    result.tasks = list(marks.values())
    return result


def follow_strange_values(exercise: Exercise, first: Grading, regrade: Regrade) -> Result:
    """The solution goes on from a student's wrong values, unless they are too strange for it, or made a cell raise."""
    marks = {each.id: each for each in first.result.tasks}
    tasks = first.evidence.key.tasks
    stopped = {id: _wrong_sources(first.evidence, task) for id, task in tasks.items() if not task.manual}
    roots = {marks[id].root or id for each in stopped.values() for id in each}
    roots = {id for id in roots if marks[id].status == "failed"}
    crashed = {id for id, each in first.evidence.verdicts.items() if each.status == "error" and not each.root}
    roots |= {id for id in crashed if not may_be_misspelt(marks[id].findings)}
    if roots and exercise.reference:
        chosen = {
            id: mark
            for id, mark in marks.items()
            if id in roots or ((crashed or stopped.get(id) or not tasks[id].called) and _is_open(tasks[id], mark))
        }
        spared = {id for id, mark in chosen.items() if id not in roots}
        _follow_through(exercise, chosen, first, first.evidence.runner.submission, regrade, spared)
        first.result.tasks = list((marks | chosen).values())
    return first.result


def _read_for(evidence: Evidence, task: Task) -> list[str]:
    """The earlier tasks whose answers the student's cells for this one use, which the solution's need not."""
    units = (each.statements for each in evidence.runner.submission.units)
    own = (node for nodes in units if any(bound_names(each) & {*task.names} for each in nodes) for node in nodes)
    earlier = takewhile(lambda each: each is not task, evidence.key.tasks.values())
    read = set[str]().union(*map(read_names, own))
    return [each.id for each in earlier if read & {*each.names}]


def _wrong_sources(evidence: Evidence, task: Task) -> list[str]:
    """The earlier wrong answers that may be why this one is, though the solution could not show it."""
    verdict = evidence.verdict(task)
    codes = {finding.code for finding in verdict.findings if verdict.status == "error"}
    raised, hung = bool(codes & {"raised", "needs-task"}), "limit-probe-time" in codes
    if not (raised or hung) and (verdict.status != "failed" or verdict.mistakes):
        return []
    unexplained = raised or verdict.share < CREDIT_FOR_A_SLIP or task.kind == "figure"
    if task.called:  # its own slip is sought with the functions that it calls mended, which some cannot be
        sources = task.needs if hung or verdict.search and verdict.search.calls_an_unmended_function else []
    else:
        sources = [*task.needs * unexplained, *(id for id in _read_for(evidence, task) if verdict.lead or unexplained)]
    return [id for id in sources if evidence.verdicts[id].status in ("failed", "follow_through")]


def _is_open(task: Task, mark: TaskResult) -> bool:
    """It lost points, and may yet be right. A plot of wrong values may not have been recognised at all."""
    unrecognised = task.kind == "figure" or mark.root
    return mark.status in ("failed", "error", "ungraded") or (mark.status == "missing" and bool(unrecognised))


def _forgive_guards(
    tasks: dict[str, Task], marks: dict[str, TaskResult], submission: Submission, regrade: Regrade
) -> Submission:
    """The submission to go on with."""
    failed = [tasks[id] for id, mark in marks.items() if mark.status == "failed" and tasks[id].guard]
    sound = [unit for unit in submission.units if unit.statements]
    if not failed or not failed[0].guard:
        return submission
    texts = with_guards([unit.source for unit in sound], failed[0].guard)
    edited = {id(unit): text for unit, text in zip(sound, texts, strict=True)}
    if all(
        ast.dump(ast.parse(text)) == ast.dump(ast.parse(unit.source)) for unit, text in zip(sound, texts, strict=True)
    ):
        return submission
    units = [replace(unit, source=edited.get(id(unit), unit.source)) for unit in submission.units]
    again = {each.id: each for each in regrade(replace(submission, units=units), ()).result.tasks}
    forgiven = [task.id for task in failed if again[task.id].status in FULL_MARKS]
    for each in forgiven:
        marks[each] = again[each]
        marks[each].findings += [Finding(code="guarding-epsilon")] * (not set(tasks[each].needs) & set(forgiven))
    return replace(submission, units=units) if forgiven else submission


def _lends(task: Task, mark: TaskResult) -> bool:
    """It was attempted, and later work on it may differ from the solution's. A blank answer lends nothing."""
    if any(finding.code in MAY_BE_RIGHT for finding in mark.findings):
        return True
    if mark.status == "passed":
        return any(each.noted and each.code in (f.code for f in mark.findings) for each in task.variations)
    attempted = mark.status in ("failed", "error", "follow_through") and not shows_no_work(mark.findings)
    return attempted and bool(task.names)


def _follow_through(
    exercise: Exercise,
    marks: dict[str, TaskResult],
    first: Grading,
    submission: Submission,
    regrade: Regrade,
    no_roots: Container[str] = (),
) -> None:
    assert exercise.reference
    corrections: list[Correction] = []
    tasks = [task for task in exercise.tasks if task.id in marks]
    runs, evidence, mends = 0, first.evidence, dict(first.mends)
    for at, root in enumerate(tasks):
        later = [task for task in tasks[at + 1 :] if _is_open(task, marks[task.id])]
        mark = marks[root.id]
        if not later or runs >= ROOTS_FOLLOWED or root.id in no_roots or not _lends(root, mark):
            continue
        if mark.status == "follow_through" and evidence.verdict(root).status == "passed":
            continue  # the corrections so far have put it right
        if not (more := corrections_of(evidence, exercise.reference, root)):
            continue
        runs += 1
        # A task that rests on a second wrong one is searched in that one's turn.
        resting = [t.id for t in later if root.id in t.needs]
        # The mend also reaches what the wrong lines made beside the answer, and a helper that later code shares.
        unmended, submission = submission, mended(submission, mends[root.id]) if root.id in mends else submission
        # A function that runs again keeps the defaults on which the student's later calls rely.
        corrections += [] if root.called and mark.status == "error" and submission != unmended else more
        grading = regrade(corrected(submission, corrections), resting)
        if root.variables and any(each.id in resting for each in grading.result.with_status("error")):
            # The answer that was put in may not go with the student's earlier values, which have other rows, say.
            whole = [*corrections, *with_its_inputs(evidence, exercise.reference, root, more)]
            grading, corrections = min(
                (grading, corrections),
                (regrade(corrected(submission, whole), resting), whole),
                key=lambda each: len(each[0].result.with_status("error")),
            )
        result, evidence, mends = grading.result, grading.evidence, mends | grading.mends
        for again in (each for each in result.tasks if any(task.id == each.id for task in later)):
            marks[again.id] = _reconsidered(marks[again.id], again, mark, again.id in resting)


def _reconsidered(first: TaskResult, again: TaskResult, root: TaskResult, rests_on_it: bool) -> TaskResult:
    if again.status in FULL_MARKS:
        again.pictures = first.pictures if again.pictures else []  # a figure is shown as the student drew it
        if root.status not in ("passed", "ungraded") and again.status == "passed":
            again.status, again.root = "follow_through", root.root or root.id
            again.findings.insert(0, Finding(code="follows", params={"task": again.root}))
        return again
    if again.score is None or again.score < (first.score or 0) or not (rests_on_it or again.score > (first.score or 0)):
        return first
    if (again.status, first.status) == ("error", "failed") or ONE_OF_MANY in (each.code for each in first.findings):
        return first
    # The solution was in that kernel, so nothing that the student's code wrote there is shown.
    told = {finding.params.get("message") for finding in first.findings}
    for finding in again.findings:
        finding.got = None
        if "kind" in finding.params and finding.params.get("message") not in told:
            finding.params["message"] = "…"
    again.pictures = first.pictures
    return again


def _wait(tasks: dict[str, Task], marks: dict[str, TaskResult]) -> None:
    """A kit has no solution to go on from."""
    for id, mark in marks.items():
        roots = [marks[each] for each in tasks[id].needs if each in marks and marks[each].status in POINTS_LOST]
        roots = [each for each in roots if each.status != "missing"]
        if roots and _is_open(tasks[id], mark) and mark.score is not None:
            root = roots[0].root or roots[0].id
            findings = [Finding(code="fix-first", params={"task": root}, credit=0.0)]
            marks[id] = TaskResult(
                id=id,
                status="failed",
                score=0.0,
                max_score=mark.max_score,
                findings=findings,
                root=root,
                provisional=True,
            )
