"""Gives each test the lines that it needs from the teacher's copy, so that it rests on no cell of the student's."""

import ast
from dataclasses import replace

from grader.core.teacher_test import TeacherTest
from grader.dialects.asserts import checks
from grader.dialects.model import SolutionNotebook
from grader.observer.syntax import STANDALONE, bound_names, changed_names, read_names


def with_setup(test: TeacherTest, notebook: SolutionNotebook, answers: set[str]) -> TeacherTest:
    """`answers` are the names that must stay the student's."""
    return replace(
        test, setup=_setup(test, notebook, answers, False), public_setup=_setup(test, notebook, answers, True)
    )


def _setup(test: TeacherTest, notebook: SolutionNotebook, answers: set[str], public: bool) -> str:
    texts = {t.cell: t.public if public else t.source for q in notebook.questions for t in q.tests}
    wanted = read_names(ast.parse(texts[test.cell])) - answers
    needed: list[ast.stmt] = []
    for cell in (cell for cell in reversed(notebook.cells) if cell.number < test.cell):
        is_test = cell.role == "test" and cell.number in texts
        for statement in reversed(ast.parse(texts[cell.number]).body if is_test else cell.statements):
            imports = isinstance(statement, ast.Import | ast.ImportFrom)
            given = imports or (isinstance(statement, STANDALONE) and not cell.withholds(statement))
            if (
                is_test
                and not checks(statement)
                and changed_names(statement) & wanted
                or (given and not isinstance(statement, ast.ClassDef) and bound_names(statement) & wanted)
            ):
                needed.append(statement)
                wanted = (wanted - bound_names(statement) | read_names(statement)) - answers
            else:
                wanted -= bound_names(statement)
    return "\n".join(map(ast.unparse, reversed(needed)))
