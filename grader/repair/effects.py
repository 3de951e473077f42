"""What a mistake does to the values of its line, seen by running that line with and without its mend."""

import ast
from itertools import zip_longest
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, close, numbers, same
from grader.edits.source import DRAW, Source
from grader.observer.syntax import called_name
from grader.observer.trials import NOTE
from grader.repair.repairs import Repair
from grader.repair.trials import Notes, Suspect
from grader.submission.slices import TopLevel

LONGEST_NAME = 60


def _statement_at(root: ast.AST, line: int) -> tuple[ast.stmt, str]:
    """The innermost statement on that line, and the function that it is in."""
    found, function = [], ""
    for node in ast.walk(root):
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
            found.append(node)
            function = node.name if isinstance(node, ast.FunctionDef) else function
    headers = [node for node in found if node.lineno == line and isinstance(node, ast.For | ast.While)]
    return (headers or found or getattr(root, "body", []))[-1], function


def _outcome_of(statement: ast.stmt) -> ast.expr | None:
    match statement:
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            return target
        case ast.If(test=value) | ast.While(test=value) | ast.For(iter=value) | ast.Return(value=ast.expr() as value):
            return value
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append"), args=[value])) | ast.Match(subject=value):
            return value
    return None


def shortened(code: str) -> str:
    code = " ".join(code.replace("`", "'").split())
    return code if len(code) <= LONGEST_NAME else code[: LONGEST_NAME - 1] + "…"


def subject_of(top: TopLevel, line: int) -> str:
    """What the line computes, in the student's own names."""
    text = top.source
    root = ast.parse(text)
    source, (statement, function) = Source(text, root, (), (), ()), _statement_at(root, line)
    match statement:
        case ast.Return() | ast.FunctionDef() | ast.Expr(value=ast.Yield()):
            return f"{function}(…)"
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr="append" | "extend"))):
            return shortened(source.text(owner))
    return shortened(source.text(_outcome_of(statement) or statement))


def formula_at(top: TopLevel, line: int) -> str:
    statement, _ = _statement_at(root := ast.parse(top.source), line)
    formula = getattr(statement, "value", None) or _outcome_of(statement) or statement
    return Source(top.source, root, (), (), ()).text(formula)


def chooser_around(repair: Repair) -> tuple[str, str] | None:
    """The `range`, indexing or library's call that the edit is within, as a kind of slip and its text.

    Arithmetic that is added to such a call's argument may only make up for its being the wrong call.
    """
    text, change = repair.statement.source, repair.edit.changes[0]
    source, found = Source(text, ast.parse(text), (), (), ()), None
    for node in source.nodes:
        if isinstance(node, ast.Subscript) or isinstance(node, ast.Call) and called_name(node) in ("range", "arange"):
            head = node.value if isinstance(node, ast.Subscript) else node.func
            if source.span(head)[1] < change.start and change.end < source.span(node)[1]:
                indexing = "index" if isinstance(getattr(node, "ctx", None), ast.Load) else "target"
                found = "range" if isinstance(node, ast.Call) else indexing, source.text(node)
        elif repair.edit.tier > 2 and (change.start, change.end) in map(source.span, _given_to_a_library(node)):
            found = "formula", ast.get_source_segment(text, node) or ""
    return found


