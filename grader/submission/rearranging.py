"""A submission with one mishap of its notebook undone, as by moving a cell. Every line keeps its number."""

import ast
import builtins
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from grader.core.observations import Place
from grader.observer.syntax import (
    DEFINITIONS,
    STANDALONE,
    bound_names,
    called_name,
    changed_names,
    in_scope,
    mutated_names,
    read_names,
)
from grader.submission.reader import FENCED, Submission
from grader.submission.units import Unit, cell_number

NO_CONTEXT = "__import__('contextlib').nullcontext()"
OURS = "<mend>"

Node = ast.stmt | ast.expr
Placed = tuple[Unit, ast.stmt]


def placed_statements(submission: Submission) -> list[Placed]:
    return [(unit, each) for unit in submission.units for each in unit.statements]


def _replaced(submission: Submission, changes: dict[Node, str]) -> Submission:
    def source_of(unit: Unit) -> str:
        lines = unit.source.encode().split(b"\n")  # columns count bytes
        own = [node for each in unit.statements for node in ast.walk(each) if node in changes]
        for node in sorted(own, key=lambda node: (node.lineno, node.col_offset), reverse=True):
            first, last = node.lineno - unit.first_line, (node.end_lineno or 0) - unit.first_line
            line = lines[first][: node.col_offset] + changes[node].encode() + lines[last][node.end_col_offset :]
            lines[first : last + 1] = [line, *[b""] * (last - first)]
        return b"\n".join(lines).decode()

    return submission.edited(source_of)


def without(submission: Submission, statements: Iterable[ast.stmt]) -> Submission:
    """A `with` keeps its block."""
    changes: dict[Node, str] = {}
    for each in statements:
        contexts: list[Node] = [item.context_expr for item in each.items] if isinstance(each, ast.With) else []
        changes |= dict.fromkeys(contexts or [each], NO_CONTEXT if contexts else "pass")
    return _replaced(submission, changes)


def aside_at(submission: Submission, place: Place) -> ast.stmt | None:
    """The statement at that line, if it sets nothing, or stands at the top level of a helper module."""
    tops = [each for unit in submission.all_units if unit.origin == place.origin for each in unit.statements]
    inner = (node for each in tops for node in ast.walk(each) if isinstance(node, ast.stmt))
    for found in [each for each in inner if each.lineno <= place.line <= (each.end_lineno or 0)][-1:]:
        if found in tops and place.origin in submission.files:
            return found
        if isinstance(found, ast.With) and not any(item.optional_vars for item in found.items):
            return found
        if isinstance(found, ast.Expr) and found not in tops:  # those of a cell stop nothing as it is
            return found
    return None


def reordered(submission: Submission, early: int, late: int) -> Iterator[Submission]:
    """The one cell goes below the other and all else that it needs, or else the other above it."""
    numbers = [cell_number(each.origin) or 0 for each in submission.units]
    placed = [(cell_number(unit.origin) or 0, each) for unit, each in placed_statements(submission)]
    setters = {name: (number, each) for number, each in placed[::-1] for name in bound_names(each)}
    needed = [(number, each) for number, each in placed if number == early]
    for _, statement in needed:
        needed += [setters.pop(name) for name in sorted(read_names(statement) & setters.keys())]
    for moved, beside in (early, max([late, *(number for number, _ in needed)]) + 0.5), (late, early - 0.5):
        ranks = sorted((beside if number == moved else number, at) for at, number in enumerate(numbers))
        yield replace(submission, units=[submission.units[at] for _, at in ranks])


def with_text_as_code(submission: Submission, number: int) -> Submission:
    unit = Unit(f"<cell {number}>", 1, FENCED.sub(r"\1\2", submission.cells[number - 1].text))
    at = sum((cell_number(each.origin) or 0) < number for each in submission.units)
    return replace(
        submission,
        units=[*submission.units[:at], unit, *submission.units[at:]],
        texts={**submission.texts, unit.origin: unit.source},
        in_markdown={name: cell for name, cell in submission.in_markdown.items() if cell != number},
    )


