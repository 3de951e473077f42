"""The edits worth trying on the statements behind a wrong answer, and which of those that mend it to believe."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations, pairwise, permutations

from grader.core.observations import Place
from grader.edits.idiom import idiom_of, overlap, tokens_of
from grader.edits.source import Edit, Source, bare
from grader.edits.statements import edits_of
from grader.exercise.task import Task, Variation
from grader.observer.syntax import DEFINITIONS, bound_names, called_name, mutated_names, read_names
from grader.runner.protocol import Patch
from grader.submission.slices import TopLevel

LONGEST_STATEMENT = 6000
LIKELY_LINES = 2
ARGUMENTS = re.compile(r"(?<=\w)\([^()]*\)")  # a call's arguments, whose arithmetic is not the line's own
IMPORTED = re.compile(r"__import__\('([\w.]+)'[^()]*\)")
USUAL_NAMES = {"numpy": "np", "pandas": "pd"}
MOVES = ("indent", "sequence")


@dataclass(eq=False)
class Repair:
    statement: TopLevel
    edit: Edit
    blamed: Place | None = None  # where the mistake is, if not where it is mended
    also: tuple["Repair", ...] = ()  # the same edit of further statements

    @cached_property
    def place(self) -> Place:
        return self.blamed or Place(self.statement.origin, self.statement.first_line + self.edit.line - 1)

    @cached_property
    def line(self) -> str:
        return self.statement.source.split("\n")[self.edit.line - 1]

    @property
    def new_lines(self) -> str:
        """As a teacher reads them. An edit imports a library itself, since the student may not have."""
        lines = self.edit.new_lines(self.statement.source)
        return IMPORTED.sub(lambda found: USUAL_NAMES.get(found[1], found[1]), lines)

    @property
    def patch(self) -> Patch:
        return self.statement.origin, self.edit.source


def repairs_of(
    statements: list[TopLevel],
    task: Task,
    names: Sequence[str],
    functions: Sequence[str],
    words: Sequence[str] = (),
    first_only: bool = False,
) -> list[Repair]:
    own = [each.node.name for each in statements if isinstance(each.node, DEFINITIONS)]
    started = set[str]().union(*(bound_names(each.node) for each in statements))  # though not anew in each call
    statements = [each for each in statements if len(each.source) <= LONGEST_STATEMENT]
    return [
        *_resets(statements),
        *_handovers(statements),
        *(
            Repair(each, edit)
            for each in statements
            for edit in edits_of(
                each.source, task.constants, names, task.rewrites, [*own, *functions], words, first_only
            )
            if edit.kind != "unstarted" or edit.part not in started
        ),
    ]


def across_statements(repairs: list[Repair]) -> Iterator[Repair]:
    """One wrong name in several top-level statements."""
    alike: dict[tuple[str, str], dict[Place, Repair]] = defaultdict(dict)
    for each in sorted(repairs, key=lambda each: (each.place, len(each.edit.changes))):
        if each.edit.kind == "name" and each.edit.part.isidentifier() and each.edit.changes[0].text.isidentifier():
            alike[each.edit.part, each.edit.changes[0].text][each.statement.place] = each
    for group in (list(each.values()) for each in alike.values()):
        for first, *rest in [*map(list, pairwise(group)), *[group] * (len(group) > 2)]:
            yield Repair(first.statement, replace(first.edit, tier=3), also=tuple(rest))


def swapped(statements: list[TopLevel]) -> Iterator[Repair]:
    """Two calls that stand in the wrong order. Neither makes a name, which a rerun would know too early."""

    def instead(statement: TopLevel, other: TopLevel) -> Edit:
        source = Source(statement.source, root := ast.parse(statement.source).body[0], (), (), ())
        return source.replaced("sequence", 2, (root, other.source))

    for first, second in pairwise(statements):
        if isinstance(first.node, ast.Expr) and isinstance(second.node, ast.Expr):
            yield Repair(second, instead(second, first), also=(Repair(first, instead(first, second)),))


def left_out_of_a_loop(statements: list[TopLevel]) -> Iterator[Repair]:
    """A step that stands after a loop, where each pass should take it."""
    for loop, step in pairwise(statements):
        if isinstance(loop.node, ast.For) and isinstance(step.node, ast.Expr | ast.AugAssign):
            own, other = (Source(each.source, ast.parse(each.source).body[0], (), (), ()) for each in (loop, step))
            last, moved = ast.parse(loop.source).body[0].body[-1], ast.parse(step.source).body[0]  # type: ignore[attr-defined]
            inside = own.inserted("indent", 1, ast.unparse(moved), last.end_lineno, last, last).about(step.source)
            yield Repair(loop, inside, step.place, also=(Repair(step, other.replaced("indent", 1, (moved, "pass"))),))


def other_methods(statements: list[TopLevel], everything: list[ast.stmt]) -> Iterator[Repair]:
    """A call of one method of the student's own class, where another that takes the same arguments was meant."""
    classes = (each for each in everything if isinstance(each, ast.ClassDef))
    members = ([each for each in cls.body if isinstance(each, ast.FunctionDef)] for cls in classes)
    twins = [
        (a.name, b.name) for own in members for a, b in permutations(own, 2) if len(a.args.args) == len(b.args.args)
    ]
    for statement in statements if twins else ():
        source = Source(statement.source, ast.parse(statement.source).body[0], (), (), ())
        for method in (each.func for each in source.nodes if isinstance(each, ast.Call)):
            if isinstance(method, ast.Attribute):
                others = (f"{source.term(method.value)}.{new}" for old, new in twins if old == method.attr)
                yield from (Repair(statement, edit) for edit in source.put("function", 2, method, *others))


