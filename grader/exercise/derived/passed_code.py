"""Functions and classes among a call's arguments, in a form that a student's kernel can make again."""

import ast
from collections.abc import Iterator
from typing import Any

from grader.exercise.derived.shapes import Arguments, leaves
from grader.exercise.derived.solution_run import Workshop
from grader.observer.invoke import TAG
from grader.observer.recording.arguments import body_of
from grader.observer.syntax import IMPORTS, bound_names, read_names


def tasks_in(arguments: Any) -> set[str]:
    """The functions and classes that are passed, and that will be the student's own."""
    tagged = (leaf for leaf in leaves(arguments) if isinstance(leaf, dict) and leaf.get(TAG) in ("name", "made"))
    functions = (leaf for leaf in leaves(arguments) if isinstance(leaf, dict) and leaf.get(TAG) == "expression")
    return {leaf["source"] for leaf in tagged} | {name for leaf in functions for name in leaf.get("uses", "").split()}


def portable(value: Any, shop: Workshop) -> Any:
    """A function that is passed goes by its name if it is a task's, or as its source if students may see that."""
    if isinstance(value, list):
        return [portable(item, shop) for item in value]
    if not isinstance(value, dict):
        return value
    tasks = {name for each in shop.asked for name in each.definitions}
    if value.get(TAG) == "object" and value["source"] in tasks:
        raise LookupError(value["source"])
    if value.get(TAG) == "name" and value["source"] not in tasks:
        given = (s for piece in shop.pieces if piece.question is None for s in piece.unit.statements)
        if not any(value["source"] in bound_names(each) for each in given):
            raise LookupError(value["source"])
    if value.get(TAG) != "function":
        return {key: portable(item, shop) for key, item in value.items()}
    if value["source"] in tasks:
        return {TAG: "name", "source": value["source"]}
    return _as_source(value, shop)


def with_every_parameter_used(arguments: Arguments) -> Iterator[Arguments]:
    """A formula such as `f(t, y) = -y` hides what is passed for `t`, so it gets a factor in that."""
    for name, value in arguments.items():
        if not (isinstance(value, dict) and value.get(TAG) == "expression"):
            continue
        named = (each for each in ast.parse(value["setup"]).body if getattr(each, "name", "") == value["source"])
        node = next(named, None) or ast.parse(value["source"], mode="eval").body
        if isinstance(node, ast.Lambda | ast.FunctionDef) and not node.args.defaults:
            parameters = [each.arg for each in node.args.args]
            read = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            unused, listed = [each for each in parameters if each not in read], ", ".join(parameters)
            if len(unused) == 1 < len(parameters):
                factor = f"(1 + __import__('math').sin(7 * {unused[0]}) / 2)"
                source = f"lambda {listed}: ({value['source']})({listed}) * {factor}"
                yield {**arguments, name: {**value, "source": source}}


def _body(node: ast.AST) -> str | None:
    return (
        body_of(eval(ast.unparse(node), {}).__code__)
        if isinstance(node, ast.Lambda) and not node.args.defaults
        else None
    )


def _as_source(function: dict[str, Any], shop: Workshop) -> dict[str, Any]:
    cell = next(cell for cell in shop.notebook.cells if f"<cell {cell.number}>" == function["origin"])
    nodes = [node for statement in cell.statements for node in ast.walk(statement)]
    found = [n for n in nodes if isinstance(n, ast.Lambda | ast.FunctionDef) and n.lineno == function["line"]]
    if len(found) > 1:
        found = [each for each in found if _body(each) == function["body"]][:1]
    if not found or (cell.withholds(found[0]) and isinstance(found[0], ast.FunctionDef)):
        raise LookupError("function")
    [node] = found
    setup: list[ast.stmt] = [node] if isinstance(node, ast.FunctionDef) else []
    wanted = read_names(node) - {arg.arg for arg in node.args.args}
    given = [s for p in shop.pieces for s in p.unit.statements if p.question is None or isinstance(s, IMPORTS)]
    for statement in reversed(given):
        if bound_names(statement) & wanted:
            setup.insert(0, statement)
            wanted |= read_names(statement)
    answers = {
        name for each in shop.asked for name in [*each.definitions, *each.variables * (not cell.withholds(node))]
    }
    return {
        TAG: "expression",
        "uses": " ".join(sorted(wanted & answers)),  # as text, since a list would pass for data
        "setup": "\n".join(map(ast.unparse, setup)),
        "source": getattr(node, "name", None) or ast.unparse(node),
    }
