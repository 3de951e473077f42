"""Which of a solution's top-level statements a name's value rests on.

Where it is in doubt a statement is kept: one too many costs time, and one too few gives a wrong value.
"""

import ast
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from grader.observer import syntax
from grader.observer.syntax import DEFINITIONS, RANDOM_STATE, called_name, root_name

Names = frozenset[str]
NONE: Names = frozenset()
PYTHONS_RANDOM_STATE = "<state of the module random>"
EVERYTHING = "*"  # what `from module import *` binds
DRAWS = re.compile(r"rand|seed|shuffle|sample|permut|choice|rvs|_split$|^make_(?:blobs|moons|circ|class|regr)", re.I)
GENERATOR_METHODS = {*dir(np.random.Generator), *dir(np.random.RandomState), *dir(random.Random)}
SHARE_THEIR_ARGUMENT = {
    "asarray",
    "reshape",
    "ravel",
    "view",
    "squeeze",
    "transpose",
    "zip",
    "enumerate",
    "values",
    "items",
}


@dataclass(frozen=True)
class Usage:
    """What one statement does with names. For a definition, `reads` and `mutates` hold when it is called."""

    binds: Names = NONE
    replaces: Names = NONE
    reads: Names = NONE
    mutates: Names = NONE
    imports: bool = False
    defers: bool = False  # it defines a function, a class or a lambda
    reads_at_once: Names = NONE  # a definition's defaults, decorators and bases
    mutates_arguments: bool = False
    methods: Names = NONE  # that it defines
    calls: tuple[tuple[str, str | None, Names], ...] = ()  # each callee, its object, and its arguments
    aliases: tuple[tuple[Names, Names], ...] = ()  # names that it binds to (parts of) other names' values


def usage_of(statement: ast.stmt) -> Usage:
    binds, replaces = frozenset(syntax.bound_names(statement)), frozenset(syntax.replaced_names(statement))
    nodes = list(ast.walk(statement))
    if isinstance(statement, ast.Import | ast.ImportFrom):
        state = {"random": PYTHONS_RANDOM_STATE, "numpy.random": RANDOM_STATE}.get(getattr(statement, "module", ""))
        return Usage(binds, imports=True, defers=bool(state), mutates=frozenset([state] if state else []))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    scopes = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    bodies = [each for scope in scopes for each in scope.body]
    mutates = set().union(*map(syntax.mutated_names, [statement, *bodies, *calls]))
    mutates |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    mutates |= {name for call in calls if called_name(call) in GENERATOR_METHODS if (name := _object_of(call))}
    aliases = tuple(filter(None, map(_alias, nodes)))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    mutates_arguments = bool(_with_aliases(mutates, aliases) & parameters)
    reads = syntax.read_names(statement)
    defers = isinstance(statement, DEFINITIONS) or isinstance(getattr(statement, "value", None), ast.Lambda)
    at_once = _read_at_definition(statement)
    if defers:
        mutates &= reads | {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    if any(
        DRAWS.search(getattr(part, "attr", None) or getattr(part, "id", "")) for c in calls for part in ast.walk(c.func)
    ):
        mutates.add(RANDOM_STATE)
    if any(ast.unparse(call.func).startswith("random.") for call in calls):
        mutates.add(PYTHONS_RANDOM_STATE)
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="seed", value=ast.Attribute(attr="random")))):
            pass  # NumPy's draws above this line no longer matter
        case _:
            replaces -= {RANDOM_STATE}
    return Usage(
        binds,
        replaces,
        frozenset(reads | at_once),
        frozenset(mutates),
        defers=defers,
        reads_at_once=at_once,
        mutates_arguments=mutates_arguments,
        methods=frozenset(scope.name for scope in scopes if isinstance(statement, ast.ClassDef)),
        calls=tuple((called_name(c), _object_of(c), _shared([*c.args, *(k.value for k in c.keywords)])) for c in calls),
        aliases=() if defers else aliases,
    )


def _object_of(call: ast.Call) -> str | None:
    return root_name(call.func) if isinstance(call.func, ast.Attribute) else None


def _read_at_definition(statement: ast.stmt) -> Names:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        parts = [statement.args, *statement.decorator_list, *filter(None, [statement.returns])]
        return frozenset().union(*map(syntax.read_names, parts))
    return frozenset(syntax.read_names(statement))


def _shared(nodes: Iterable[ast.AST]) -> Names:
    """The names whose values, or parts of them, these expressions may give without a copy."""
    names: set[str] = set()
    for node in nodes:
        match node:
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts):
                names |= _shared(parts)
            case ast.IfExp(body=one, orelse=other):
                names |= _shared([one, other])
            case ast.Call(func=function, args=args) if called_name(node) in SHARE_THEIR_ARGUMENT:
                names |= _shared([function, *args])
            case _ if name := root_name(node):
                names.add(name)
    return frozenset(names)


def _alias(node: ast.AST) -> tuple[Names, Names] | None:
    match node:
        case ast.Assign(targets=targets, value=value):
            return _shared(targets), _shared([value, *targets[1:]])
        case ast.For(target=target, iter=value):
            return _shared([target]), _shared([value])
    return None


