"""Which names a statement binds and reads."""

import ast
from collections.abc import Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
OWN_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def parse(source: str, origin: str = "<text>", first_line: int = 1) -> list[ast.stmt]:
    return ast.parse("\n" * (first_line - 1) + source, origin).body


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those below it, as far as they share its scope."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, OWN_SCOPES):
            pending.extend(ast.iter_child_nodes(node))


def bound_names(statement: ast.AST) -> set[str]:
    names = set()
    for node in in_scope(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
    return names


def read_names(statement: ast.AST) -> set[str]:
    """The globals that the statement may read; for a definition, when it is called."""
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    names |= {node.target.id for node in nodes if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)}
    if isinstance(statement, ast.FunctionDef):
        shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}.union(*map(bound_names, statement.body))
        return names - (local - shared)
    return names
