"""Which departures from a fresh call to try, given what the question says and what the solution tests."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from grader.dialects import vocabulary
from grader.dialects.prose import mentions
from grader.exercise.derived import edges, leniency, limits, passed_code
from grader.exercise.derived.calls import Callee, Example
from grader.exercise.derived.drawing import Drawer
from grader.exercise.derived.shapes import Arguments, has_repeats, labels_in
from grader.exercise.derived.solution_run import SolutionRun

EDGE_PROBES = 10
FOR_NEW_ROWS = "predict", "predict_proba", "decision_function", "transform"

ByStyle = dict[str, Iterable[Arguments]]
Changes = Callable[[Callee, Drawer, list[Arguments], int], ByStyle]  # what may take the place of the call at an index


def with_call(arguments: list[Arguments], at: int, call: Arguments) -> list[Arguments]:
    return [*arguments[:at], call, *arguments[at + 1 :]]


def is_asked_for(style: str, prose: str, example: Example, at: int) -> bool:
    """The question, or what a method of that name is for, says that a right answer must take such input."""
    method, calls_before = example.steps[at]
    if style == "repeated":
        return leniency.settles(vocabulary.TIE, prose) and any(map(has_repeats, example.arguments[at].values()))
    if style == "other rows" and example.calls[at]["changed"]:
        return bool(calls_before) and leniency.settles(vocabulary.AGAIN, prose)
    about_it = (line for line in prose.split("\n") if mentions(line, method))
    return style == "other rows" and (method in FOR_NEW_ROWS or any(map(vocabulary.NEW_DATA.search, about_it)))


def for_a_branch(_callee: Callee, _drawer: Drawer, arguments: list[Arguments], at: int) -> ByStyle:
    """Like a setting far off, each is kept only if the solution has a branch for it."""
    return {"bold": [*edges.with_a_lone_row(arguments[at]), *edges.with_a_flag_turned(arguments[at])]}


def at_edges(callee: Callee, drawer: Drawer, arguments: list[Arguments], at: int) -> ByStyle:
    prose, habits, call = callee.asked.prose, drawer.habits, arguments[at]
    compared = any(isinstance(node, ast.Compare) for node in ast.walk(callee.node))
    at_an_edge = leniency.speaks_of_an_edge(prose)
    overflows = "exp" in ast.unparse(callee.node) and leniency.settles(vocabulary.OVERFLOW, prose)
    vanishes = leniency.settles(vocabulary.OVERFLOW, prose) and vocabulary.LENGTHY.search(prose)
    choices = {name for name, value in call.items() if type(value) is str} - habits.spelt  # such as a method's name
    may_be_empty = set() if vocabulary.NEVER_EMPTY.search(prose) else {*call} - (choices & habits.fixed)
    moved, stretched = (bool(each.search(prose)) for each in (vocabulary.ANY_MEAN, vocabulary.ANY_SCALE))
    moved = moved or bool(vocabulary.CENTRING.search(prose) and "mean(" in ast.unparse(callee.node))
    any_index = vocabulary.ANY_INDEX.search(prose) or vocabulary.KEEPS_INDEX.search(prose)
    so_far = "\n\n".join(each.prose for each in [*callee.earlier, callee.asked])  # a name keeps its meaning
    styles = {
        "saturated": edges.saturated(call) if vocabulary.GUARD.search(prose) else [],
        "large": edges.large(call) if overflows else [],
        "tied": edges.tied(call, habits.levels, leniency.with_a_stated_side(habits.levels, prose)) if compared else [],
        "unnormalised": edges.unnormalised(call) if vocabulary.UNNORMALISED.search(prose) else [],
        "unstandardised": edges.unstandardised(call, moved, stretched),
        "integers": edges.of_integers(call, leniency.named_beside(vocabulary.MAY_BE_INTEGERS, so_far, call)),
        "emptied": edges.with_an_empty_item(call, leniency.named_beside(vocabulary.ITEM_MAY_BE_EMPTY, so_far, call)),
        "widened": edges.widened(call, _freely_spaced(callee, drawer)),
        "reindexed": edges.reindexed(call) if any_index else [],
        "lengthened": edges.lengthened(call) if vanishes else [],
        "degenerate": edges.degenerate(call, may_be_empty) if at_an_edge else [],
        "zeroed": edges.zeroed(call) if at_an_edge else [],
    }
    return {style: islice(calls, EDGE_PROBES) for style, calls in styles.items()}


def _freely_spaced(callee: Callee, drawer: Drawer) -> set[str]:
    return set() if vocabulary.EVENLY_SPACED.search(callee.asked.prose) else drawer.habits.spaced


def where_it_compares(run: SolutionRun, callee: Callee, drawer: Drawer, arguments: list[Arguments], at: int) -> ByStyle:
    """Values on a limit, and many on its near side."""
    compared = limits.compared_values(run, callee, callee.probe(drawer.example, arguments, False))
    worked_out = [*limits.on_a_limit(arguments, at, compared, computed=True)]
    crowded = edges.crowded(arguments[at]) if worked_out else []
    whole = []
    stated = {*leniency.with_a_stated_side(drawer.habits.levels, callee.asked.prose)}
    if compared and stated - limits.constants_met(compared):
        call = edges.in_whole_numbers(arguments[at])
        probe = callee.probe(drawer.example, with_call(arguments, at, call), False)
        whole = [call] * bool(stated & limits.constants_met(limits.compared_values(run, callee, probe)))
    return {
        "tied": [
            *limits.on_a_limit(arguments, at, compared, computed=False),
            *limits.on_a_stated_limit(arguments[at], compared, callee.asked.prose),
        ],
        "borderline": [*_keeping(drawer, arguments, at, worked_out), *whole],
        "crowded": _keeping(drawer, arguments, at, crowded, free=("setting",)),  # its limit is no place in the data
    }


def _keeping(
    drawer: Drawer, arguments: list[Arguments], at: int, calls: Iterable[Arguments], free: tuple[str, ...] = ()
) -> Iterator[Arguments]:
    """Those that break no assumption, but for those of the `free` kinds."""
    return (each for each in calls if not drawer.broken(with_call(arguments, at, each), free))


def as_the_question_allows(callee: Callee, drawer: Drawer, arguments: list[Arguments], at: int) -> ByStyle:
    """Cases that it provides for or that the real data hold, and that fresh draws would not show."""
    prose, habits, call = callee.asked.prose, drawer.habits, arguments[at]
    guards = leniency.settles(vocabulary.ADDED_GUARD, prose)
    nodes = ast.walk(callee.node)  # where it asks for None, a method's 0 must not pass for that
    repeating = [name for name, value in drawer.example.arguments[at].items() if has_repeats(value)]
    return {
        "enlarged": edges.enlarged(call, habits.factors - habits.fixed, guards),
        "repeated": edges.repeated(call, [*leniency.allowed_repeats(prose, [*call]), *repeating]),
        "negated": edges.negated(call, leniency.allowed_negative(prose, [*call])),
        "forced": passed_code.with_every_parameter_used(call),
        "other rows": edges.with_other_rows(call, arguments[:at]),
        "falsy": edges.zeroed(call) if at and any(isinstance(n, ast.Is | ast.IsNot) for n in nodes) else [],
    }


def relabelled(_callee: Callee, drawer: Drawer, arguments: list[Arguments], at: int) -> ByStyle:
    """The labels keep what is true of them alone, such as their order, but not how they go with the rows."""
    calls = ((each, drawer.broken(with_call(arguments, at, each))) for each in edges.relabelled(arguments[at]))
    return {"relabelled": [each for each, broken in calls if all(len(one.paths) > 1 for one in broken)]}


def lopsided(callee: Callee, drawer: Drawer, arguments: list[Arguments], at: int) -> ByStyle:
    """What real data may well be like, though the solution's own are not."""
    call, kept = arguments[at], partial(_keeping, drawer, arguments, at)
    # Two classes less one leave nothing to tell apart.
    several = any((classes := labels_in(value)) is not None and classes.max() > 1 for value in call.values())
    return {
        "lopsided": [*islice(kept(edges.of_one_sign(call)), 4), *islice(edges.lacking_a_class(call), 4 * several)],
        "mirrored": islice(kept(edges.mirrored(call)), 2),
        "respaced": edges.respaced(call, _freely_spaced(callee, drawer)),
        "blurred": edges.blurred(call),
        "unrounded": edges.unrounded(call),
    }