def shadows(submission: Submission, kept: Collection[str]) -> Iterator[tuple[str, Place, Submission]]:
    """Each variable that takes the name of a function or a library which is still used as such; and it renamed."""
    placed = [(unit, each) for unit in submission.all_units for each in unit.statements]
    nodes = [(unit, node) for unit, each in placed for node in ast.walk(each)]
    modules = {name for _, each in placed if isinstance(each, ast.Import) for name in bound_names(each)}
    taken = set(dir(builtins)).union(*(bound_names(each) for _, each in placed if isinstance(each, STANDALONE)))
    proper = {node.func for _, node in nodes if isinstance(node, ast.Call)}
    proper |= {n.value for _, n in nodes if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") in modules}
    stored = {node.id for _, node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    if stored.isdisjoint({node.id for node in proper if isinstance(node, ast.Name)} & taken):
        return
    top = [(unit, each) for unit, each in placed_statements(submission) if not isinstance(each, DEFINITIONS)]
    bodies = [[(unit, each) for each in node.body] for unit, node in nodes if isinstance(node, ast.FunctionDef)]
    for scope in top, *bodies:
        names = [(unit, node) for unit, each in scope for node in ast.walk(each) if isinstance(node, ast.Name)]
        users = proper if scope is top else proper.intersection(node for _, node in names)
        used = {node.id for node in users if isinstance(node, ast.Name)} & taken - {*kept}
        own = {node for _, each in scope for node in in_scope(each)}
        stores = [(unit, node) for unit, node in names if node in own and isinstance(node.ctx, ast.Store)]
        for name, (unit, first) in {node.id: (unit, node) for unit, node in stores[::-1] if node.id in used}.items():
            variable: dict[Node, str] = {n: f"{name}_" for _, n in names if n.id == name and n not in proper}
            yield name, Place(unit.origin, first.lineno), _replaced(submission, variable)


def unrounded(submission: Submission, names: Collection[str], places: int) -> tuple[str, Place, Submission] | None:
    """The first rounding of one of these names, to that many decimals or more; and the submission without any."""
    changes: dict[Node, str] = {}
    firsts = []
    for unit, statement in placed_statements(submission):
        own = sorted(changed_names(statement) & {*names})
        for call in (node for node in in_scope(statement) if own and isinstance(node, ast.Call)):
            method = isinstance(call.func, ast.Attribute) and ast.unparse(call.func.value) not in ("np", "numpy")
            match [*[getattr(call.func, "value", None)] * method, *call.args, *(each.value for each in call.keywords)]:
                case [ast.expr() as value, ast.Constant(value=int() as kept)] if called_name(call) == "round":
                    if kept >= places and not any(call in ast.walk(each) for each in changes):
                        changes[call] = f"({ast.unparse(value)})"
                        firsts.append((own[0], Place(unit.origin, call.lineno)))
    return (*firsts[0], _replaced(submission, changes)) if firsts else None


def setting_again(submission: Submission, names: Collection[str], users: Collection[str]) -> list[Placed]:
    """The statements that set some of these names anew, after all are there and before the `users` are made of them."""
    placed, unset = placed_statements(submission), {*names}
    last = next((unit for unit, each in placed if not (unset := unset - bound_names(each))), None)
    first = next((unit for unit, each in placed if not bound_names(each).isdisjoint(users)), None)
    order = {id(unit): at for at, unit in enumerate(submission.units)}
    if not last or not first or not any(read_names(each) & {*names} for _, each in placed):
        return []
    between = ((unit, each) for unit, each in placed if order[id(last)] < order[id(unit)] < order[id(first)])
    return [(unit, each) for unit, each in between if not isinstance(each, STANDALONE) and bound_names(each) & {*names}]


def with_values_kept(submission: Submission, cells: list[Unit], names: Collection[str]) -> Submission:
    """These names are as they were before, once each of those cells has run."""
    keep = Unit(OURS, 1, f"_kept = {{name: value for name, value in globals().items() if name in {sorted(names)}}}")
    restore = Unit(OURS, 1, "globals().update(_kept)")
    groups = ([keep, unit, restore] if any(unit is each for each in cells) else [unit] for unit in submission.units)
    return replace(submission, units=[unit for group in groups for unit in group])


def placeholders_left(submission: Submission) -> list[Placed]:
    """Each `name = ...` that stands below a real value of that name."""
    found, real = list[Placed](), set[str]()
    for unit, each in placed_statements(submission):
        if not (isinstance(each, ast.Assign) and getattr(each.value, "value", None) is Ellipsis):
            real |= bound_names(each)
        elif bound_names(each) & real:
            found.append((unit, each))
    return found


def second_names(submission: Submission) -> Iterator[tuple[str, str, Place, Submission]]:
    """Each `one = other` after which `one` is changed in place, and `other` is read; and it with a copy."""
    placed = placed_statements(submission)
    for at, (unit, statement) in enumerate(placed):
        match statement:
            case ast.Assign(targets=[ast.Name(id=one)], value=ast.Name(id=other) as value):
                later = [each for _, each in placed[at + 1 :]]
                changes = (index for index, each in enumerate(later) if one in mutated_names(each))
                if any(other in read_names(each) for each in later[next(changes, len(later)) + 1 :]):
                    form = _replaced(submission, {value: f"__import__('copy').copy({other})"})
                    yield one, other, Place(unit.origin, statement.lineno), form


def lists_as_arrays(submission: Submission, names: Collection[str]) -> Iterator[tuple[str, Place, Submission]]:
    """Each of these names that is written as a list, with an array made of it at the end of that cell."""
    for name in names:
        setters = [(unit, each) for unit, each in placed_statements(submission) if name in bound_names(each)]
        for unit, statement in setters[-1:]:
            value = statement.value if isinstance(statement, ast.Assign) else None
            if (
                isinstance(value, ast.List | ast.ListComp)
                or isinstance(value, ast.Call)
                and "list" in called_name(value)
            ):
                at = next(at for at, each in enumerate(submission.units) if each is unit) + 1
                made = Unit(OURS, 1, f"{name} = __import__('numpy').array({name})")
                form = replace(submission, units=[*submission.units[:at], made, *submission.units[at:]])
                yield name, Place(unit.origin, statement.lineno), form
