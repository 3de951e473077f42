"""Edits that put one of the solution's expressions, in the student's own names, in the place of one of theirs.

Such an edit finds a line that no small one mends. It takes a piece of the solution into the student's kernel, so it
is tried only once the marks are fixed, and earns nothing.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product

from grader.core.observations import Failure
from grader.edits.source import Edit, Source
from grader.edits.tracing import Expression
from grader.observer.syntax import bound_names, called_name, changed_names, mutated_names
from grader.repair.comparison import Comparison
from grader.repair.conditions import with_a_condition
from grader.repair.counterparts import is_round
from grader.repair.repairs import Repair
from grader.repair.translation import TIER, Held, Translator, converted, held_by_site, parsed
from grader.repair.trials import Suspect

EXPRESSIONS_BORROWED = 10


def borrowed(suspect: Suspect) -> Iterator[list[Repair]]:
    """In groups, the surest first."""
    runs = suspect.suspicion.failing
    yield _put_in(suspect, runs, _lacking(runs), False)
    yield _with_a_step(suspect)
    if suspect.task.derived and not suspect.beside:  # an author's exercise lists such mistakes
        yield with_a_condition(suspect)


def going_round(suspect: Suspect) -> list[Repair]:
    """Those that do without a line in doubt, and so may hide its mistake."""
    runs = suspect.suspicion.failing
    return _put_in(suspect, runs, _lacking(runs), True)


def borrowed_in_kind(suspect: Suspect) -> list[Repair]:
    """For the first of two edits. One that changes a value's size only parks a later result for the second to fetch."""
    runs = suspect.suspicion.failing
    return _put_in(suspect, runs, _lacking(runs), False, same_size=True)


def undoing(suspect: Suspect) -> list[Repair]:
    """What the known mistake changes in the solution, and the parts of that; first the edits that drop no name."""
    runs = suspect.suspicion.failing or suspect.suspicion.runs
    mistaken = {site.text for run in runs if run.mistaken for site in run.mistaken.by_site}
    sites = [site for site in held_by_site(runs, True) if site.computes]
    changed = [site for site in sites if mistaken and site.text not in mistaken][:EXPRESSIONS_BORROWED]
    parts = [site for site in sites if any(site.text in each.text for each in changed)]
    models = list(dict.fromkeys([*changed, *parts[:EXPRESSIONS_BORROWED]]))
    return sorted(_put_in(suspect, runs, models, False, known=True), key=lambda each: len(_dropped(each)))


def goes_round_a_line(repair: Repair) -> bool:
    """It does without a value that another of its function's lines works out, which may be the wrong one."""
    if repair.edit.tier != TIER or repair.edit.kind != "formula":
        return False
    assignments = (each for each in ast.walk(repair.statement.node) if isinstance(each, ast.Assign))
    dropped = _dropped(repair)
    return any(bound_names(each) & dropped for each in assignments if isinstance(each.value, ast.Call | ast.BinOp))


def _dropped(repair: Repair) -> set[str]:
    start, end, new = repair.edit.changes[0]
    return _words(f"({repair.edit.original[start:end].decode()})") - _words(new)


