"""Makes tasks of the parts of a notebook's questions: their ids, points, tests and probes."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from grader.core.teacher_test import TeacherTest
from grader.dialects.model import Question, SolutionNotebook
from grader.dialects.prose import plain_title, sentences_of, slug
from grader.dialects.vocabulary import CALENDAR_FORM, KEEPS_INDEX, LAYOUT, PRECISION, SORTED
from grader.edits.source import bare
from grader.exercise.derived import leniency
from grader.exercise.derived.freedoms import allows_many_results, frees_columns, frees_labels, frees_order
from grader.exercise.derived.own_draws import draws_in_its_own_lines, unspoken_draws
from grader.exercise.derived.parts import FIGURE, REST, Asked
from grader.exercise.derived.record import Derivation, DerivedPart
from grader.exercise.plots import same_plot
from grader.exercise.task import Probe, Task, Variation
from grader.observer.syntax import read_names
from grader.observer.values import decode
from grader.reading import finite

JUDGED_APART = ("prose", "tested", "figure")  # kinds of task that have no result to compare
NO_GUARD = 1e-15  # what a student's guard is set to where the solution has none


@dataclass
class Placed:
    """A task, and where in the notebook it comes from."""

    task: Task
    title: str
    asked: Asked
    part: DerivedPart
    unspoken_draws: list[str] = field(default_factory=list)


def placed_tasks(notebook: SolutionNotebook, asked: list[Asked], derivation: Derivation) -> list[Placed]:
    placed: list[Placed] = []
    for number, each in enumerate(asked):
        parts = [part for part in derivation.parts if part.question == number]
        for new in _of_question(
            notebook, each, parts or [DerivedPart(question=number, part=REST, kind="prose")], derivation
        ):
            stem, count = new.task.id, 1
            while any(new.task.id == other.task.id for other in placed):
                new.task.id = f"{stem}_{(count := count + 1)}"
            compared = new.task.kind not in JUDGED_APART
            new.unspoken_draws = unspoken_draws(asked[: number + 1], new.part)
            new.task.unseeded = new.part.unseeded and draws_in_its_own_lines(asked[: number + 1], new.part)
            new.task.free_draws = compared and (bool(new.unspoken_draws) or new.task.unseeded)
            new.task.free_labels = any(frees_labels(s) for one in asked[: number + 1] for s in sentences_of(one.prose))
            new.task.many_results = compared and allows_many_results(asked[:number], each, new.part)
            new.task.variations = [replace(variation, task=new.task.id) for variation in new.task.variations]
            placed.append(new)
    return placed


def _of_question(
    notebook: SolutionNotebook, asked: Asked, parts: list[DerivedPart], derivation: Derivation
) -> Iterator[Placed]:
    question = asked.question
    guard = leniency.guard_of([cell.code for cell in notebook.cells]) or NO_GUARD
    steady = [test for test in question.tests if test.cell not in derivation.unsteady_tests]
    tests = [replace(test, expected=derivation.test_values[test.cell]) for test in steady]
    own: list[list[TeacherTest]] = [[] for _ in parts]
    for test in tests:
        read = read_names(ast.parse(f"{test.setup}\n{test.source}"))
        own[max((at for at, part in enumerate(parts) if read & set(part.names)), default=0)].append(test)
    weights = [sum(test.points or 0 for test in each) for each in own]
    weights = weights if all(weights) else [1.0] * len(parts)
    points = float(len(parts)) if question.points is None else question.points
    shares = [round(points * weight / sum(weights), 2) for weight in weights[:-1]]
    for part, its_tests, share in zip(parts, own, [*shares, round(points - sum(shares), 2)], strict=True):
        name = "plot" if part.part == FIGURE else part.names[0] if part.names else ""
        title = plain_title(question.title) or question.id or name
        if question.id:
            id = question.id if len(parts) == 1 else f"{question.id}_{name}"
        else:
            id = name if part.part not in (REST, FIGURE) or not question.title else slug(question.title)
            id = f"{id}_plot" if part.part == FIGURE and len(parts) > 1 else id or "question"
        task = _task(re.sub(r"[^\w.-]+", "_", id), share, part, asked, its_tests, guard)
        task.written_at = notebook.place((question.answers or question.prompts or notebook.cells)[0].number)
        task.between = _between(notebook, question) if task.manual else None
        yield Placed(task, title if len(parts) == 1 else f"{title}: {name}", asked, part)


def _task(id: str, points: float, part: DerivedPart, asked: Asked, tests: list[TeacherTest], guard: float) -> Task:
    if part.kind == "prose" or (part.trouble and not tests):
        in_words = part.kind == "prose" and not any(cell.kind == "code" for cell in asked.question.answers)
        given = sorted({bare(line) for cell in asked.question.answers for line in (cell.starter or "").split("\n")})
        return Task(id, "prose", [], points, manual=True, writing=in_words, derived=True, given_lines=given)
    task = Task(id, "tested", part.names, points, tests=tests, derived=True)
    if part.trouble:
        return task
    kind: Any = part.kind
    task = replace(task, kind=kind, attributes=part.attributes, free_signs=part.free_signs, parameters=part.parameters)
    task.free_order = task.kind != "figure" and frees_order(asked, part)
    task.free_columns = frees_columns(asked, part)
    task.free_calendar = not CALENDAR_FORM.search(asked.question.prose)
    task.free_layout = task.kind == "variables" and not LAYOUT.search(asked.question.prose)
    task.free_rounding = task.kind == "variables" and not PRECISION.search(asked.question.prose)
    task.keeps_index = bool(KEEPS_INDEX.search(asked.question.prose))
    task.given_lines = _given_lines(asked.question)
    task.free_names = task.kind == "variables" and asked.free_names
    task.sorted_rows = bool(SORTED.search(asked.question.prose))
    task.variations = [Variation("convention", each.code, each.edits, noted=True) for each in part.forgiven]
    for variation in task.variations:
        variation.group = variation.code.partition("-")[0]
    if not leniency.fixes_guard(asked.prose):
        task.guard = leniency.guard_of([cell.code for cell in asked.question.answers]) or guard
    if task.called:
        task.probes, task.atol = partial(_probes, part.probes), task.atol * part.scale
        if part.doubtful_probes or part.hidden_probes:
            task.doubtful = partial(_with_doubtful, part)
        if part.borderline_probes:
            task.borderline = partial(_probes, [(args, False) for args in part.borderline_probes])
        task.in_doubt = bool(part.doubtful_probes or part.borderline_probes)
        task.further = task.fresh = partial(_probes, [(args, False) for args in part.spare_probes] or part.probes)
    elif part.part == FIGURE:
        task.match, task.expect = same_plot, partial(_expected, part.expected)
    return task


def _given_lines(question: Question) -> list[str]:
    """Those that the starter and the solution both have."""
    lines = ((cell, *each) for cell in question.answers for each in enumerate(cell.code.split("\n"), 1))
    return sorted({bare(line) for cell, at, line in lines if at not in cell.withheld and line in (cell.starter or "")})


def _probes(encoded: list[tuple[Any, bool]], rng: object) -> list[Probe]:
    return [Probe(tuple(decode(args)), finite if only_finite else None) for args, only_finite in encoded]


def _with_doubtful(part: DerivedPart, rng: object) -> list[Probe]:
    """A hidden test's calls can show the line of a mistake that only the test would notice."""
    shown = _probes([*part.probes, *((args, False) for args in part.doubtful_probes)], rng)
    return [*shown, *(Probe(tuple(decode(args)), secret=True) for args in part.hidden_probes)]


def _expected(encoded: Any, solution: object) -> Any:
    return decode(encoded)


def _between(notebook: SolutionNotebook, question: Question) -> tuple[str, str]:
    """The given cells just before and just after a written answer."""
    start = question.answers[0].number if question.answers else question.last_cell + 1
    end = question.answers[-1].number if question.answers else question.last_cell
    given = [cell for cell in notebook.cells if cell.starter and cell.role != "answer"]
    before = [cell.starter for cell in given if cell.number < start]
    after = [cell.starter for cell in given if cell.number > end]
    return "".join(filter(None, before[-1:])), "".join(filter(None, after[:1]))
