"""Finds the tests among cells that no metadata calls tests."""

import ast

from grader.core.teacher_test import TeacherTest
from grader.dialects.markers import blanked, split
from grader.dialects.model import NotebookCell
from grader.observer.syntax import in_scope


def checks(statement: ast.stmt) -> bool:
    """It asserts, or calls one of the `assert_...` functions that libraries have."""
    called = [node.func for node in in_scope(statement) if isinstance(node, ast.Call)]
    names = [getattr(each, "attr", None) or getattr(each, "id", "") for each in called]
    return any(isinstance(node, ast.Assert) for node in in_scope(statement)) or any(
        name.startswith("assert") for name in names
    )


def as_test(cell: NotebookCell, id: str = "") -> TeacherTest:
    public = blanked(cell.code, split(cell.text).hidden)
    return TeacherTest(id or f"cell {cell.number}", cell.code, public, cell=cell.number)


def tests_in(cell: NotebookCell) -> list[TeacherTest]:
    """A whole cell of checks; in an answer's cell, what follows the answer."""
    hidden = split(cell.text).hidden if cell.kind == "code" else set()
    last = max(cell.withheld, default=0)
    after = [each for each in cell.statements if each.lineno > last]
    if not any(checks(each) or each.lineno in hidden for each in after):
        return []
    test, above = as_test(cell), set(range(1, after[0].lineno))
    test.source, test.public = blanked(test.source, above), blanked(test.public, above)
    return [test]