def _given_to_a_library(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(func=ast.Attribute(attr=name), args=args) if name != "append":
            return args
    return []


def value_around(repair: Repair) -> str:
    """The name that the edit changes; or, if only a part or a function of it is used, that."""
    text, change = repair.statement.source, repair.edit.changes[0]
    source = Source(text, ast.parse(text), (), (), ())
    for use in (
        each for each in source.nodes if isinstance(each, ast.Name) and source.span(each) == (change.start, change.end)
    ):
        match source.parents.get(use):
            case ast.Subscript(value=inner) | ast.Attribute(value=inner) | ast.Call(args=[inner], keywords=[]) as whole:
                entire = isinstance(whole, ast.Call) and isinstance(source.parents.get(whole), ast.stmt)
                if inner is use and not entire:
                    called = source.parents.get(whole)
                    return source.text(called if isinstance(called, ast.Call) and called.func is whole else whole)
    return repair.edit.part


def _noting(text: str, line: int) -> tuple[str, type] | None:
    """The text with that line reporting its outcome, and the kind of its statement."""
    root = ast.parse(text)
    source, (statement, _) = Source(text, root, (), (), ()), _statement_at(root, line)
    if not (outcome := _outcome_of(statement)):
        return None
    value = (
        f"bool({source.text(outcome)})" if isinstance(statement, ast.If | ast.While) else f"({source.text(outcome)})"
    )
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        return source.replaced("", 0, (statement, f"{source.text(statement)}; {NOTE}(0, {value})")).source, ast.Assign
    return source.replaced("", 0, (outcome, f"{NOTE}(0, {value})")).source, type(statement)


def effect_of(suspect: Suspect, repair: Repair) -> dict[str, str]:
    """The parameters of a sentence `effect.<name>`; none where the values show nothing that is simple to say."""
    before, after = (_noting(text, repair.edit.line) for text in (repair.statement.source, repair.edit.source))
    if not before or not after or before[1] is not after[1]:
        return {}
    runs = zip(suspect.notes(repair.statement, before[0]), suspect.notes(repair.statement, after[0]), strict=False)
    firsts = [_first_difference(own, mended) for own, mended in runs]
    if not (differences := [each for each in firsts if each]):
        return {}
    turn, got, want = differences[0]
    if turn and (DRAW.search(repair.line) or "shuffle(" in repair.line):  # it was right at first by chance
        return {}
    if isinstance(got, bool) and isinstance(want, bool):
        return {"effect": "holds" if got else "fails"}
    if before[1] is ast.For and isinstance(got, list) and isinstance(want, list) and len(got) != len(want):
        return {"effect": "passes", "got": str(len(got)), "want": str(len(want))}
    # Of two settings that changed places, one at 0 may hide the slip on the probes alone.
    vanishing = {} if repair.edit.kind == "order" else _unless_zero(suspect, firsts)
    return _of_numbers(differences) or vanishing or _of_one(turn, got, want)


def _first_difference(own: Notes, mended: Notes) -> tuple[int, Any, Any] | None:
    for turn, (one, other) in enumerate(zip_longest(own, mended)):
        if one is None or other is None:
            return None
        if repr(one[1]) != repr(other[1]) and not same(one[1], other[1], 1e-9, 0):
            return turn, one[1], other[1]
    return None


def _of_numbers(differences: list[tuple[int, Any, Any]]) -> dict[str, str]:
    try:
        pairs = [(numbers(got), numbers(want)) for _, got, want in differences]
    except Mismatch:
        return {}
    if pairs[0][0].shape != pairs[0][1].shape:
        return (
            {"effect": "size", "got": str(pairs[0][0].size), "want": str(pairs[0][1].size)}
            if pairs[0][0].size != pairs[0][1].size
            else {}
        )
    if any(got.shape != want.shape for got, want in pairs):
        return {}
    got, want = (np.concatenate([side.ravel() for side in sides]) for sides in zip(*pairs, strict=True))
    if len(np.unique(want)) < 2 or not np.isfinite([got, want]).all():
        return {}
    factor, offset = got @ want / (want @ want), np.mean(got - want)
    if abs(factor) > 1e-9 and close(got, factor * want, 1e-6, 0).all():
        return {"effect": "sign"} if abs(factor + 1) < 1e-6 else {"effect": "factor", "factor": f"{factor:.4g}"}
    return {"effect": "offset", "offset": f"{offset:+.4g}"} if close(got, want + offset, 1e-6, 0).all() else {}


def _unless_zero(suspect: Suspect, firsts: list[tuple[int, Any, Any] | None]) -> dict[str, str]:
    """The line is right in just the probes where one setting is 0."""
    probes = suspect.evidence.key.probes[suspect.task.id][: len(firsts)] if suspect.task.called else []
    right = [first is None for first in firsts]
    for at, name in enumerate(suspect.parameters):
        zero = [isinstance(arg, int | float) and arg == 0 for probe in probes for arg in probe.args[at : at + 1]]
        if zero == right and sum(right) > 1:
            return {"effect": "unless-zero", "parameter": name}
    return {}


def _of_one(turn: int, got: Any, want: Any) -> dict[str, str]:
    if all(isinstance(each, int | float) or (isinstance(each, np.ndarray) and each.size == 1) for each in (got, want)):
        shown = [f"{float(numbers(each)):.6g}" for each in (got, want)]
        telling = shown[0] != shown[1] and not abs(float(shown[1])) > 1e200  # an edit's stand-in for infinity
        return {"effect": "number", "got": shown[0], "want": shown[1]} if telling else {}
    return {"effect": "later", "turn": str(turn + 1)} if turn else {}