def _put_in(
    suspect: Suspect,
    runs: list[Comparison],
    models: list[Expression],
    round_about: bool,
    same_size: bool = False,
    known: bool = False,
) -> list[Repair]:
    if not models or not (reference := suspect.evidence.key.reference):
        return []
    sound = suspect.suspicion.sound
    held = held_by_site(runs, False) | held_by_site(runs, True)
    own = [site for site in held_by_site(runs, False) if site.role != "read"]
    own.sort(key=lambda site: ("lambda" in site.text, site.place in sound))  # a chain's steps come before the chain
    edited = {suspect.beside.place} if suspect.beside else set()
    times_set = Counter((each.function, name) for each in own for name in each.writes)

    def works(site: Expression) -> bool:
        """A typed number that never changes stands for a formula, where one that does is only a start."""
        if _sets_a_constant(site):
            return times_set[site.function, site.target] == 1
        return site.computes

    supplied = {each.place for each in suspect.statements if suspect.was_supplied(each)}
    working = [each for each in own if each.writes and works(each) and each.place not in supplied]
    doubted = {each.place: each.writes for each in working if each.place not in sound - edited and runs[0].fails}
    nodes = {
        (each.origin, each.first_line + node.lineno - 1, ast.unparse(node)): (each, source, node)
        for each in suspect.statements
        if not suspect.was_supplied(each)
        for source in [Source(each.source, ast.parse(each.source), (), (), ())]
        for node in source.nodes
        if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    }
    for last in (run.trail[-1][0] for run in runs if isinstance(suspect.readings[run.case], Failure)):
        # What raised has left no value.
        texts = [text for origin, line, text in nodes if (origin, line) == last.place]
        own[:0] = [
            replace(last, role="result", text=text, form="other", reads=set(), writes=set()) for text in texts[::-1]
        ]
    # A line that comes to the solution's values may lack a step, but is not itself wrong.
    bodies = {key for key, (_, source, node) in nodes.items() if isinstance(source.parents.get(node), ast.Lambda)}
    wholes = (site for site in own if site.target or (site.origin, site.line, site.text) in bodies)
    settled = {site for site in wholes if not known and suspect.suspicion.adds_nothing(site)}
    translator = cache(partial(Translator, suspect, runs, reference))

    @cache
    def versions(function: str, model: Expression, unset: str) -> list[tuple[str, set[str]]]:
        texts = dict.fromkeys(translator(function).versions(model.text, model.function, unset))
        return [(way, _words(each)) for each in texts for way in [each, *[f"not ({each})"] * _steers(model)]]

    found: dict[tuple[object, str], Repair] = {}
    for site, model in product(own, models):
        if (site.origin, site.line, site.text) not in nodes or not _alike(site, model, held):
            continue
        if same_size and site.target and _sizes(held.get(site, set())).isdisjoint(_sizes(held[model])):
            continue
        statement, source, node = nodes[site.origin, site.line, site.text]
        # An edit that goes round a doubtful line, a value built in steps or a helper may hide the mistake there.
        needed = site.reads & set().union(*(names for place, names in doubted.items() if place != site.place))
        needed |= {name for name in site.reads - site.writes if times_set[site.function, name] > 1}
        needed |= site.reads & {each.function for each in own} - {site.function}
        for text, words in versions(site.function, model, "" if site.target in site.reads else site.target):
            # A line that only starts or hands on a value may lack a step, but holds no formula to be replaced.
            builds_on_it = works(site) or site.role == "test" or set() < site.reads <= words
            builds_on_it &= site not in settled or site.text in text
            # Runs that pass put no line in doubt. Then it goes round those whose inputs it takes for itself.
            redone = (each.writes for each in working if not runs[0].fails and each.reads & words - site.reads)
            whole = needed.union(site.reads & set().union(*redone)) <= words
            if text != site.text and builds_on_it and whole != round_about:
                kind = "condition" if _steers(site) else "formula"
                edit = source.replaced(kind, TIER, (node, f"({converted(text, model.form, site.form)})"))
                for each in *_where_its_operand_is_set(source, node, text), _narrowed(edit, source, node, text):
                    found.setdefault((statement.place, each.source), Repair(statement, each))
    return list(found.values())


def _where_its_operand_is_set(source: Source, node: ast.expr, new: str) -> Iterator[Edit]:
    """An edit that keeps the call, and only takes a variable out of it, shows that variable to be wrong."""
    model = parsed(new)
    if isinstance(node, ast.Call) and isinstance(model, ast.Call) and called_name(node) == called_name(model):
        own, right = ((each.args or [getattr(each.func, "value", each)])[0] for each in (node, model))
        sets = [
            each
            for each in source.nodes
            if isinstance(each, ast.Assign) and source.text(each.targets[0]) == source.text(own)
        ]
        if len(sets) == 1 and source.text(own) not in _words(new):
            yield source.replaced("formula", TIER, (sets[0].value, f"({ast.unparse(right)})"))


