"""Mishaps of a whole notebook that a result points to, and the way to undo each."""

import ast
from collections.abc import Iterator, Sequence

from msgspec import structs

from grader.core.model import POINTS_LOST, Finding, Result
from grader.core.observations import Place
from grader.exercise.task import Task
from grader.grading.guess import Cost, Guess, told
from grader.judging.failures import is_the_machines
from grader.judging.verdict import place_of
from grader.observer.syntax import bound_names
from grader.submission import rearranging
from grader.submission.reader import Submission

FEWEST_DECIMALS = 2


def of_failures(findings: list[Finding], submission: Submission) -> Iterator[Guess]:
    for each in findings:
        place, again = place_of(each), structs.replace(each, cause=True)
        if each.code == "cells-out-of-order" and each.cell:
            forms = rearranging.reordered(submission, each.cell, int(each.params["later"]))
            yield Guess([(form, again) for form in forms], place)
        elif each.code == "code-in-markdown" and each.cell:
            yield Guess([(rearranging.with_text_as_code(submission, each.cell), again)], cost=Cost.ITS_ANSWERS)
        elif is_the_machines(each) and (aside := rearranging.aside_at(submission, place)):
            yield Guess([(rearranging.without(submission, [aside]), again)], cost=Cost.NOTHING)


def of_shadows(tasks: Sequence[Task], submission: Submission) -> Iterator[Guess]:
    for name, place, form in rearranging.shadows(submission, {name for each in tasks for name in each.variables}):
        yield Guess([(form, told("shadowed", place, submission, name=name))])


def of_rounding(tasks: Sequence[Task], submission: Submission, result: Result) -> Iterator[Guess]:
    """A teacher's test has the last word on how exact a number must be."""
    failed = result.with_status("failed")
    lost = {each.id for each in failed if not any(one.code.startswith("fails-") for one in each.findings)}
    names = [name for each in tasks if each.free_rounding and each.id in lost for name in each.names]
    if found := names and rearranging.unrounded(submission, names, FEWEST_DECIMALS):
        name, place, form = found
        spared = frozenset(each.id for each in failed) - lost
        yield Guess([(form, told("rounded-answer", place, submission, name=name))], cost=Cost.NOTHING, spares=spared)


def of_stale_copies(tasks: Sequence[Task], submission: Submission, result: Result | None = None) -> Iterator[Guess]:
    """Right variables count whenever they were right, so a cell that spoils them shows only in later tasks."""
    statuses = {each.id: each.status for each in result.tasks} if result else {}
    lost = [each for each in tasks if statuses.get(each.id, "failed") in POINTS_LOST]
    for task in (each for each in tasks if statuses.get(each.id, "passed") == "passed" and each.variables):
        users = {name for each in lost if task.id in each.needs for name in each.variables}
        if not (again := rearranging.setting_again(submission, task.variables, users)):
            continue
        statements = [each for _, each in again]
        originals = {ast.dump(each) for each in submission.statements if each not in statements}
        unit, first = min(again, key=lambda each: ast.dump(each[1]) in originals)
        name = min(bound_names(first) & {*task.variables})
        finding = told("set-again", Place(unit.origin, first.lineno), submission, name=name)
        yield Guess([(rearranging.without(submission, statements), finding)])
