"""Runs the student's cells, and notes what each leaves behind."""

import __future__

import ast
import asyncio
import builtins
import inspect
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cached_property, lru_cache, partial
from types import CodeType
from typing import Any

from .calls import Calls, Scope
from .environment import Entropy, Sink, prepare_namespace
from .figures import Figures
from .guard import Guard
from .helper_modules import HelperModules
from .history import History
from .reporting import FORGIVEN, Reports, guard_reports_on_import, may_report, with_reports_guarded
from .stale import StaleNames
from .state import is_changeable
from .syntax import STANDALONE, bound_names, changed_names, mutated_names, only_defines, parse
from .values import encode

DEFINING_SECONDS = 1  # after a cell's limit, for the imports and definitions that are left in it
LARGE = 1_000_000  # items
COPIED = 200_000


class Observer:
    def __init__(
        self,
        namespace: dict[str, Any],
        variables: list[str],
        functions: list[str],
        figures: bool,
        attributes: list[str],
        items: int,
        depth: int,
        seed: int,
    ) -> None:
        prepare_namespace(namespace)
        self.namespace = namespace
        self.preset_names = set(namespace)
        self.variables = variables
        self.functions = functions
        self.encode = partial(encode, items=items, depth=depth, attributes=attributes)
        self.entropy = Entropy(seed)
        self.guard = Guard()
        self.helpers = HelperModules(self.guard.origin)
        self.calls = Calls(self.encode, self.guard.here, self.scope)
        self.figures = Figures(self.guard.here) if figures else None
        self.bound_at: dict[str, tuple[str, int]] = {}
        self.statements: dict[tuple[str, int], ast.stmt] = {}
        self.after: dict[int, Scope] = {}
        self.last_seen: dict[str, Any] = {}
        self.history = History()
        setattr(builtins, FORGIVEN, Reports(lambda: self.calls.probing).forgiven)
        guard_reports_on_import(self.guard.origin)
        self.future = 0

    def scope(self) -> Scope:
        """Without large values: holding on to those would spend the student's memory."""
        return Scope({name: value for name, value in self.namespace.items() if not _large(value)}, dict(self.bound_at))

    @contextmanager
    def silenced(self) -> Iterator[Sink]:
        sink = Sink()
        with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield sink

    def run(self, unit: int, origin: str, first_line: int, source: str, seconds: float) -> dict[str, Any]:
        """Run one cell of a notebook, or one statement of a module."""
        with self.silenced() as sink:
            failures = self.execute(origin, first_line, source, time.monotonic() + seconds)
            self.after[unit] = self.scope()
            seen = self.answers(self.variables, close=origin != "<module>")
        changed = {name: value for name, value in seen["values"].items() if value != self.last_seen.get(name)}
        self.last_seen.update(changed)
        places = {name: self.bound_at.get(name) for name in changed}
        return {**seen, "values": changed, "places": places, "failures": failures, "printed": sink.chars}

    def answers(self, names: list[str], close: bool) -> dict[str, Any]:
        values = {name: self.namespace.get(name) for name in names}
        return {
            "values": {name: self.encode(value) for name, value in values.items() if not _blank(value)},
            "figures": [self.encode(figure) for figure in self.figures.collect(close)] if self.figures else [],
            **self.calls.take(),
        }

    def execute(self, origin: str, first_line: int, source: str, deadline: float) -> list[dict[str, Any]]:
        statements, failure = self.guard.attempt(
            partial(parse, source, origin, first_line), deadline - time.monotonic()
        )
        failures = [{**failure, "line": first_line}] if failure else []
        stale = StaleNames(self.namespace, lambda name: self.statements.get(self.bound_at.get(name, ("", 0))))
        step = self.step_in_loop if any(map(_awaits, statements or [])) else self.step
        imports = [each.lineno for each in statements or [] if isinstance(each, ast.Import | ast.ImportFrom)]
        ended_by, timed_out = None, False  # a limit ends the cell, but for its imports and definitions
        for statement in statements or []:
            late = ended_by and (not only_defines(statement) or timed_out and time.monotonic() >= deadline)
            if not (cause := ended_by if late else stale.blocking(statement)):
                place = origin, statement.lineno
                self.set_apart(mutated_names(statement) | changed_names(statement) - bound_names(statement))
                _, failure = self.guard.attempt(partial(step, statement, origin), deadline - time.monotonic())
                self.statements[place] = statement
                self.bound_at.update(dict.fromkeys(bound_names(statement), place))
                self.watch_functions(place)
                self.history.record(statement, place, self.namespace, bool(failure))
                if not failure:
                    stale.renew(statement)
                    continue
                if not (cause := stale.causes.get(failure["name"])):  # else it only lacks what that one should have set
                    failures.append(cause := {**failure, "line": statement.lineno, "lost": []})
                if failure["limit"] == "time" and not timed_out:
                    ended_by, timed_out, deadline = cause, True, time.monotonic() + DEFINING_SECONDS
                elif failure["limit"] and statement.lineno >= max(imports, default=0):  # above an import is only set-up
                    ended_by = ended_by or cause
            cause["lost"].append(statement.lineno)
            stale.spoil(statement, cause)
        return failures

    def set_apart(self, names: set[str]) -> None:
        """Before these values are changed in place, earlier cells' scopes get a copy."""
        for value in filter(is_changeable, [self.namespace[name] for name in names & self.namespace.keys()]):
            held = [(s.names, name) for s in self.after.values() for name, each in s.names.items() if each is value]
            if held and not _large(value, COPIED):
                copy = value.copy()
                for scope, name in held:
                    scope[name] = copy

    @cached_property
    def loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()

    def step_in_loop(self, statement: ast.stmt, origin: str) -> None:
        """In a cell that awaits, every statement finds an event loop running, as it does in Jupyter."""

        async def step() -> None:
            if inspect.iscoroutine(pending := eval(self.compiled(statement, origin), self.namespace)):
                await pending

        self.loop.run_until_complete(step())

    def compiled(self, statement: ast.stmt, origin: str) -> CodeType:
        flags = self.future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        code = compile(with_reports_guarded(ast.Module([statement], [])), origin, "exec", flags, dont_inherit=True)
        self.future |= code.co_flags & __future__.annotations.compiler_flag
        return code

    def run_source(self, origin: str, first_line: int, source: str) -> None:
        """Run a statement from its text, and keep its compiled code: a trial does this thousands of times."""
        if origin in self.helpers.namespaces:
            for statement in parse(source, origin, first_line):
                self.step(statement, origin)
        elif inspect.iscoroutine(pending := eval(_code_of(origin, first_line, source, self.future), self.namespace)):
            self.loop.run_until_complete(pending)

    def step(self, statement: ast.stmt, origin: str) -> None:
        if home := self.helpers.namespaces.get(origin):
            lazy = __future__.annotations.compiler_flag  # the module may have asked for it
            module = with_reports_guarded(ast.Module([statement], []))
            code = compile(module, home["__file__"], "exec", lazy, dont_inherit=True)
            self.helpers.run(code, bound_names(statement), origin, self.namespace)
            return
        if inspect.iscoroutine(pending := eval(self.compiled(statement, origin), self.namespace)):
            self.loop.run_until_complete(pending)

    def watch_functions(self, place: tuple[str, int]) -> None:
        for name in self.functions:
            function, known = self.namespace.get(name), self.calls.definitions.get(name)
            if callable(function) and not (known and known.function is function):
                self.namespace[name] = self.calls.define(name, function, place)
                # A helper module's functions call each other through that module's globals.
                home = getattr(function, "__globals__", {})
                if home.get(name) is function and self.guard.origin(home.get("__file__") or ""):
                    home[name] = self.namespace[name]


@lru_cache(maxsize=1000)
def _code_of(origin: str, first_line: int, source: str, future: int) -> CodeType:
    flags = future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    text = "\n" * (first_line - 1) + source
    code = with_reports_guarded(ast.parse(text, origin)) if may_report(source) else text
    return compile(code, origin, "exec", flags, dont_inherit=True)


def _awaits(statement: ast.stmt) -> bool:
    nodes = [] if isinstance(statement, STANDALONE) else ast.walk(statement)
    return any(isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith) for node in nodes)


def _large(value: Any, items: int = LARGE) -> bool:
    kind = type(value)
    if kind.__name__ in ("ndarray", "DataFrame", "Series") and kind.__module__.startswith(("numpy", "pandas")):
        return value.size > items
    return kind in (list, dict, set) and len(value) > items


def _blank(value: Any) -> bool:
    return value is None or value is Ellipsis
