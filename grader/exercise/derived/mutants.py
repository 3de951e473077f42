"""Small wrong edits of the solution choose which probes are worth keeping."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from grader.edits.source import Source
from grader.edits.statements import edits_of
from grader.exercise.derived.calls import Callee
from grader.exercise.derived.candidates import Candidate, agrees
from grader.exercise.derived.fresh import size_of
from grader.exercise.derived.leniency import EDGE
from grader.exercise.derived.solution_run import STEPS, SolutionRun
from grader.exercise.task import Task
from grader.submission.reader import first_line_of

MUTANTS = 160
RARE = 0.3
ALWAYS_KEPT = {"fresh": 5, "real": 3, "saturated": 1, "tied": 2}


@dataclass
class Mutant:
    kind: str  # `branch` if it forces a condition
    line: int  # in the cell
    source: str
    text: str  # the line as edited


def mutants_of(callee: Callee) -> list[Mutant]:
    """Only of the lines that students write."""
    first = first_line_of(callee.node)
    text = "\n".join(callee.cell.code.split("\n")[first - 1 : callee.node.end_lineno])
    edits = [edit for edit in edits_of(text) if edit.tier == 0 and edit.kind != "copy"]
    edits = edits[:: -(-len(edits) // MUTANTS) or 1]
    source = Source(text, ast.parse(text).body[0], (), (), ())
    for node in source.nodes:
        if isinstance(node, ast.If | ast.IfExp):
            edits += source.put("branch", 0, node.test, "True", "False")
    found = [Mutant(edit.kind, first + edit.line - 1, edit.source, edit.new_lines(text)) for edit in edits]
    # No probe is an input that the solution refuses: tests are for those.
    refusals = {n.lineno for n in ast.walk(callee.node) if isinstance(n, ast.If) and isinstance(n.body[0], ast.Raise)}
    return [mutant for mutant in found if mutant.line in callee.cell.withheld - refusals]


def _surviving(run: SolutionRun, task: Task, origin: str, mutants: list[Mutant], probe: Candidate) -> Iterator[Mutant]:
    patches = [(origin, mutant.source) for mutant in mutants]
    results = run.runner.patch(task.names[0], patches, [(0, probe.args)], [], STEPS // 10) if mutants else []
    return (mutant for mutant, [outcome] in zip(mutants, results, strict=True) if agrees(outcome, probe, task))


def _off_rare_branches(
    run: SolutionRun, task: Task, origin: str, branches: list[Mutant], candidates: list[Candidate]
) -> list[Candidate]:
    """A case that the solution provides for, but that the question never speaks of, must not be met by chance."""
    left = {each: list(_surviving(run, task, origin, branches, each)) for each in candidates}
    for branch in branches:
        meeting = [each for each in candidates if branch not in left[each]]
        if all(each.style == "fresh" for each in meeting) and len(meeting) < RARE * len(candidates):
            candidates = [each for each in candidates if each not in meeting]
    return candidates


def chosen(
    run: SolutionRun, task: Task, callee: Callee, candidates: list[Candidate]
) -> tuple[list[Candidate], int, list[Mutant]]:
    """The probes, the smallest first; how many mutants were tried; and those that no candidate tells apart."""
    alive = mutants_of(callee)
    tried, origin = len(alive), f"<cell {callee.cell.number}>"
    if not EDGE.search(callee.asked.prose):
        candidates = _off_rare_branches(
            run, task, origin, [each for each in alive if each.kind == "branch"], candidates
        )
    first = [c for style, count in ALWAYS_KEPT.items() for c in [c for c in candidates if c.style == style][:count]]
    kept = []
    for candidate in [*first, *sorted((c for c in candidates if c not in first), key=lambda c: c.style != "fresh")]:
        # A degenerate input earns its place only by a branch that the solution has for it.
        facing = [m for m in alive if candidate.style != "degenerate" or m.kind == "branch"]
        left = list(_surviving(run, task, origin, facing, candidate))
        if candidate in first or len(left) < len(facing):
            kept.append(candidate)
            alive = [mutant for mutant in alive if mutant in left or mutant not in facing]
    return sorted(kept, key=lambda each: (each.style not in ("fresh", "real"), size_of(each.args))), tried, alive
