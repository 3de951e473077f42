"""Calls the student's functions on probes, and runs statements again, as written or with a small edit."""

import ast
import builtins
import inspect
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from types import FunctionType
from typing import Any

from .calls import Scope
from .guard import little_more_memory
from .invoke import invoke
from .observer import Observer
from .state import is_changeable, redefined_in_place, saved_state
from .syntax import DEFINITIONS, read_names
from .trail import TRACE, Trail
from .values import decode, encode

NOTES_KEPT = 400
NOTE_ITEMS = 2000
VISITS_KEPT = 24  # of each traced site
NOTE = "__note__"  # a patch may call it with a label and a value, which is reported and given back
SETTINGS = (int, float, dict, list, tuple, FunctionType, Iterator)  # globals that a slip may hide in, as against data


class Trials:
    def __init__(self, observer: Observer) -> None:
        self.observer = observer
        self.namespace = observer.namespace
        self.calls = observer.calls
        self.notes: list[Any] = []
        self.trail = Trail(VISITS_KEPT)
        setattr(builtins, NOTE, self.note)
        setattr(builtins, TRACE, self.trail.note)

    def note(self, label: Any, value: Any) -> Any:
        if len(self.notes) < NOTES_KEPT:
            self.notes.append(
                [label, encode(list(value[:NOTE_ITEMS]) if type(value) is range else value, NOTE_ITEMS, 10)]
            )
        return value

    def effort(self) -> dict[str, Any]:
        """The steps and the notes of the last attempt."""
        notes, self.notes = self.notes + self.trail.take(), []
        steps = self.observer.guard.steps
        return {"steps": steps.taken, "library_calls": steps.library_calls, "notes": notes}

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
        restore_helpers = self.observer.helpers.saved()
        self.put(names)
        self.calls.probing = probing
        try:
            with self.observer.silenced(), figures.ignored() if figures else nullcontext():
                yield
        finally:
            self.calls.probing, self.calls.stand_ins = False, {}
            self.put(before)
            restore_helpers()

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
        helpers = self.observer.helpers
        places: list[tuple[str, int]] = []
        pending: list[tuple[str, str, set[str]]] = [("", function, set())]  # module, name, and its reader's attributes
        followed: set[tuple[str, str, frozenset[str]]] = set()
        while pending:
            module, name, attributes = pending.pop(0)
            if (module, name, frozenset(attributes)) in followed or (
                name != function and name in self.observer.functions
            ):
                continue
            followed.add((module, name, frozenset(attributes)))
            if module:
                value, statement = helpers.namespaces[module].get(name), helpers.binders(module).get(name)
                place = statement and (module, statement.lineno)
            else:
                value, place = scope.names.get(name), scope.bound_at.get(name)
                statement = place and self.observer.statements[place]
            assigned = isinstance(statement, ast.Assign | ast.AnnAssign)
            if not statement or not place or isinstance(statement, ast.Import | ast.ImportFrom):
                pending += [(*source, attributes) for source in helpers.sources_of(name, value, attributes)]
            elif place not in places and (
                isinstance(statement, DEFINITIONS) or (assigned and isinstance(value, SETTINGS))
            ):
                places.append(place)
                read = {node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
                pending += [(module, each, read) for each in sorted(read_names(statement))]
        return places

    def call(
        self, function: str, args: list[Any], turn: int, seconds: float, steps: int | None = None
    ) -> dict[str, Any]:
        """In a trial the seconds are the processor's, which a busy machine does not stretch."""
        self.observer.entropy.reset(turn)
        work = partial(invoke, self.namespace[function], decode(args), self.namespace.__getitem__)
        value, failure = self.observer.guard.attempt(work, seconds, bool(steps or self.calls.stand_ins), steps)
        return {"value": self.observer.encode(value), "failure": failure, **self.calls.take(), **self.effort()}

    def probe(
        self, function: str, cases: list[Any], stand_ins: dict[str, Any], seconds: float, steps: int | None = None
    ) -> list[dict[str, Any]]:
        """The outcome of each case, as far as the first that ends after `seconds` have gone by for them all."""
        self.observer.guard.steps.notes_lines = False
        outcomes, scope, started = [], self.scope_of(function), time.monotonic()
        with self.aside(scope.names):
            self.calls.stand_ins = stand_ins
            for turn, args in cases:
                outcomes.append(self.call(function, args, turn, seconds, steps))
                guard = self.observer.guard
                if guard.expired or guard.steps.exceeded or time.monotonic() - started > seconds:
                    break
        return outcomes

    def patch(
        self,
        function: str,
        patches: list[list[Any]],
        cases: list[list[Any]],
        mended: list[list[Any]],
        seconds: float,
        steps: int,
    ) -> list[list[dict[str, Any]]]:
        """Under each patch, the outcomes as far as the first failure. A patch replaces one of the student's statements.

        Those in `mended` are in force throughout. An empty one changes nothing, and is told which lines were run.
        """
        results = []
        scope, guard = self.scope_of(function), self.observer.guard
        edits = any(source for _, source in patches)  # the code as it was written keeps its whole allowance
        with self.aside(scope.names), little_more_memory() if edits else nullcontext():
            written = dict(self.namespace)
            for origin, source in mended:
                guard.attempt(partial(self.execute, [(origin, 1, source)]), seconds, True, steps)
            names, restore_helpers = dict(self.namespace), self.observer.helpers.saved()
            spaces = [names, *self.observer.helpers.namespaces.values()]
            own = (
                each[name] for each in spaces for name in each.keys() - self.observer.preset_names if name[:2] != "__"
            )
            restore_state = saved_state(own)
            for origin, source in patches:
                guard.steps.notes_lines = not source
                self.put(names)
                restore_helpers()
                _, failure = guard.attempt(partial(self.execute, [(origin, 1, source)]), seconds, True, steps)
                outcomes = (
                    [{"value": None, "failure": failure, **self.calls.take(), **self.effort()}] if failure else []
                )
                with redefined_in_place(written, self.namespace):
                    for turn, args in [] if failure else cases:
                        outcomes.append(self.call(function, args, turn, seconds, steps))
                        if not source:
                            outcomes[-1]["lines"] = sorted((guard.origin(file), at) for file, at in guard.steps.lines)
                        if outcomes[-1]["failure"]:
                            break
                results.append(outcomes)
                restore_state()
        return results

    def execute(self, statements: list[Any]) -> None:
        for origin, first_line, source in statements:
            self.observer.run_source(origin, first_line, source)

    def rerun(
        self,
        unit: int,
        names: list[str],
        versions: list[list[list[Any]]],
        inputs: dict[str, Any],
        stand_ins: Any,
        seconds: float,
        steps: int | None,
    ) -> list[dict[str, Any]]:
        """Run each version of some statements among the globals that a cell left, some replaced by `inputs`."""
        self.observer.guard.steps.notes_lines = False
        scope, results = self.observer.after[unit].names, []
        changeable = {name for name, value in scope.items() if is_changeable(value)}
        for statements in versions:
            copies = {name: scope[name].copy() for name in changeable - self.observer.preset_names}
            given = {name: decode(value) for name, value in inputs.items()}
            with self.aside({**scope, **copies, **given}, probing=bool(stand_ins)):
                self.calls.stand_ins = stand_ins or {}
                self.observer.entropy.reset()
                _, failure = self.observer.guard.attempt(partial(self.execute, statements), seconds, True, steps)
                seen = self.observer.answers([] if failure else names, close=True)
                results.append({**seen, "failure": failure, **self.effort()})
        return results
