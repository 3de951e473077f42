"""Small edits of one statement's source: the slips that people make, undone."""

import ast
from collections.abc import Iterator, Sequence
from itertools import product

from grader.edits.expressions import COPY, OPERATORS, expression_edits
from grader.edits.source import Edit, Source, computing
from grader.observer.syntax import bound_names, read_names

LOOPS = (ast.For, ast.While)


def edits_of(text: str, constants: Sequence[float] = (), names: Sequence[str] = ()) -> list[Edit]:
    """Each distinct edit once, the likeliest first. `constants` and `names` are tried beside the statement's own."""
    edits: dict[str, Edit] = {}
    for edit in sorted(_all_edits(Source(text, constants, names)), key=lambda edit: edit.tier):
        edits.setdefault(edit.source, edit)
    return [edit for edit in edits.values() if edit.source != text]


def _all_edits(source: Source) -> Iterator[Edit]:
    for node in source.nodes:
        if isinstance(node, ast.expr):
            yield from expression_edits(source, node)
        elif isinstance(node, ast.stmt):
            yield from _statement(source, node)
            for block in (getattr(node, "body", []), getattr(node, "orelse", [])):
                yield from _misplaced(source, block, node)


def _statement(source: Source, node: ast.stmt) -> Iterator[Edit]:
    match node:
        case ast.AugAssign(target=target, op=op, value=value) if type(op) in OPERATORS:
            (sign, others), name, term = OPERATORS[type(op)], source.text(target), source.text(value)
            yield from source.put("operator", 0, node, *(f"{name} {other}= {term}" for other in [*others, ""]))
            yield from source.put("copy", 0, node, f"{name} = {name} {sign} ({term})")
        case ast.Assign(targets=[ast.Name() | ast.Subscript() | ast.Attribute() as target], value=value):
            name = source.text(target)
            yield from source.put("operator", 2, node, *(f"{name} {sign}= {source.text(value)}" for sign in "+-"))
            yield from source.put("name", 3, target, *source.names)
            if isinstance(value, ast.BinOp):
                yield from source.put("name", 2, value.left, name)
        case ast.Expr(value=value):
            homes = [*map(source.text, getattr(value, "args", [])[:1]), *source.names]
            yield from source.put("unused", 3, node, *(f"{home} = {source.text(value)}" for home in homes))
            yield from source.put("unused", 1, node, f"return {source.text(value)}")
        case ast.If(test=test) | ast.While(test=test):
            yield from source.put("condition", 2, test, f"not {source.term(test)}", "False")
        case ast.FunctionDef():
            # A misnamed parameter leaves the body reading a global of the right name.
            read = {use.id for use in source.uses}
            for unused in (arg for arg in node.args.args if arg.arg not in read):
                yield from source.put("name", 3, unused, *sorted(read_names(node) & read))
        case ast.For():
            yield from _running_count(source, node)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
        yield from _missing_piece(source, node.value)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue):
        yield from source.put("extra-line", 3, node, "pass")


def _missing_piece(source: Source, value: ast.expr) -> Iterator[Edit]:
    if isinstance(value, ast.Tuple | ast.Dict | ast.List | ast.Constant | ast.ListComp | ast.DictComp):
        return
    term, names = source.term(value), source.names
    yield from source.put("factor", 1, value, f"2 * {term}", f"{term} / 2", f"-{term}")
    yield from source.put("factor", 3, value, f"{term} ** 2", f"{term} ** 0.5")
    yield from source.put("copy", 3, value, COPY.format(term))
    yield from source.put("factor", 3, value, *(f"{term} {s} {n}" for n in [*source.sizes, *names] for s in "*/"))
    yield from source.put("term", 3, value, *(f"{term} {s} {n}" for n in source.constants for s in "+-"))
    yield from source.put("term", 4, value, *(f"{term} {s} {n}" for n in names for s in "+-"))
    for call in (node for node in computing(value) if isinstance(node, ast.Call) and node.args):
        rest = "".join(f", {source.text(arg)}" for arg in call.args[1:])
        alike = (f"{term} {s} {source.text(call.func)}({name}{rest})" for name in names for s in "+-")
        yield from source.put("term", 4, value, *alike)


def _running_count(source: Source, outer: ast.For) -> Iterator[Edit]:
    """In nested loops, one counter or a wrong mix of both may stand where the count of all passes belongs."""
    for inner in (node for node in ast.walk(outer) if isinstance(node, ast.For) and node is not outer):
        for first, second in product(sorted(bound_names(outer.target)), sorted(bound_names(inner.target))):
            counts = [f"{first} * {size} + {second}" for size in [*source.names, *source.sizes]]
            for node in (node for each in inner.body for node in computing(each)):
                if isinstance(node, ast.Name | ast.BinOp) and {first, second} >= read_names(node) > set():
                    yield from source.put_grouped("term", 3, node, *counts)


def _misplaced(source: Source, block: list[ast.stmt], parent: ast.stmt) -> Iterator[Edit]:
    """A statement at the wrong depth, or on the wrong side of its neighbour."""
    if not block or source.lines[block[0].lineno - 1][: block[0].col_offset].strip():
        return
    if isinstance(parent, (*LOOPS, ast.If)) and len(block) > 1:
        yield source.moved("indent", 1, block[-1], block[-1].end_lineno or 0, parent)
    if isinstance(parent, LOOPS):
        yield from (source.moved("indent", 1, each, parent.lineno - 1, parent) for each in block[:-1])
    for at, statement in enumerate(block):
        for loop in (each for each in block[at + 1 :] if isinstance(each, LOOPS)):
            yield source.moved("indent", 1, statement, loop.body[0].lineno - 1, loop.body[0])
    for before, statement in zip(block, block[1:], strict=False):
        yield source.moved("sequence", 2, statement, before.lineno - 1, before)
        if isinstance(before, (*LOOPS, ast.If)):
            yield source.moved("indent", 1, statement, before.body[-1].end_lineno or 0, before.body[-1])
