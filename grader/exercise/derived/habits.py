"""Reads off a solution's code what it does with each of its parameters."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from grader.dialects.prose import mentions, sentences_of
from grader.dialects.vocabulary import PROBABILITY
from grader.edits.source import DRAW
from grader.exercise.derived.shapes import Arguments

CLAMPS = ("min", "max", "minimum", "maximum")
SORTING = ("sort", "sorted", "argsort", "lexsort", "sort_values", "unique")


@dataclass
class Habits:
    """What the solution shows of its parameters, by name."""

    fixed: set[str] = field(default_factory=set)  # they pick a case, an axis or an entry
    sought: set[str] = field(default_factory=set)  # of those, the ones that are looked for in other values
    dividing: set[str] = field(default_factory=set)  # they divide, or are divided into whole parts
    spelt: set[str] = field(default_factory=set)  # they are measured, indexed or run through
    sorts: set[str] = field(default_factory=set)  # so their order is no assumption
    rounds: bool = False  # so it may assume that a division comes out even
    levels: list[float] = field(default_factory=list)  # the numbers that it compares with
    signed: set[str] = field(default_factory=set)  # they are compared with 0 or less, so it expects such values
    chances: set[str] = field(default_factory=set)  # probabilities, which a right answer can refuse past 1
    factors: set[str] = field(default_factory=set)  # they multiply something
    spaced: set[str] = field(default_factory=set)  # each step from one entry to the next is worked out
    counts: set[str] = field(default_factory=set)  # loops run over them
    seen: dict[str, list[Any]] = field(default_factory=dict)  # the scalars that they were given, or are compared with


def habits_of(definition: ast.stmt, prose: str, calls: list[Arguments]) -> Habits:
    nodes = list(ast.walk(definition))
    sorting = (node for node in nodes if isinstance(node, ast.Call) and _name_of(node.func) in SORTING)
    habits = Habits(sorts={_name_of(part) for node in sorting for part in ast.walk(node)})
    habits.rounds = any(map(_rounds, nodes))
    sides = (side for node in nodes if isinstance(node, ast.Compare) for side in node.comparators)
    habits.levels = [n.value for n in sides if isinstance(n, ast.Constant) and isinstance(n.value, int | float)]
    habits.signed = {_name_of(node.left) for node in nodes if isinstance(node, ast.Compare) and _is_sign_test(node)}
    draws = (node for node in nodes if isinstance(node, ast.Compare) and DRAW.search(ast.unparse(node)))
    habits.chances = {_name_of(part) for node in draws for part in ast.walk(node)} | {*PROBABILITY.findall(prose)}
    products = (node for node in nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult))
    habits.factors = {_name_of(side) for node in products for side in (node.left, node.right)}
    habits.dividing = {_name_of(n) for node in nodes for part in _dividing(node) for n in ast.walk(part)}
    habits.spelt = {_name_of(part) for node in nodes for part in _run_through(node)}
    habits.counts = {_name_of(part) for node in nodes for part in _counting(node)}
    habits.spaced = {_name_of(part) for node in nodes for part in _differenced(node)}
    for arguments in calls:
        for name, value in arguments.items():
            if isinstance(value, int | float | str) and value not in habits.seen.setdefault(name, []):
                habits.seen[name].append(value)
    for node in nodes:
        picked: list[ast.expr] = []
        match node:
            case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()], comparators=[right]):
                picked = [left, right]
                words = [n.value for n in ast.walk(right) if isinstance(n, ast.Constant) and type(n.value) is str]
                habits.seen.setdefault(_name_of(left), []).extend(w for w in words if mentions(prose, w))
            case ast.keyword(arg="axis" | "ord" | "ddof", value=value) | ast.Subscript(slice=value):
                picked = getattr(value, "elts", [value])
        habits.fixed.update(map(_name_of, picked))
        if not isinstance(node, ast.keyword) and not any(isinstance(each, ast.Constant) for each in picked):
            habits.sought.update(map(_name_of, picked))
    for name, words in _choices_in(prose, {node.arg for node in nodes if isinstance(node, ast.arg)}):
        if any(each in habits.seen.get(name, []) for each in words):  # the last of them is often left to an `else`
            habits.seen[name] += [each for each in words if each not in habits.seen[name]]
    return habits


def _choices_in(prose: str, parameters: set[str]) -> Iterator[tuple[str, list[str]]]:
    """The words in quotes that follow each parameter in its sentence."""
    for sentence in sentences_of(prose):
        _, *parts = re.split(rf"`({'|'.join(sorted(parameters))})(?=`| ?=)", sentence)
        for name, rest in zip(parts[::2], parts[1::2], strict=True):
            yield name, re.findall(r"[\"']([\w-]+)[\"']", rest)


def clamps(node: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """The value and the bound of a call such as `min(share, 1)`, which is a branch written in another way."""
    match node:
        case ast.Call(func=callee, args=[one, other]) if _name_of(callee) in CLAMPS:
            return [pair for pair in ((one, other), (other, one)) if not isinstance(pair[0], ast.Constant)]
    return []


def _is_sign_test(node: ast.Compare) -> bool:
    match node.comparators[0]:
        case ast.Constant(value=0) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
            return True
    return False


def _counting(node: ast.AST) -> list[ast.expr]:
    """The parts of a range, a grid or a loop's bound."""
    match node:
        case ast.Call(func=callee, args=args) if _name_of(callee) in ("range", "arange", "linspace", "zeros", "ones"):
            return [
                n
                for arg in args[2 * (_name_of(callee) == "linspace") :]
                for n in ast.walk(arg)
                if isinstance(n, ast.expr)
            ]
        case ast.Compare(left=ast.Name() as left, comparators=[ast.Name() | ast.Constant() as right]):
            return [left, right]
    return []


def _differenced(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(func=callee, args=[values, *_]) if _name_of(callee) == "diff":
            return [values]
        case ast.BinOp(ast.Subscript(values, at), ast.Sub(), ast.Subscript(other)):
            return [values] * (_name_of(values) == _name_of(other) and not isinstance(at, ast.Constant | ast.UnaryOp))
    return []


def _rounds(node: ast.AST) -> bool:
    """It divides and drops the rest, or takes every other item."""
    match node:
        case ast.FloorDiv() | ast.Mod() | ast.RShift() | ast.Slice(step=ast.Constant(value=2)):
            return True
        case ast.Call(func=callee, args=[ast.BinOp(op=ast.Div())]):
            return _name_of(callee) in ("int", "round", "floor", "ceil")
        case ast.Call(func=callee, args=[_, _, ast.Constant(value=2)]):
            return _name_of(callee) in ("range", "arange")
    return False


def _dividing(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(op=ast.Div(), right=right):
            return [right]
        case ast.BinOp(op=ast.FloorDiv() | ast.Mod() | ast.RShift()):
            return [node]
        case ast.Call(func=callee, args=args) if _name_of(callee) in ("range", "arange", "linspace", "reshape", "pow"):
            return args
    return []


def _run_through(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.For(iter=source) | ast.comprehension(iter=source) | ast.Subscript(value=source):
            return [source]
        case ast.Call(func=callee, args=args) if _name_of(callee) in ("len", "zip", "enumerate", "reversed", "Counter"):
            return args
    return []


def _name_of(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")