def made_once(statements: list[TopLevel]) -> Iterator[Repair]:
    """An object that is made above a loop, where each pass should have a new one."""
    for made, loop in combinations(statements, 2):
        match made.node, loop.node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call()), ast.For() if name in read_names(loop.node):
                yield Repair(loop, _begun_with(loop, "carried-over", ast.unparse(made.node), name), made.place)


def discarded_results(statements: list[TopLevel]) -> Iterator[Repair]:
    """A method's result is thrown away, and the next statement goes on with the object as it was."""
    for call, user in pairwise(statements):
        match call.node:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner)))):
                source = Source(user.source, ast.parse(user.source).body[0], (), [owner], ())
                for use in (each for each in source.uses if source.text(each) == owner):
                    edit = source.replaced("unused", 1, (use, call.source)).about(call.source)
                    yield Repair(user, edit, call.place)


def _resets(statements: list[TopLevel]) -> Iterator[Repair]:
    """A global that calls change, and that each call should start afresh."""
    functions = [each for each in statements if isinstance(each.node, ast.FunctionDef)]
    changed = {name for each in functions for name in _globals_changed(each.node)}
    for setting in statements:
        match setting.node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in changed:
                reset = f"globals()[{name!r}] = {ast.unparse(value)}"
                yield from (Repair(each, _begun_with(each, "state", reset, name), setting.place) for each in functions)


def _handovers(statements: list[TopLevel]) -> Iterator[Repair]:
    """A helper reads a global, where its caller has an argument of that name."""
    functions = {each.node.name: each for each in statements if isinstance(each.node, ast.FunctionDef)}
    for caller in functions.values():
        nodes = list(ast.walk(caller.node))
        arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
        for call in (node for node in nodes if isinstance(node, ast.Call) and called_name(node) in functions):
            if names := sorted(arguments & read_names(functions[called_name(call)].node)):
                handover = f"globals().update({', '.join(f'{name}={name}' for name in names)})"
                edit = _begun_with(caller, "global", handover, called_name(call))
                yield Repair(caller, edit, Place(caller.origin, call.lineno))


def _begun_with(function: TopLevel, kind: str, line: str, part: str) -> Edit:
    root = ast.parse(function.source).body[0]
    first = getattr(root, "body", [])[0]
    return Source(function.source, root, (), (), ()).inserted(kind, 1, line, first.lineno - 1, first, root).about(part)


