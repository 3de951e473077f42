"""A submission's top-level statements, and the slices of them that can be run as scripts."""

import ast
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from symtable import symtable
from typing import Any

import numpy as np

from grader.core.observations import Place
from grader.core.traces import Recorded
from grader.observer.scripts import module_name
from grader.observer.syntax import (
    DEFINITIONS,
    IMPORTS,
    bound_names,
    called_name,
    changed_names,
    read_for_defaults,
    read_names,
)
from grader.observer.values import Estimator, Opaque
from grader.runner.protocol import Script
from grader.submission.reader import Submission
from grader.submission.slices import TopLevel, top_level
from grader.submission.units import Unit

DRIVER = "<driver>"  # the origin of the lines that the grader adds
SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)


def is_data(value: Any) -> bool:
    """An array, a table or a list of numbers, as against a setting or an object."""
    if isinstance(value, Opaque):
        return value.kind in ("ndarray", "Series", "DataFrame", "list")
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, float | int | list | np.ndarray) for item in value)
    return isinstance(value, np.ndarray) or type(value).__name__ in ("Series", "DataFrame")


def input_name(recorded: Recorded) -> str:
    return f"_recorded{recorded.index}"


@dataclass
class Slice:
    """Statements by their position, and the values of the notebook's own run that stand in for all the others."""

    statements: dict[int, TopLevel] = field(default_factory=dict)
    inputs: dict[Recorded, int] = field(default_factory=dict)  # and the position of the statement that made each
    modules: list[TopLevel] = field(default_factory=list)  # of the helper modules that it imports

    @property
    def code(self) -> list[TopLevel]:
        return [*self.modules, *(self.statements[at] for at in sorted(self.statements))]

    def script(self, driver: str = "", outputs: Iterable[str] = ()) -> Script:
        lines = [(at, 0, each.runnable) for at, each in self.statements.items()]
        lines += [(at, 1, (DRIVER, 1, f"{each.name} = {input_name(each)}")) for each, at in self.inputs.items()]
        statements = [*(each.runnable for each in self.modules), *(line for *_, line in sorted(lines))]
        recorded = {input_name(each): each.index for each in self.inputs}
        return Script([*statements, *([(DRIVER, 1, driver)] if driver else [])], {}, recorded, list(outputs))


