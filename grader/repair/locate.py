"""Tries edits until one mends a mistake, and puts its finding on that line."""

import ast
from functools import partial
from itertools import groupby

from grader.core.model import Finding
from grader.core.observations import Place
from grader.edits.idiom import idiom_of, tokens_of
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict, put_at
from grader.repair.trials import Repair, suspect_of
from grader.runner.protocol import Patch
from grader.submission.slices import TopLevel

LIKELY_LINES = 2


def _preference(task: Task, repair: Repair) -> tuple[int, bool, int]:
    """More like the solution; then not a number, which can offset most slips; for a factor, the busiest line."""

    def likeness(source: str) -> int:
        return sum(1 if feature in task.idiom else -1 for feature in idiom_of(ast.parse(source)))

    gained, kind = likeness(repair.edit.source) - likeness(repair.statement.source), repair.edit.kind
    return gained, kind != "constant", sum(map(repair.line.count, "+-*/@.")) * (kind == "factor")


def _rounds(repairs: list[Repair], mistake: Variation | None, narrow: bool) -> list[list[Repair]]:
    """The order of the search. The lines most like the one where the solution would have this mistake come first.

    Where tries are dear, `narrow` goes deep into those lines before it looks at the others.
    """
    known = set(mistake.tokens if mistake else [])
    tokens = {line: tokens_of(line) for line in dict.fromkeys(repair.line for repair in repairs)}
    likeness = {line: len(own & known) / (len(own | known) or 1) for line, own in tokens.items()}
    likeliest = sorted(likeness, key=likeness.__getitem__, reverse=True)[:LIKELY_LINES] if known else []

    def round_of(repair: Repair) -> float:
        return repair.edit.tier + (0.0 if repair.line in likeliest else 2.5 if narrow else 0.5 * bool(repair.edit.tier))

    return [list(group) for _, group in groupby(sorted(repairs, key=round_of), round_of)]


class Search:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.mended: list[Patch] = []

    def locate(self, task: Task, verdict: Verdict) -> None:
        suspect = suspect_of(self.evidence, task, verdict, self.mended)
        statements, is_function = suspect.statements, task.called
        proven = [each for each in statements if each.place == verdict.shared_statement and len(verdict.mistakes) < 2]
        repairs = suspect.repairs(proven or statements)
        for at, mistake in enumerate(suspect.mistakes):
            suspect.tries_left = suspect.tries
            rounds = (list(suspect.mending(each, mistake)) for each in _rounds(repairs, mistake, not is_function))
            if found := next(filter(None, rounds), None):
                repair = max(found, key=partial(_preference, task))
                self._tell(verdict, at, repair)
                self.mended += [repair.patch] if is_function else []
            elif is_function and verdict.findings[at].cause and not verdict.findings[at].line:
                put_at(verdict.findings[at], _evident_place(task, statements, mistake), self.evidence.texts)
        if is_function and not any(finding.cause for finding in verdict.findings):
            verdict.findings[:0] = self._unused_parameters(task, statements)

    def _unused_parameters(self, task: Task, statements: list[TopLevel]) -> list[Finding]:
        if not statements or not isinstance(definition := statements[0].node, ast.FunctionDef):
            return []
        used = {
            node.id for node in ast.walk(definition) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        unused = [arg.arg for arg in definition.args.args[: len(task.parameters)] if arg.arg not in used]
        findings = [Finding(code="parameter-unused", cause=True, params={"name": name}) for name in unused[:1]]
        return [put_at(each, Place(statements[0].origin, definition.lineno), self.evidence.texts) for each in findings]

    def _tell(self, verdict: Verdict, at: int, repair: Repair) -> None:
        evidence, texts = verdict.findings[at], self.evidence.texts
        known = verdict.mistakes or evidence.code in (each.code for each in self.evidence.key.variations.values())
        mended = evidence if known else Finding(code=f"slip-{repair.edit.kind}", cause=True)
        put_at(mended, repair.place, texts).repair = repair.edit.new_lines(repair.statement.source)
        if mended is evidence:
            return
        # An exception keeps the line where it was raised; the slip behind it may be on another.
        if not evidence.traceback and evidence.code != "fails-further-probe":
            put_at(evidence, repair.place, texts)
        together = (evidence.cell, evidence.line) == (mended.cell, mended.line)
        verdict.findings.insert(int(together and evidence.cause), mended)
        if together:
            verdict.findings[1].excerpt = None


def _evident_place(task: Task, statements: list[TopLevel], mistake: Variation | None) -> Place | None:
    """With no repair: the function's only working line, or the only line of the kind that the mistake names."""
    if not statements or not isinstance(definition := statements[0].node, ast.FunctionDef):
        return None
    lines = {node.lineno for node in ast.walk(definition) if isinstance(node, ast.BinOp | ast.Compare | ast.Call)}
    if mistake and mistake.at == "return" and len(lines) > 1:
        lines = {node.lineno for node in ast.walk(definition) if isinstance(node, ast.Return) and node.lineno in lines}
    elif mistake and mistake.at in task.parameters[: len(definition.args.args)]:
        name = definition.args.args[task.parameters.index(mistake.at)].arg
        sums = [node for node in ast.walk(definition) if isinstance(node, ast.BinOp | ast.Compare)]
        lines = {
            node.lineno for node in sums if any(getattr(part, "id", "") == name for part in ast.iter_child_nodes(node))
        }
    elif len(statements) > 1:
        return None
    return Place(statements[0].origin, lines.pop()) if len(lines) == 1 else None
