"""Gives each test the lines that it needs from the teacher's copy, so that it rests on no cell of the student's."""

import ast
from dataclasses import replace
from functools import partial

from grader.core.teacher_test import TeacherTest
from grader.dialects.asserts import checks
from grader.dialects.model import NotebookCell, SolutionNotebook
from grader.observer.syntax import IMPORTS, RANDOM_STATE, STANDALONE, bound_names, changed_names, read_names


def with_setup(test: TeacherTest, notebook: SolutionNotebook, answers: set[str]) -> TeacherTest:
    """`answers` are the names that must stay the student's."""
    setup = partial(_setup, test, notebook, answers)
    return replace(
        test,
        setup=setup(public=False, whole=False),
        public_setup=setup(public=True, whole=False),
        whole_setup=setup(public=False, whole=True),
        public_whole_setup=setup(public=True, whole=True),
    )


def _setup(test: TeacherTest, notebook: SolutionNotebook, answers: set[str], public: bool, whole: bool) -> str:
    texts = {t.cell: t.public if public else t.source for q in notebook.questions for t in q.tests}
    wanted = read_names(ast.parse(texts[test.cell])) - answers
    needed: list[ast.stmt] = []
    for cell in (cell for cell in reversed(notebook.cells) if cell.number < test.cell):
        is_test = cell.role == "test" and cell.number in texts
        for statement in reversed(ast.parse(texts[cell.number]).body if is_test else cell.statements):
            is_example = whole and not is_test and _is_in_the_starter(statement, cell)
            if is_test and not checks(statement):
                is_needed = changed_names(statement) & wanted
            elif isinstance(statement, STANDALONE):
                is_needed = bound_names(statement) & wanted if _may_be_run_again(statement, cell) else set()
            else:
                is_needed = changed_names(statement) & {*wanted, RANDOM_STATE} if is_example else set()
            if is_needed:
                needed.append(statement)
                wanted = (wanted - bound_names(statement) | read_names(statement)) - answers
            else:  # what the student's own lines change stays the student's
                wanted -= changed_names(statement) if whole and cell.withholds(statement) else bound_names(statement)
    return "\n".join(map(ast.unparse, reversed(needed)))


def _may_be_run_again(statement: ast.stmt, cell: NotebookCell) -> bool:
    """A class made anew would not be that of the student's objects."""
    return isinstance(statement, IMPORTS) or not (isinstance(statement, ast.ClassDef) or cell.withholds(statement))


def _is_in_the_starter(statement: ast.stmt, cell: NotebookCell) -> bool:
    """A kit holds these lines, so none may be a hidden or an ignored one."""
    lines = cell.code.split("\n")[statement.lineno - 1 : statement.end_lineno]
    return not cell.withholds(statement) and {*lines} <= {*(cell.starter or "").split("\n")}
