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
from grader.observer.syntax import bound_names, in_scope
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


def of_overwritten_values(submission: Submission) -> Iterator[Guess]:
    for unit, first in (left := rearranging.placeholders_left(submission))[:1]:
        finding = told("placeholder-left", Place(unit.origin, first.lineno), submission, name=min(bound_names(first)))
        yield Guess([(rearranging.without(submission, [each for _, each in left]), finding)])
    for name, other, place, form in rearranging.second_names(submission):
        yield Guess([(form, told("second-name", place, submission, name=name, other=other))])


def of_lists(tasks: Sequence[Task], submission: Submission, result: Result) -> Iterator[Guess]:
    """A right answer may be a list, but later code may need an array."""
    raising = {each.id for each in result.tasks if any(one.params.get("kind") == "TypeError" for one in each.findings)}
    needed = {id for each in tasks if each.id in raising for id in each.needs}
    right = needed & {each.id for each in result.with_status("passed")}
    names = [name for each in tasks if each.id in right for name in each.variables]
    for name, place, form in rearranging.lists_as_arrays(submission, names):
        yield Guess([(form, told("list-used-as-array", place, submission, name=name))], spares=frozenset(right))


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
        line = max(n.lineno for n in in_scope(first) if isinstance(n, ast.stmt) and name in bound_names(n))
        finding = told("set-again", Place(unit.origin, line), submission, name=name)
        kept = rearranging.with_values_kept(submission, [unit for unit, _ in again], task.variables)
        right = frozenset(id for id, status in statuses.items() if status == "passed")
        for form in kept, rearranging.without(submission, statements):
            yield Guess([(form, finding)], spares=right)
