"""A rough signature of how a formula is written.

A flipped sign can be mended where it was made, or cancelled on another line. Of several repairs, the one that leaves
the code more like the solution is at the line to show. The signature is a set of checksums, so a kit may hold it.
"""

import ast
import re
from collections.abc import Iterator, Set
from zlib import crc32


def _kind(node: ast.AST) -> str:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.UnaryOp(op=op):
            return type(op).__name__
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return "MatMult" if name in ("dot", "matmul") else name
        case ast.Constant(value=int() | float() as value):
            return str(float(value))
        case ast.Compare(ops=ops):
            return type(ops[0]).__name__
    return "value"


def tokens_of(line: str) -> set[int]:
    """A checksum for each word and operator of a line."""
    return {crc32(token.encode()) for token in re.findall(r"\w+|[-+*/@<>\[]", line.replace(".dot(", "@"))}


def overlap(one: Set[object], other: Set[object]) -> float:
    """The share of their items that both have."""
    return len(one & other) / (len(one | other) or 1)


def idiom_of(statement: ast.AST) -> Iterator[int]:
    """One checksum for each operator and each of its operands."""
    for node in ast.walk(statement):
        match node:
            case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
                ordered = not isinstance(node.op, ast.Add | ast.Mult)
            case ast.Compare(left=left, comparators=[right]):
                ordered = True
            case _:
                continue
        for side, operand in enumerate((left, right)):
            yield crc32(f"{_kind(node)} {side * ordered} {_kind(operand)}".encode())
