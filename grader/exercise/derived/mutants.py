"""Small wrong edits of the solution choose which probes are worth keeping."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from grader.edits.source import Edit, Source, is_stored
from grader.edits.statements import edits_of
from grader.exercise.derived import leniency
from grader.exercise.derived.calls import Callee
from grader.exercise.derived.candidates import Candidate
from grader.exercise.derived.fresh import TINY
from grader.exercise.derived.habits import clamps
from grader.exercise.derived.shapes import size_of
from grader.exercise.derived.solution_run import SolutionRun
from grader.exercise.derived.soundness import agrees
from grader.exercise.task import Task
from grader.observer.invoke import is_session
from grader.observer.syntax import called_name
from grader.submission.units import first_line_of

MUTANTS = 160
SPARE_STEPS = 300
SELDOM_FELT = ("accumulate", "cummax", "cummin", "sort_index", "drop_duplicates", "dropna", "lower", "strip")
EDGES_IN_DOUBT = 8
KEPT_IN_DOUBT = {
    "lopsided": 8,
    "enlarged": 6,
    "repeated": 8,
    "negated": 4,
    "mirrored": 2,
    "blurred": 2,
    "respaced": 2,
    "forced": 5,
    "relabelled": 5,
    "other rows": 6,
    "unrounded": 6,
    "falsy": 3,
    "reordered": 6,
}
PATTERNS_KEPT = 5
TIES_KEPT = 6  # a wrong rule for ties is still right on about half of them
ALWAYS_KEPT = {
    "fresh": 5,
    "real": 3,
    "saturated": 1,
    "large": 2,
    "unstandardised": 3,
    "integers": 4,
    "emptied": 2,
    "reindexed": 2,
    "widened": 2,
    "lengthened": 2,
    "tied": 2,
    "crowded": 4,
    "branching": 4,
    "uneven": 3,
    "long": 3,
}
EVEN_IN_DOUBT = "uneven", "crowded"
KEPT_APART = "bold", "hidden", "borderline"


@dataclass(frozen=True)
class Mutant:
    kind: str  # `branch` or `guard` if it shuts out a case that the solution provides for
    line: int  # in the cell
    source: str
    text: str  # the line as edited


def mutants_of(callee: Callee, most: int) -> list[Mutant]:
    """Only of the lines that students write."""
    first = first_line_of(callee.node)
    text = "\n".join(callee.cell.code.split("\n")[first - 1 : callee.node.end_lineno])
    edits = [edit for edit in edits_of(text) if edit.tier == 0 and edit.kind != "copy" or _drops_a_step(edit)]
    edits = edits[:: -(-len(edits) // most) or 1]
    source = Source(text, ast.parse(text).body[0], (), (), ())
    flags = {name for name, seen in callee.habits().seen.items() if any(type(each) is bool for each in seen)}
    unpacked = (each.elts for each in source.nodes if isinstance(each, ast.Tuple) and is_stored(each))
    flags |= {name for each in unpacked for name in map(source.text, each) if f"`{name}`" in callee.asked.prose}
    for node in source.nodes:
        if isinstance(node, ast.If | ast.IfExp):
            edits += source.put("guard" if _is_guard(node.test, flags) else "branch", 0, node.test, "True", "False")
        elif isinstance(node, ast.Call) and clamps(node):
            for value, bound in clamps(node):
                is_a_floor = isinstance(bound, ast.Constant) and "max" in called_name(node)
                edits += source.put("guard" if is_a_floor else "branch", 0, node, source.term(value))
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod):
            edits += source.put("branch", 0, node, "0")
        elif isinstance(node, ast.Call) and any(called_name(node) in each.definitions for each in callee.earlier):
            *kept, _ = [*map(source.text, node.args), *map(source.text, node.keywords)] or [""]  # one is not passed on
            edits += source.put("argument", 0, node, *[f"{source.text(node.func)}({', '.join(kept)})"] * bool(kept))
    returns = [node for node in source.nodes if isinstance(node, ast.Return) and node.value]
    if len(returns) > 1:  # what it gives when a search finds nothing
        edits += source.put("branch", 0, max(returns, key=lambda node: node.lineno), "return")
    found = [Mutant(edit.kind, first + edit.line - 1, edit.source, edit.new_lines(text)) for edit in edits]
    # No probe is an input that the solution refuses: tests are for those.
    refusals = {n.lineno for n in ast.walk(callee.node) if isinstance(n, ast.If) and isinstance(n.body[0], ast.Raise)}
    return [mutant for mutant in found if mutant.line in callee.cell.withheld - refusals]


def _drops_a_step(edit: Edit) -> bool:
    """One that does nothing to most inputs, or a whole term that a coarse result may not show."""
    if edit.kind == "extra-term":
        return edit.part.endswith(")")
    return edit.kind == "extra-call" and edit.part.rpartition(".")[2] in SELDOM_FELT


def _surviving(run: SolutionRun, task: Task, origin: str, mutants: list[Mutant], probe: Candidate) -> Iterator[Mutant]:
    patches = [(origin, mutant.source) for mutant in mutants]
    steps = SPARE_STEPS + 3 * probe.steps
    results = run.runner.patch(task.names[0], patches, [(0, probe.args)], [], steps) if mutants else []
    return (mutant for mutant, [outcome] in zip(mutants, results, strict=True) if agrees(outcome, probe, task))


def _is_guard(test: ast.expr, flags: set[str]) -> bool:
    """It asks whether something is zero, tiny, empty or absent."""
    match test:
        case ast.BoolOp(values=parts):
            return any(_is_guard(each, flags) for each in parts)
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return _is_guard(inner, flags)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name not in flags
        case ast.Compare(left=ast.BinOp(op=ast.Mod())) | ast.BinOp():
            return False
        case ast.Compare(left=left, comparators=[ast.Constant(value=level)]):
            sized = "len(" in ast.unparse(left) and level in (1, 2)
            return sized or not level or (isinstance(level, float) and level <= TINY)
    return not isinstance(test, ast.Compare)


def _weigh_doubts(run: SolutionRun, task: Task, callee: Callee, mutants: list[Mutant], drawn: list[Candidate]) -> None:
    """The solution's own branches say which inputs it is meant for, and which it only guards against."""
    origin = f"<cell {callee.cell.number}>"
    cases = [each for each in mutants if each.kind in ("branch", "guard")]
    taken = {each: set(cases) - set(_surviving(run, task, origin, cases, each)) for each in drawn}
    usual_styles = ["real"] if any(each.style == "real" for each in drawn) else ["hidden"]
    usual = {case for each in drawn if each.style in usual_styles for case in taken[each]}
    unspoken = (
        set()
        if leniency.speaks_of_an_edge(callee.asked.prose)
        else {each for each in cases if each.kind == "guard"} - usual
    )
    for each in drawn:
        each.doubtful |= each.style in ("fresh", "crowded") and bool(taken[each] & unspoken)
    reached = {case for each in drawn if not each.doubtful for case in taken[each]}
    for each in [each for each in drawn if each.style in ("bold", "uneven")]:
        if new := taken[each] - reached:
            reached |= new
            each.style, each.doubtful = "branching", any(case.kind == "guard" for case in new)