def _narrowed(edit: Edit, source: Source, node: ast.expr, new: str) -> Edit:
    """Of an expression that takes several lines, the first line with a name that the edit does away with."""
    gone = [each.lineno for each in source.uses if node in source.above(each) and source.text(each) not in _words(new)]
    return replace(edit, line=min(gone, default=edit.line))


def _with_a_step(suspect: Suspect) -> list[Repair]:
    """A statement by which the solution changes a value in place, after each of the student's that sets that value."""
    runs, reference = suspect.suspicion.failing, suspect.evidence.key.reference
    if not runs or not reference or not (cell := reference.cell_of(suspect.task.id)):
        return []
    steps = [(scope, node) for each in cell.statements() for scope, node in _simple(each) if _is_a_step(node)]
    translator, found = cache(partial(Translator, suspect, runs, reference)), {}
    for statement in (each for each in suspect.statements if not suspect.was_supplied(each)):
        source = Source(statement.source, root := ast.parse(statement.source).body[0], (), (), ())
        for (function, own), (scope, step) in product([*_simple(root)][::-1], steps):
            if isinstance(own, ast.Assign) and source.starts_its_line(own):
                for text in translator(function).versions(ast.unparse(step), scope):
                    if _changed_by(text) & changed_names(own):
                        edit = source.inserted("step", TIER, text, own.end_lineno or 0, own, own.value)
                        found[statement.place, edit.source] = Repair(statement, edit)
    return list(found.values())


def _is_a_step(node: ast.stmt) -> bool:
    """To set an attribute anew would hide whatever was wrong with its old value."""
    anew = isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Attribute)
    return bool(mutated_names(node)) and not (anew and ast.unparse(node).count(ast.unparse(target)) == 1)


def _changed_by(step: str) -> set[str]:
    try:
        return mutated_names(ast.parse(step).body[0])
    except SyntaxError:  # the student has no name for what it changes
        return set()


def _simple(node: ast.AST, function: str = "") -> Iterator[tuple[str, ast.Assign | ast.AugAssign | ast.Expr]]:
    """The statements that hold no others, each with the function that it is in."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
        yield function, node
    for child in (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.stmt)):
        yield from _simple(child, node.name if isinstance(node, ast.FunctionDef) else function)


def _sizes(values: Held) -> set[tuple[int, int]]:
    return {(case, len(value)) for case, value in values}


def _sets_a_constant(site: Expression) -> bool:
    if not site.target:
        return False
    node = parsed(site.text)
    text = ast.unparse(node).lstrip("-")
    is_a_constant = isinstance(node, ast.Name) and len(text) > 2 and text.isupper()
    return isinstance(node, ast.Constant) or is_a_constant or text in ("float('inf')", "float('-inf')")


def _words(text: str) -> set[str]:
    return {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(parsed(text))}


def _steers(site: Expression) -> bool:
    return site.role == "test" and not site.writes


def _alike(site: Expression, model: Expression, held: dict[Expression, Held]) -> bool:
    """Only like takes the place of like. A whole result may also have the wrong size."""
    sorts = [(_steers(each), each.form == "mapping") for each in (site, model)]
    single = [all(len(value) == 1 for _, value in held.get(each, ())) for each in (site, model)]
    counts = [all(is_round(number) for _, value in held.get(each, ()) for number in value) for each in (site, model)]
    return sorts[0] == sorts[1] and (site.role != "part" or (single[0], counts[0]) == (single[1], counts[1]))


def _lacking(runs: list[Comparison]) -> list[Expression]:
    """The first of the solution's expressions whose values the student's runs do not reach, and its conditions."""
    reached = {(run.case, value) for run in runs for value in run.values}
    held = {site: values for site, values in held_by_site(runs, True).items() if site.computes}
    first = {value: site for run in runs for value, site in run.right.values.items()}
    lacking = [site for site, values in held.items() if any(first[value] is site for _, value in values - reached)]
    wholes = [site for site, values in held.items() if site.writes and values - reached]
    chosen = [*lacking[:EXPRESSIONS_BORROWED], *wholes[:EXPRESSIONS_BORROWED], *filter(_steers, held)]
    return list(dict.fromkeys(chosen))
