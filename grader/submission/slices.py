"""The top-level statements that a variable's value comes from."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from grader.core.observations import Place
from grader.observer.syntax import (
    DEFINITIONS,
    RANDOM_STATE,
    bound_names,
    changed_names,
    in_scope,
    read_names,
    replaced_names,
)
from grader.submission.units import Unit, first_line_of


@dataclass
class TopLevel:
    origin: str
    node: ast.stmt
    first_line: int
    source: str

    @property
    def place(self) -> Place:
        return Place(self.origin, self.node.lineno)

    @property
    def runnable(self) -> tuple[str, int, str]:
        return self.origin, self.first_line, self.source


def top_level(unit: Unit) -> list[TopLevel]:
    lines = [b""] * (unit.first_line - 1) + unit.source.encode().split(b"\n")
    found = []
    for node in unit.statements:
        own = lines[first_line_of(node) - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        found.append(TopLevel(unit.origin, node, first_line_of(node), b"\n".join(own).decode()))
    return found


def _read_from_before(statement: ast.stmt) -> set[str]:
    """What a loop sets before it reads it, such as its counter, does not come from an earlier loop."""
    if not isinstance(statement, ast.For):
        return read_names(statement)
    reads, own = read_names(statement.iter).union(*map(read_names, statement.orelse)), bound_names(statement.target)
    for each in statement.body:
        reads, own = reads | _read_from_before(each) - own, own | replaced_names(each)
    return reads


def _reads(statement: ast.stmt, earlier: list[TopLevel], frozen: set[str]) -> set[str]:
    """A function reads its globals when it is called, so they count as read by the statement that calls it."""
    definitions = {each.node.name: each.node for each in earlier if isinstance(each.node, DEFINITIONS)}
    reads = _read_from_before(statement)
    while called := (reads - frozen) & definitions.keys():
        reads = reads.union(*(read_names(definitions.pop(name)) for name in called))
    return reads


def slice_for(
    names: list[str], units: list[Unit], frozen: set[str], settled: Mapping[str, int] | None = None
) -> list[TopLevel]:
    """In order, the statements that make `names` as the last unit leaves them.

    It stops short of those that make `frozen`, and of those that made a name in `settled` up to the end of that unit:
    students reuse a name for other work later on.
    """
    numbered = [(number, statement) for number, unit in enumerate(units) for statement in top_level(unit)]
    statements = [statement for _, statement in numbered]
    imports = [each.node for each in statements if isinstance(each.node, ast.Import | ast.ImportFrom)]
    frozen = frozen.union(*map(bound_names, imports)) - set(names)
    needed = set(names)
    chosen = []
    for index in reversed(range(len(statements))):
        node = statements[index].node
        needed -= {name for name, unit in (settled or {}).items() if numbered[index][0] <= unit} - set(names)
        if not changed_names(node) & needed:
            continue
        chosen.append(statements[index])
        reads = set() if isinstance(node, DEFINITIONS) else _reads(node, statements[:index], frozen)
        needed = (needed - replaced_names(node)) | (reads - frozen)
        if "rand" in statements[index].source and RANDOM_STATE not in changed_names(node):
            needed.add(RANDOM_STATE)
    return chosen[::-1]


def _computes(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Call | ast.BinOp) for node in ast.walk(statement))


def place_of_making(name: str, statements: list[TopLevel]) -> Place | None:
    """The line of a slice that computes the variable, past those that only copy it. None if several lines do."""
    if sum(name in changed_names(each.node) and _computes(each.node) for each in statements) > 1:
        return None
    for statement in reversed(statements):
        if name not in changed_names(statement.node):
            continue
        steps = [node for node in in_scope(statement.node) if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr)]
        if len(steps) != 1:
            return None
        match steps[0].value:
            case ast.Name(id=original) | ast.Call(func=ast.Attribute(value=ast.Name(id=original), attr="copy")):
                if earlier := place_of_making(original, statements[: statements.index(statement)]):
                    return earlier
                return None if len(statements) > 1 else Place(statement.origin, steps[0].lineno)
        return Place(statement.origin, steps[0].lineno)
    return None


def lines_leading_to(names: set[str], block: ast.stmt) -> set[int]:
    """Those of its simple statements that change one of the names, or what such a statement reads."""
    pending = [each for each in ast.walk(block) if isinstance(each, ast.Assign | ast.AugAssign | ast.Expr)]
    lines = set[int]()
    while leading := [each for each in pending if changed_names(each) & names]:
        names = names.union(*map(read_names, leading))
        lines.update(line for each in leading for line in range(each.lineno, (each.end_lineno or 0) + 1))
        pending = [each for each in pending if each not in leading]
    return lines