def _choices_of(candidate: Candidate) -> str:
    """The words and flags among its arguments; for a class, those of the constructor."""
    args = candidate.args[0]["steps"][0]["args"] if candidate.args and is_session(candidate.args[0]) else candidate.args
    return repr([each for each in args if type(each) is bool or type(each) is str and each.isidentifier()])


def chosen(
    run: SolutionRun, task: Task, callee: Callee, candidates: list[Candidate], affordable: int
) -> tuple[list[Candidate], int, list[Mutant]]:
    """The probes, the smallest first; how many mutants were tried; and those that no candidate tells apart."""
    alive = mutants_of(callee, min(MUTANTS, 2 * affordable))
    tried, origin = len(alive), f"<cell {callee.cell.number}>"
    _weigh_doubts(run, task, callee, alive, candidates)
    first = [
        each
        for style, count in ALWAYS_KEPT.items()
        for each in [c for c in candidates if c.style == style and (style in EVEN_IN_DOUBT or not c.doubtful)][:count]
    ]
    # Where little can be drawn afresh, as with words, the solution's further calls stand in.
    lacking = ALWAYS_KEPT["fresh"] - sum(each.style == "fresh" for each in first)
    first += [each for each in candidates if each.style == "real" and each not in first][:lacking]
    patterns = {each.pattern: each for each in candidates[::-1] if each.style == "real"}
    first += [each for each in candidates if each in patterns.values() and each not in first][:PATTERNS_KEPT]
    sure = [each for each in candidates[::-1] if each.style == "fresh" and not each.doubtful]
    choices = {_choices_of(each): each for each in [*sure, *first]}  # one that is only passed on kills no mutant
    first += [each for each in choices.values() if each not in first][:PATTERNS_KEPT]
    first += [each for each in candidates if each.by_a_tie and each not in first and not each.doubtful][:TIES_KEPT]
    rest = [each for each in candidates if each not in first and each.style not in (*KEPT_APART, *KEPT_IN_DOUBT)]
    kept = []
    for candidate in [*first, *sorted(rest, key=lambda each: (each.doubtful, each.style != "fresh"))]:
        # A degenerate input earns its place only by a branch that the solution has for it.
        facing = [m for m in alive if candidate.style not in ("degenerate", "zeroed") or m.kind in ("branch", "guard")]
        left = list(_surviving(run, task, origin, facing, candidate))
        if candidate in first or len(left) < len(facing):
            kept.append(candidate)
            alive = [mutant for mutant in alive if mutant in left or mutant not in facing]
    # The question speaks of an edge, and a solution may meet it with no branch. Which edge is meant is not known.
    for candidate in [each for each in rest if each.style == "degenerate" and each not in kept][:EDGES_IN_DOUBT]:
        candidate.doubtful = True
        kept.append(candidate)
    for style, count in KEPT_IN_DOUBT.items():
        kept += [each for each in candidates if each.style == style][:count]
    return sorted(kept, key=lambda each: (each.style not in ("fresh", "real"), size_of(each.args))), tried, alive
