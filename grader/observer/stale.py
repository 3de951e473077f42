"""Keeps the rest of a cell from going on with values that a failed statement should have replaced."""

import ast
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .syntax import DEFINITIONS, STANDALONE, bound_names, changed_names, mutated_names, read_names, replaced_names

FailureData = dict[str, Any]


class StaleNames:
    """For one cell. Later cells see the old values, as they do in Jupyter."""

    def __init__(self, namespace: dict[str, Any], binder: Callable[[str], ast.stmt | None]) -> None:
        self.namespace = namespace
        self.binder = binder  # the statement that last bound a name
        self.causes: dict[str, FailureData] = {}

    def spoil(self, statement: ast.stmt, cause: FailureData) -> None:
        """The statement failed, or was skipped."""
        mutated = mutated_names(statement)
        for definition in self._reached(statement)[1]:
            nodes = list(ast.walk(definition))
            bodies = [each for node in nodes if isinstance(node, ast.FunctionDef) for each in node.body]
            inside = set().union(*map(mutated_names, bodies))
            mutated |= inside & read_names(definition)
            mutated |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
            if inside & {node.arg for node in nodes if isinstance(node, ast.arg)}:
                mutated |= changed_names(statement)
        # A failed `os.chdir(...)` or `plt.style.use(...)` leaves its library as good as before.
        mutated = {name for name in mutated if not isinstance(self.namespace.get(name), ModuleType)}
        self.causes.update(dict.fromkeys(mutated | bound_names(statement), cause))

    def renew(self, statement: ast.stmt) -> None:
        """The statement ran."""
        for name in (
            (bound_names if isinstance(statement, STANDALONE) else replaced_names)(statement) if self.causes else ()
        ):
            self.causes.pop(name, None)

    def blocking(self, statement: ast.stmt) -> FailureData | None:
        """The failure that left an old value which the statement would read."""
        if not self.causes or isinstance(statement, STANDALONE):
            return None
        reads = sorted(self._reached(statement)[0] & self.causes.keys() & self.namespace.keys())
        return self.causes[reads[0]] if reads else None

    def _reached(self, statement: ast.stmt) -> tuple[set[str], list[ast.stmt]]:
        """The globals that the statement may read, and the student's definitions that it may run."""
        names, definitions, pending = set(), [], set(read_names(statement))
        while pending:
            names.add(name := pending.pop())
            if (binder := self.binder(name)) and (
                isinstance(binder, DEFINITIONS) or isinstance(getattr(binder, "value", None), ast.Lambda)
            ):
                definitions.append(binder)
                pending |= read_names(binder) - names
        return names, definitions