def _with_aliases(names: set[str], aliases: Iterable[tuple[Names, Names]]) -> set[str]:
    names, size = set(names), -1
    while size < len(names):
        size = len(names)
        for targets, sources in aliases:
            if sources and names & (targets | sources):
                names |= targets | sources
    return names


class Dataflow:
    def __init__(self, usages: list[Usage]) -> None:
        self.usages = usages
        self.definitions = [usage for usage in usages if usage.defers]
        self.functions = {name for usage in self.definitions for name in usage.binds}
        self.libraries = {name for usage in usages if usage.imports for name in usage.binds}
        self.libraries -= {name for usage in usages if not usage.imports for name in usage.binds}
        self.reads: list[set[str]] = []
        self.changes: list[set[str]] = []
        self.reached: list[list[Usage]] = []  # the definitions that each statement may run
        self._needed: dict[tuple[str, int], frozenset[int]] = {}
        aliases: list[tuple[Names, Names]] = []
        for number, usage in enumerate(usages):
            reached = [] if usage.defers else self._reached(usage.reads, number)
            aliases += [(targets, sources - self.libraries) for targets, sources in usage.aliases]
            mutates = set() if usage.defers else _with_aliases(self._mutated(usage, reached) - self.libraries, aliases)
            reads = set(usage.reads_at_once if usage.defers else usage.reads.union(*(each.reads for each in reached)))
            self.reached.append(reached)
            self.reads.append(reads | (mutates - usage.replaces))
            self.changes.append(mutates | usage.binds)

    def _reached(self, names: Names, before: int) -> list[Usage]:
        """The definitions behind these names, also through the objects that earlier statements made of them."""
        wanted, size = set(names), -1
        while size < len(wanted):
            size = len(wanted)
            for usage in self.definitions:
                wanted |= usage.reads if usage.binds & wanted else NONE
            for usage, reached in zip(self.usages[:before], self.reached, strict=False):
                if reached and usage.binds & wanted:
                    wanted |= {name for each in reached if each.methods for name in each.binds}
                    wanted |= (usage.reads - {callee for callee, _, _ in usage.calls}) & self.functions
        return [usage for usage in self.definitions if usage.binds & wanted]

    def _mutated(self, usage: Usage, reached: list[Usage]) -> set[str]:
        names = set(usage.mutates).union(*(each.mutates for each in reached))
        own = {name for each in reached for name in each.binds | each.methods}
        if any(each.mutates_arguments for each in reached):
            for callee, owner, arguments in (call for each in [usage, *reached] for call in each.calls):
                names |= {*arguments, *filter(None, [owner])} if callee in own else set()
        return names

    def needed_for(self, name: str, end: int) -> frozenset[int]:
        """For a variable, as the statements before `end` leave it, or else all of them.

        A function is its last definition, with the globals of its first call after that, or else the final ones.
        """
        if (name, end) not in self._needed:
            self._needed[name, end] = self._slice(*self._wanted(name, end))
        return self._needed[name, end]

    def _wanted(self, name: str, end: int) -> tuple[set[str], int]:
        binders = [number for number, usage in enumerate(self.usages) if name in usage.binds]
        last = len(self.usages)
        if not binders:
            return {name}, last
        if not (self.usages[binders[-1]].defers or self.reached[binders[-1]] and self._is_called(name)):
            return {name}, end if binders[0] < end else last
        users = (n for n in range(binders[-1] + 1, last) if not self.usages[n].defers and name in self.reads[n])
        end = next(users, last)
        reached = self._reached(frozenset([name]), end) + self.reached[binders[-1]]
        return {name}.union(*(each.reads for each in reached)), end

    def _is_called(self, name: str) -> bool:
        return any(callee == name and not owner for usage in self.usages for callee, owner, _ in usage.calls)

    def _slice(self, wanted: set[str], end: int) -> frozenset[int]:
        needed = set()
        for number in reversed(range(end)):
            if self.changes[number] & wanted or EVERYTHING in self.changes[number]:
                needed.add(number)
                wanted = (wanted - self.usages[number].replaces) | self.reads[number]
        # A global that a function's first call does not need may be defined only below it.
        late = wanted - {name for number in needed for name in self.changes[number]}
        later = [n for n in range(end, len(self.usages)) if self.usages[n].defers or self.usages[n].imports]
        return frozenset(needed | {number for number in later if self.usages[number].binds & late})

    def can_go_on(self, done: frozenset[int], needed: frozenset[int], name: str) -> bool:
        """Whether running the rest of `needed` after `done` gives what running it alone would."""
        if not done:
            return True
        used = {name}.union(*(self.reads[number] for number in needed))
        if any(self.changes[number] & used for number in done - needed):
            return False
        return not any(
            self.changes[ran] & (self.reads[skipped] | self.changes[skipped])
            for skipped in needed - done
            for ran in done & needed
            if skipped < ran
        )
