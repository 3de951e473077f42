"""Calls the student's functions on probes, and runs statements again, as written or with a small edit."""

import ast
import inspect
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from .calls import Scope
from .observer import Observer
from .syntax import DEFINITIONS, parse, read_names
from .values import decode

SLOW_EDITS_ALLOWED = 8
SETTINGS = (int, float, dict, tuple, FunctionType)  # globals that a slip may hide in, as against data


class Trials:
    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.namespace = observer.namespace
        self.calls = observer.calls

    def scope_of(self, function: str) -> Scope:
        """The globals of the function's first call, with the last definition of every task's function."""
        final, definitions = Scope(self.namespace, self.observer.bound_at), self.calls.definitions
        first = (definitions[function].scope if function in definitions else None) or final
        return Scope(
            {**final.names, **first.names, **{name: found.function for name, found in definitions.items()}},
            {**final.bound_at, **first.bound_at, **{name: found.place for name, found in definitions.items()}},
        )

    def put(self, names: dict[str, Any]) -> None:
        self.namespace.update(names)
        for name in self.namespace.keys() - names.keys():
            del self.namespace[name]

    @contextmanager
    def aside(self, names: dict[str, Any], probing: bool = True) -> Iterator[None]:
        """Work among other globals, and put the student's back afterwards."""
        before, figures = dict(self.namespace), self.observer.figures
        self.put(names)
        self.calls.probing = probing
        try:
            with self.observer.hushed(), figures.ignored() if figures else nullcontext():
                yield
        finally:
            self.calls.probing, self.calls.stand_ins = False, {}
            self.put(before)

    def describe(self, functions: list[str]) -> dict[str, Any]:
        """Of each function that exists: where it is, how the notebook calls it, and the statements it rests on."""
        found = {}
        for name in functions:
            scope = self.scope_of(name)
            if not callable(function := scope.names.get(name)) or name not in scope.bound_at:
                continue
            code = getattr(inspect.unwrap(function), "__code__", None)
            origin = code and self.observer.guard.origin(code.co_filename)
            definition = self.calls.definitions.get(name)
            found[name] = {
                "place": (origin, code.co_firstlineno) if code and origin else scope.bound_at[name],
                "parameters": code.co_varnames[: code.co_argcount] if code else [],
                "forms": definition.forms if definition else [],
                "statements": self.statements_behind(name, scope),
            }
        return found

    def statements_behind(self, function: str, scope: Scope) -> list[tuple[str, int]]:
        places: list[tuple[str, int]] = []
        pending = [function]
        while pending:
            name = pending.pop(0)
            place = scope.bound_at.get(name)
            if place is None or place in places or (name != function and name in self.observer.functions):
                continue
            statement = self.observer.statements[place]
            assigned = isinstance(statement, ast.Assign | ast.AnnAssign)
            if isinstance(statement, DEFINITIONS) or (assigned and isinstance(scope.names.get(name), SETTINGS)):
                places.append(place)
                pending += sorted(read_names(statement))
        return places

    def call(self, function: str, args: list[Any], turn: int, seconds: float, cpu: bool = False) -> dict[str, Any]:
        self.observer.entropy.reset(turn)
        work = partial(self.namespace[function], *decode(args))
        value, failure = self.observer.guard.attempt(work, seconds, cpu)
        return {"value": self.observer.encode(value), "failure": failure, **self.calls.take()}

    def probe(self, function: str, cases: list[Any], stand_ins: dict[str, Any], seconds: float) -> list[dict[str, Any]]:
        """The outcome of each case, as far as the first that runs out of time."""
        outcomes, scope = [], self.scope_of(function)
        with self.aside(scope.names):
            self.calls.stand_ins = stand_ins
            for turn, args in cases:
                self.put(scope.names)
                started = time.process_time()
                outcomes.append({**self.call(function, args, turn, seconds), "cpu": time.process_time() - started})
                if self.observer.guard.expired:
                    break
        return outcomes

    def patch(
        self, function: str, patches: list[list[Any]], cases: list[list[Any]], mended: list[list[Any]], seconds: float
    ) -> list[list[dict[str, Any]] | None]:
        """The outcomes under each patch, which is a statement that replaces one of the student's.

        The patches in `mended`, which repair the functions that this one calls, are in force throughout.
        """
        results: list[list[dict[str, Any]] | None] = []
        scope, guard, slow = self.scope_of(function), self.observer.guard, 0
        with self.aside(scope.names):
            for origin, source in mended:
                guard.attempt(partial(self.execute, [(origin, 1, source)]), seconds, cpu=True)
            names = dict(self.namespace)
            for origin, source in patches:
                self.put(names)
                _, failure = guard.attempt(partial(self.execute, [(origin, 1, source)]), seconds, cpu=True)
                outcomes = []
                for turn, args in [] if failure else cases:
                    outcomes.append(self.call(function, args, turn, seconds, cpu=True))
                    if failure := outcomes[-1]["failure"]:
                        break
                results.append(None if failure else outcomes)
                slow += guard.expired
                if slow > SLOW_EDITS_ALLOWED:
                    break
        return results

    def execute(self, statements: list[Any]) -> None:
        for origin, first_line, source in statements:
            for statement in parse(source, origin, first_line):
                self.observer.step(statement, origin)

    def rerun(
        self,
        unit: int,
        names: list[str],
        statements: list[list[Any]],
        inputs: dict[str, Any],
        stand_ins: Any,
        seconds: float,
    ) -> dict[str, Any]:
        """Run statements again among the globals that a cell left, some of them replaced by `inputs`."""
        scope = self.observer.after[unit].names
        copies = {name: value.copy() for name, value in scope.items() if type(value) in (np.ndarray, list, dict)}
        copies = {name: value for name, value in copies.items() if name not in self.observer.furniture}
        given = {name: decode(value) for name, value in inputs.items()}
        with self.aside({**scope, **copies, **given}, probing=bool(stand_ins)):
            self.calls.stand_ins = stand_ins or {}
            self.observer.entropy.reset()
            _, failure = self.observer.guard.attempt(partial(self.execute, statements), seconds)
            return {**self.observer.answers(names, close=True), "failure": failure}
