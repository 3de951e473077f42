"""nbgrader's cell metadata. An answer cell is a question, worth the test cells that check it."""

from dataclasses import replace
from typing import Any

from grader.core.teacher_test import TeacherTest
from grader.dialects.asserts import as_test, tests_in
from grader.dialects.markers import YOUR_ANSWER, YOUR_CODE, blanked
from grader.dialects.model import AUTOTEST, AUTOTESTED, NotebookCell, Question
from grader.dialects.prose import headings
from grader.observer.syntax import bound_names, read_names


def _flags(cell: NotebookCell) -> dict[str, Any]:
    return cell.metadata.get("nbgrader") or {}


def is_used_in(cells: list[NotebookCell]) -> bool:
    return any(_flags(cell).get(flag) for cell in cells for flag in ("grade", "task"))


def withhold_answer_cells(cells: list[NotebookCell]) -> None:
    for cell in cells:
        if _flags(cell).get("solution"):
            _withhold(cell)


def questions_of(cells: list[NotebookCell]) -> list[Question]:
    questions: list[Question] = []
    prompts: list[NotebookCell] = []
    title = ""
    for cell in cells:
        flags = _flags(cell)
        id, points = str(flags.get("grade_id") or ""), float(flags.get("points") or 0)
        if cell.kind == "markdown" and not flags.get("solution") and (found := headings(cell.text)):
            title, prompts = found[-1][0], prompts if not questions else []
        if questions and questions[-1].manual and (flags.get("task") or flags.get("solution") and flags.get("grade")):
            prompts = [each for each in prompts if each not in questions[-1].prompts]  # each has its own mark scheme
            title = title if prompts else ""
        if flags.get("task"):
            questions.append(Question(id, title, points, [*prompts, cell], [], manual=True, last_cell=cell.number))
        elif flags.get("solution") or cell.withheld:
            _withhold(cell)
            manual = bool(flags.get("grade")) or cell.kind != "code"
            own = Question(id, title, points if manual else None, list(prompts), [cell], manual=manual)
            own.last_cell = cell.number
            questions.append(own)
        elif flags.get("grade") and cell.kind == "code":
            cell.role = "test"
            if owner := _checked_by(cell, questions):
                owner.tests.append(replace(_test(cell, id), points=points))
                owner.points, owner.last_cell = (owner.points or 0) + points, cell.number
        elif cell.kind == "markdown":
            prompts.append(cell)
        elif (tests := tests_in(cell)) and (owner := _checked_by(cell, questions)):
            cell.role = "test"
            owner.tests += [replace(test, points=0.0) for test in tests]
    return _joined(questions)


def _test(cell: NotebookCell, id: str) -> TeacherTest:
    test = as_test(cell, id)
    if not AUTOTEST.search(cell.text):
        return replace(test, ending="points")
    lines = enumerate(cell.text.split("\n"), 1)
    hashed = {number for number, line in lines if (found := AUTOTEST.match(line)) and found[2]}
    source = f"{test.source}\n{AUTOTESTED}"
    public = blanked(test.public, hashed) if hashed or test.has_hidden_lines else source
    return replace(test, source=source, public=public, ending="compared")


def _withhold(cell: NotebookCell) -> None:
    """Without markers, the whole cell is the answer."""
    cell.role = "answer"
    if not cell.withheld:
        cell.withheld = set(range(1, cell.text.count("\n") + 2))
        cell.starter = f"{YOUR_CODE}\nraise NotImplementedError" if cell.kind == "code" else YOUR_ANSWER


def _checked_by(test: NotebookCell, questions: list[Question]) -> Question | None:
    """The latest answer that the test reads."""
    read = {name for statement in test.statements for name in read_names(statement)}
    automatic = [question for question in reversed(questions) if not question.manual]
    reading = [q for q in automatic if any(read & bound_names(each) for each in q.answers[0].statements)]
    return next(iter(reading or automatic), None)


def _joined(questions: list[Question]) -> list[Question]:
    """An answer cell with no test of its own is a step towards the next one under its heading."""
    joined: list[Question] = []
    for question in questions:
        step = joined[-1] if joined else None
        if step and step.points is None and not question.manual and step.title == question.title:
            question.answers[:0], question.tests[:0] = step.answers, step.tests
            joined.pop()
        joined.append(question)
    return [replace(question, points=question.points or 0.0) for question in joined]
