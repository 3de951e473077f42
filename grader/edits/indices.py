"""Slips in which entries are picked, and in their shape, undone."""

import ast
from collections.abc import Iterator

from grader.edits.source import Edit, Source


def reshaped(source: Source, node: ast.expr) -> Iterator[Edit]:
    text = source.text(node)
    yield from source.put("shape", 2, node, f"{text}.T")
    yield from source.put("shape", 3, node, f"{text}.ravel()", f"{text}.reshape(-1, 1)", f"{text}.reshape(1, -1)")


def _twins(source: Source, node: ast.Subscript) -> Iterator[str]:
    """The same item of another container: `b["k"]` or `a["right"]["k"]`, for `a["left"]["k"]`."""
    if not isinstance(source.parents.get(node), ast.Subscript):
        key = source.text(node)[len(source.text(node.value)) :]
        yield from (container + key for container in [*source.names, *source.items])


def index_edits(source: Source, node: ast.Subscript) -> Iterator[Edit]:
    whole = source.term(node.value)
    yield from reshaped(source, node)
    yield from source.put("index", 2, node, whole, *(f"{whole}[{name}]" for name in source.names))
    yield from source.put("name", 3, node, *source.names)
    if isinstance(source.parents.get(node), ast.Tuple):  # a step's own cost, where the total so far was meant
        yield from source.put("term", 4, node, *(f"{name} + {source.text(node)}" for name in source.names))
    yield from source.put_grouped("term", 4, node, *(f"{source.text(node)} + {twin}" for twin in _twins(source, node)))
    for piece in getattr(node.slice, "elts", [node.slice]):
        if isinstance(piece, ast.Slice):
            for bound in filter(None, (piece.lower, piece.upper)):
                yield from source.put("index", 3, bound, "", part=node)
            if piece.lower and piece.upper:
                low, high = source.term(piece.lower), source.term(piece.upper)
                if isinstance(piece.upper, ast.Name):  # a length, taken for an end
                    yield from source.put("index", 1, piece, f"{low}:{low} + {high}", part=node)
                shifts = f"{low} + 1:{high} + 1", f"{low} - 1:{high} - 1", f"{low}:{low} + {high}"
                yield from source.put("index", 3, piece, *shifts, f"{low} + 1:", part=node)
            else:
                sides = (source.text(each) if each else "" for each in (piece.upper, piece.lower))
                yield from source.put("index", 1, piece, ":".join(sides), part=node)
                yield from source.put("index", 3, piece, "1:", ":-1", part=node)
    if isinstance(node.slice, ast.Slice):
        others = (each for each in source.nodes if isinstance(each, ast.Subscript) and each is not node)
        yield from source.put("index", 3, node.slice, *(source.text(each.slice) for each in others), part=node)
    elif isinstance(node.slice, ast.Name | ast.BinOp):
        at = source.term(node.slice)
        if at in source.orders:  # a sort is undone by the inverse of its order
            yield from source.put("index", 1, node.slice, f"__import__('numpy').argsort({at})", part=node)
        yield from source.put("index", 3, node.slice, f":{at} + 1", f":{at}", part=node)
