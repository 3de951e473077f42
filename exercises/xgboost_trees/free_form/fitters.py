"""Says, by their shape, which pieces of code are worth trying as the fit of a tree."""

import ast
from collections.abc import Iterator

from grader.finders import CodePiece, Routine, Statements, Work, likeness


def _is_entry(piece: Routine) -> bool:
    """No other method of its class calls it, and it is given data or stores what it finds."""
    name = piece.name.rpartition(".")[2]
    callers = (method for label, method in piece.methods.items() if label != name)
    inner = name not in ("fit", "train") and any(
        getattr(node, "attr", "") == name for method in callers for node in ast.walk(method)
    )
    stores = any(
        isinstance(getattr(node, "ctx", None), ast.Store) for node in ast.walk(piece.function or piece.statement.node)
    )
    return not piece.bare and (not piece.function or not inner and (stores or not piece.owner or not piece.call_slots))


def is_inner(piece: CodePiece) -> bool:
    """A method that grows a tree for another, which may be for another loss, or beyond the grader's calls."""
    if not isinstance(piece, Routine) or not piece.owner or piece.bare or not piece.function:
        return False
    return _recurses(piece.function) and ast.For in piece.syntax and not _is_entry(piece)


def _may_fit(work: Work, piece: Routine) -> bool:
    return _is_entry(piece) or is_inner(piece)


def only_calls(piece: CodePiece) -> bool:
    """Such a statement shows no more than the code that it calls, where that can be called directly."""
    return isinstance(piece, Statements) and not isinstance(piece.statement.node, ast.For | ast.While)


def _recurses(code: ast.AST) -> bool:
    called = {ast.unparse(node.func).rpartition(".")[2] for node in ast.walk(code) if isinstance(node, ast.Call)}
    return getattr(code, "name", None) in called


def walks(piece: CodePiece) -> bool:
    """It can go down more than one level, whatever trees it is given."""
    return ast.While in piece.syntax or any(map(_recurses, piece.reach))


def _names_in(piece: CodePiece) -> set[str]:
    return {getattr(node, "id", getattr(node, "attr", "")) for node in piece.nodes}


def _nests_loops(piece: CodePiece) -> bool:
    return sum(isinstance(node, ast.For) for node in piece.nodes) > 1


def fitters(work: Work) -> Iterator[CodePiece]:
    """The pieces that loop or recurse, the largest first: a booster comes before its trees."""

    def loops(piece: CodePiece) -> bool:
        repeats = piece.syntax & {ast.For, ast.comprehension} or walks(piece)
        return bool(repeats) and (ast.Compare in piece.syntax or "DecisionTreeRegressor" in _names_in(piece))

    pieces: list[CodePiece] = [piece for piece in work.routines if work.once(_may_fit, piece)]
    for statements in (piece for piece in work.statements if piece.called or _nests_loops(piece)):
        deeper: Statements | None = statements
        for _ in range(4):
            if deeper and len(deeper.slots) in (1, 2):
                pieces.append(deeper)
            deeper = deeper and deeper.deeper
    return iter(
        sorted(
            filter(loops, pieces),
            key=lambda piece: (only_calls(piece), -len(piece.nodes), -likeness(piece.name.rpartition(".")[2], "fit")),
        )
    )