def _globals_changed(function: ast.AST) -> set[str]:
    declared = {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
    in_place = {name for statement in getattr(function, "body", []) for name in mutated_names(statement)}
    calls = (node for node in ast.walk(function) if isinstance(node, ast.Call) and called_name(node) == "next")
    advanced = {name for call in calls for argument in call.args[:1] for name in read_names(argument)}
    return declared | ((in_place | advanced) & read_names(function))


def changes_a_given_line(repair: Repair, task: Task) -> bool:
    """The solution has that line too, so another could only make up for a slip elsewhere."""
    if bare(repair.line) not in task.given_lines:
        return False
    return repair.line.strip() not in map(str.strip, repair.edit.source.split("\n"))


def within(repairs: list[Repair], run: set[Place]) -> list[Repair]:
    """Without those of lines that a failing call never reached, which cannot change what it gives."""
    idle: set[Place] = set()
    for each in {id(repair.statement): repair.statement for repair in repairs}.values():
        functions = (node for node in ast.walk(each.node) if isinstance(node, ast.FunctionDef))
        for node in (node for function in functions for part in function.body for node in ast.walk(part)):
            if isinstance(node, ast.stmt):
                lines = {Place(each.origin, line) for line in range(node.lineno, (node.end_lineno or 0) + 1)}
                idle |= lines if run.isdisjoint(lines) else set()
    return [each for each in repairs if each.place not in idle or each.edit.kind in MOVES] if run else repairs


def likeliest_lines(repairs: list[Repair], mistake: Variation | None) -> list[str]:
    """Those most like the line where the solution would have this mistake."""
    known = set(mistake.tokens if mistake else [])
    tokens = {line: tokens_of(line) for line in dict.fromkeys(repair.line for repair in repairs)}
    likeness = {line: overlap(own, known) for line, own in tokens.items()}
    return sorted(likeness, key=likeness.__getitem__, reverse=True)[:LIKELY_LINES] if known else []


@lru_cache(maxsize=256)
def _idiom(source: str) -> list[int]:
    return list(idiom_of(ast.parse(source)))


def idiom_gained(repair: Repair, task: Task) -> int:
    """How much more like the solution's its formulas become."""

    def likeness(source: str) -> int:
        return sum(1 if feature in task.idiom else -1 for feature in _idiom(source))

    return likeness(repair.edit.source) - likeness(repair.statement.source)


def _uses(repair: Repair) -> int:
    return len(re.findall(rf"(?<![\w.]){re.escape(repair.edit.part)}(?!\w)", repair.statement.source))


def _does_more_than_needed(repair: Repair, mends: Container[tuple[object, ...]]) -> bool:
    changes = repair.edit.changes
    return len(changes) > 1 and any((repair.statement.place, one) in mends for one in changes)


def plainest(repairs: list[Repair], task: Task, likeliest: Sequence[str] = ()) -> Repair:
    """Of several that mend one mistake, the one that undoes it where it was made, and does not offset it elsewhere."""

    def preference(repair: Repair) -> tuple[float, ...]:
        kind, tier = repair.edit.kind, repair.edit.tier
        removes = kind.startswith("extra-")  # plainer than a number or an operator that makes the same part idle
        # Arithmetic with a float may mend just by making floats.
        return (
            repair.edit.supplied and tier < 2,
            idiom_gained(repair, task),
            1.5 * (removes or kind == "integers") - tier,
            -len(repair.edit.changes) * (kind in ("order", "factor")),  # several may only pass one slip along
            kind != "sequence",  # a line that is moved may only keep a wrong value from being used
            kind != "constant",  # a number can offset most slips
            repair.line in likeliest,
            not repair.line.lstrip().startswith("for "),  # and so can a loop's bounds
            sum(map(ARGUMENTS.sub("", repair.line).count, "+-*/@")) * (kind in ("factor", "sign")),
            (kind == "name") / (_uses(repair) or 1),  # the odd name out, and not one that other lines agree on
            repair.edit.line + repair.statement.first_line if kind == "name" else 0,  # a copied line is the later one
        )

    alone = {(each.statement.place, *each.edit.changes) for each in repairs}
    best = max((each for each in repairs if not _does_more_than_needed(each, alone)), key=preference)
    # Another function, or another limit in a test, may only make that part idle; another key may only never hold 0.
    idling = {"function": "extra-", "constant": "condition", "name": "falsy"}.get(best.edit.kind, "none")
    removals = [each for each in repairs if each.place == best.place and each.edit.kind.startswith(idling)]
    return max(removals, key=preference, default=best)