class Program:
    def __init__(self, submission: Submission, fetch: Callable[[], list[Recorded]]) -> None:
        self.statements = [each for unit in submission.units for each in top_level(unit)]
        self._fetch = fetch
        self.texts = submission.texts
        self.position = {each.place: at for at, each in enumerate(self.statements)}
        self._reads = [read_names(each.node) for each in self.statements]
        self._binds = [bound_names(each.node) for each in self.statements]
        self._slices: dict[Any, Slice] = {}
        self._reached: dict[ast.AST, list[TopLevel]] = {}
        self._changers: dict[str, list[int]] = {}
        for at, each in enumerate(self.statements):
            for name in changed_names(each.node):
                self._changers.setdefault(name, []).append(at)

    @cached_property
    def recorded(self) -> list[Recorded]:
        return self._fetch()

    @cached_property
    def _made(self) -> dict[tuple[str, Place], Recorded]:
        return {(each.name, each.place): each for each in self.recorded}

    @cached_property
    def modules(self) -> dict[str, list[TopLevel]]:
        """By name: the imports, definitions and constants of each helper module."""
        kept = (*IMPORTS, *DEFINITIONS, ast.Assign, ast.AnnAssign, ast.Try)
        units = {name: Unit(origin, 1, text) for origin, text in self.texts.items() if (name := module_name(origin))}
        return {name: [each for each in top_level(unit) if isinstance(each.node, kept)] for name, unit in units.items()}

    @cached_property
    def definitions(self) -> dict[str, TopLevel]:
        """The last definition of each function and class, those of helper modules included."""
        everywhere = [*(each for module in self.modules.values() for each in module), *self.statements]
        return {
            name: each
            for each in everywhere
            if isinstance(each.node, DEFINITIONS) or isinstance(getattr(each.node, "value", None), ast.Lambda)
            for name in bound_names(each.node)
            if module_name(each.origin) or self.maker(name, len(self.statements)) == self.position[each.place]
        }

    @cached_property
    def _classes(self) -> set[str]:
        """The student's own, whatever their names come to stand for later."""
        return {each.node.name for each in self.statements if isinstance(each.node, ast.ClassDef)} | {*self.definitions}

    @cached_property
    def imported(self) -> set[str]:
        everywhere = [*(each for module in self.modules.values() for each in module), *self.statements]
        return {name for each in everywhere if isinstance(each.node, IMPORTS) for name in bound_names(each.node)}

    @cached_property
    def calls(self) -> dict[str, list[tuple[int, ast.Call]]]:
        """By the name that is called: each call, and the position of its statement."""
        found: dict[str, list[tuple[int, ast.Call]]] = {}
        for at, statement in enumerate(self.statements):
            for call in (node for node in ast.walk(statement.node) if isinstance(node, ast.Call)):
                found.setdefault(called_name(call), []).append((at, call))
        return found

    @cached_property
    def words(self) -> set[str]:
        """The strings, attributes and keywords in the code, by which it may pick a table's column."""
        nodes = (node for each in self.statements for node in ast.walk(each.node))
        found = (getattr(node, name, None) for node in nodes for name in ("value", "attr", "arg"))
        return {word for word in found if isinstance(word, str)}

    def maker(self, name: str, before: int) -> int | None:
        """The position of the last statement before that one to change the name. Calling a module changes none."""
        earlier = [at for at in self._changers.get(name, []) if at < before]
        binder = next((at for at in reversed(earlier) if name in self._binds[at]), None)
        if binder is not None and isinstance(self.statements[binder].node, (*IMPORTS, *DEFINITIONS)):
            return binder
        return earlier[-1] if earlier else None

    def value_before(self, name: str, before: int) -> Recorded | None:
        places = (self.statements[at].place for at in reversed(self._changers.get(name, [])) if at < before)
        return next(filter(None, (self._made.get((name, place)) for place in places)), None)

    def made_by(self, statement: TopLevel) -> list[Recorded]:
        return [each for each in self.recorded if each.place == statement.place]

    def slice(self, chosen: Iterable[int] = (), driver: str = "", supplied: Collection[str] = ()) -> Slice:
        """The chosen statements, and all that they need. `driver` follows the last; `supplied` names are there already.

        Settings and the student's own objects are made again. Data is taken as the notebook's run left it.
        """
        scope = symtable(driver, DRIVER, "exec")
        names = {name for each in (scope, *scope.get_children()) for name in each.get_identifiers()}
        own = {each.get_name() for each in scope.get_symbols() if each.is_assigned() or each.is_imported()}
        reads = frozenset(each for each in names - own if each in self._changers)
        imports = tuple(line for line in driver.split("\n") if line.startswith(("import ", "from ")))
        key = tuple(chosen), reads, imports, frozenset(supplied)
        if key not in self._slices:
            self._slices[key] = self._slice(*key)
        return self._slices[key]

    def _slice(
        self, chosen: tuple[int, ...], reads: frozenset[str], imports: tuple[str, ...], supplied: frozenset[str]
    ) -> Slice:
        found, end = Slice({at: self.statements[at] for at in chosen}), len(self.statements)
        pending = [(name, at) for at in found.statements for name in sorted(self._reads[at])]
        pending += [(name, end) for name in sorted(reads)]
        visited: set[tuple[str, int]] = set()
        while pending:
            name, before = step = pending.pop()
            at = self.maker(name, before)
            if step in visited or at is None or name in supplied:
                continue
            visited.add(step)
            node, value = self.statements[at].node, self.value_before(name, before)
            if at in found.statements and not isinstance(node, DEFINITIONS):
                pass
            elif value and not isinstance(node, (*IMPORTS, *DEFINITIONS)) and not self._made_again(at, value):
                found.inputs[value] = at
                continue
            found.statements[at] = self.statements[at]
            # A function reads its globals when it is called.
            called = isinstance(node, DEFINITIONS) or isinstance(getattr(node, "value", None), ast.Lambda)
            pending += [(each, before if called else at) for each in sorted(self._reads[at])]
            pending += [(each, at) for each in sorted(read_for_defaults(node))]
            pending += [] if name in self._binds[at] else [(name, at)]
        starred = (at for at, each in enumerate(self._binds) if "*" in each)
        found.statements.update({at: self.statements[at] for at in starred})
        found.modules = self._imported(
            [*(each.node for each in found.statements.values()), *map(ast.parse, imports)], []
        )
        return found

    def _made_again(self, at: int, recorded: Recorded) -> bool:
        value, node = recorded.value, self.statements[at].node
        if isinstance(value, Opaque | Estimator) and value.kind in self._classes:
            return True
        match getattr(node, "value", None):
            case ast.Call(func=ast.Name(), args=[], keywords=[_, *_] as named):  # a record of settings
                if all(isinstance(each.value, ast.Constant) for each in named):
                    return True
        plain = value is None or isinstance(value, float | int | str | dict | list) and not is_data(value)
        return plain and isinstance(node, SIMPLE) and not self._reads[at] & self.definitions.keys()

    def _imported(self, nodes: list[ast.AST], seen: list[str]) -> list[TopLevel]:
        """The statements of the helper modules that these import, each module after those that it imports."""
        found = []
        for node in (each for root in nodes for each in ast.walk(root) if isinstance(each, IMPORTS)):
            words = {
                part
                for name in [getattr(node, "module", ""), *(a.name for a in node.names)]
                for part in (name or "").split(".")
            }
            for name, statements in self.modules.items():
                if name.rpartition(".")[2] in words and name not in seen:
                    seen.append(name)
                    found += [*self._imported([each.node for each in statements], seen), *statements]
        return found

    def reach(self, node: ast.AST) -> list[TopLevel]:
        """The student's functions and classes that the code may call, directly or not."""
        found: dict[Place, TopLevel] = {}
        pending = [node]
        while pending:
            new = [each for each in self._called_by(pending.pop()) if each.place not in found]
            found.update({each.place: each for each in new})
            pending += [each.node for each in new]
        return list(found.values())

    def _called_by(self, node: ast.AST) -> list[TopLevel]:
        """By name, as a helper module's attribute, or as the class of an object that it reads."""
        if node not in self._reached:
            names, nodes = read_names(node), list(ast.walk(node))
            attributes = {each.attr for each in nodes if isinstance(each, ast.Attribute)}
            classes = [each for each in self.definitions.values() if isinstance(each.node, ast.ClassDef)]
            held = (
                {str(getattr(each.value, "kind", "")) for each in self.recorded if each.name in names}
                if classes
                else set()
            )
            self._reached[node] = [
                each
                for name, each in self.definitions.items()
                if name in names or name in held or name in attributes and module_name(each.origin)
            ]
        return self._reached[node]

    def at(self, place: Place) -> TopLevel | None:
        """The top-level statement that a line is in."""
        everywhere = [*self.statements, *(each for module in self.modules.values() for each in module)]
        within = (each for each in everywhere if each.origin == place.origin)
        return next((each for each in within if each.first_line <= place.line <= (each.node.end_lineno or 0)), None)
