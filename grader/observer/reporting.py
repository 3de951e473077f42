"""Lets a function's reporting code fail on a probe: `print(costs[-10])` is fine at home, and not after five steps."""

import ast
from collections.abc import Callable, Iterator
from copy import deepcopy
from importlib.machinery import SourceFileLoader
from typing import Any

from .syntax import called_name, root_name

FORGIVEN = "__forgiven__"  # the kinds of error that a statement may raise, asked once it has raised one
BY_THE_INPUT = (LookupError, ArithmeticError, ValueError)
REPORTS = {"print", "display", "warn", "warning", "info", "debug", "write", "flush", "set_postfix", "set_description"}
PYPLOT = "plt"


class Reports:
    def __init__(self, probing: Callable[[], bool]) -> None:
        self.probing = probing
        self.broken: set[str] = set()  # those that raised on the notebook's own input too

    def forgiven(self, statement: str, follows_another: bool) -> tuple[type[Exception], ...]:
        if not self.probing():
            self.broken.add(statement)
        return () if statement in self.broken else BY_THE_INPUT + (UnboundLocalError,) * follows_another


def may_report(source: str) -> bool:
    return any(word in source for word in (*REPORTS, PYPLOT))


def with_reports_guarded(module: ast.Module) -> ast.Module:
    if not any(_is_a_report(node) for function in _functions(module) for node in ast.walk(function)):
        return module
    module = deepcopy(module)
    for function in _functions(module):
        _guard(function.body, _only_reported(function))
    return module


def guard_reports_on_import(is_the_students: Callable[[str], object]) -> None:
    compiled = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: Any, *args: Any, **options: Any) -> Any:
        source = with_reports_guarded(ast.parse(source, path)) if is_the_students(str(path)) else source
        return compiled(loader, source, path, *args, **options)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]


def _functions(module: ast.Module) -> list[ast.FunctionDef]:
    return [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]


def _is_a_report(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Call() as call):
            return called_name(call) in REPORTS or root_name(call.func) == PYPLOT
    return False


def _blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """Not those of a `try`, which may be waiting for the error."""
    return [statement.body, statement.orelse] if isinstance(statement, ast.If | ast.For | ast.While) else []


def _names(node: ast.AST, context: type) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}


def _only_reports(statement: ast.stmt, reported: set[str]) -> bool:
    match statement:
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target):
            return all(root_name(each) in reported for each in getattr(target, "elts", [target]))
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append"))):
            return name in reported
        case ast.If() | ast.For():
            return all(_only_reports(each, reported) for block in _blocks(statement) for each in block)
    return _is_a_report(statement)


def _read_for_the_result(block: list[ast.stmt], reported: set[str]) -> Iterator[str]:
    for statement in (each for each in block if not _only_reports(each, reported)):
        inner = [each for own in _blocks(statement) for each in own]
        yield from _read_for_the_result(inner, reported)
        for part in (each for each in ast.iter_child_nodes(statement) if each not in inner):
            yield from _names(part, ast.Load)


def _only_reported(function: ast.FunctionDef) -> set[str]:
    """The local names that are read, but by nothing on which its result rests."""
    shared = (node.names for node in ast.walk(function) if isinstance(node, ast.Global | ast.Nonlocal))
    names = (_names(function, ast.Store) & _names(function, ast.Load)).difference(*shared)
    names -= {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    while needed := names.intersection(_read_for_the_result(function.body, names)):
        names -= needed
    return names


def _guard(block: list[ast.stmt], reported: set[str]) -> None:
    for at, statement in enumerate(block):
        if _only_reports(statement, reported):
            text, follows = ast.dump(statement), bool(_names(statement, ast.Load) & reported)
            kinds = ast.Call(ast.Name(FORGIVEN, ast.Load()), [ast.Constant(text), ast.Constant(follows)], [])
            guarded = ast.Try([statement], [ast.ExceptHandler(kinds, None, [ast.Pass()])], [], [])
            block[at] = ast.fix_missing_locations(ast.copy_location(guarded, statement))
        else:
            for inner in _blocks(statement):
                _guard(inner, reported)
