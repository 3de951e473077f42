"""How a question's solution draws random numbers, and whether the question says so."""

import ast
import re

from grader.edits.source import DRAW
from grader.exercise.derived.parts import REST, Asked
from grader.exercise.derived.record import DerivedPart
from grader.observer.syntax import called_name, read_names


def unspoken_draws(so_far: list[Asked], part: DerivedPart) -> list[str]:
    """The ways in which it draws that no question names. For variables, also those of the functions they call."""
    own = [each for each in so_far[-1].question.withheld_statements if getattr(each, "name", REST) == part.part]
    ways = _unspoken_in(own, so_far[-1])
    wanted = set[str]().union(*map(read_names, own * (part.part == REST)))
    for asked in reversed(so_far):
        called = [node for name, (_, node) in asked.definitions.items() if name in wanted]
        ways, wanted = ways | _unspoken_in(called, asked), wanted.union(*map(read_names, called))
    return sorted(ways)


def _unspoken_in(own: list[ast.stmt], asked: Asked) -> set[str]:
    written = {line for cell in asked.question.answers for line in cell.withheld}
    calls = [node for each in own for node in ast.walk(each) if isinstance(node, ast.Call)]
    ways = {way for node in calls if node.lineno in written for way in DRAW.findall(f"{ast.unparse(node.func)}(")}
    return {way for way in ways if not re.search(rf"[.`]{way}\b|\b{way}\(", asked.prose)}


def draws_in_its_own_lines(so_far: list[Asked], part: DerivedPart) -> bool:
    """If only the starter's lines draw, a right answer gives the solution's very numbers."""
    definitions = [node for each in so_far for _, node in each.definitions.values()]
    functions = [
        each for node in definitions for each in ast.walk(node) if isinstance(each, ast.FunctionDef | ast.ClassDef)
    ]
    drawing: set[str] = set()

    def draws(call: ast.AST) -> bool:
        return isinstance(call, ast.Call) and bool(called_name(call) in drawing or DRAW.search(ast.unparse(call)))

    while more := {each.name for each in functions if any(map(draws, ast.walk(each)))} - drawing:
        drawing |= more
    cell, node = so_far[-1].definitions[part.part]
    written = [each for each in ast.walk(node) if getattr(each, "lineno", 0) in cell.withheld]
    given = [each for each in ast.walk(node) if each not in written]
    return any(map(draws, written)) or not any(map(draws, given))
