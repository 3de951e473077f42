"""Tries edits until one mends a mistake, and puts its finding on that line."""

import ast
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from grader.judging.evidence import Evidence
from grader.judging.functions import Attempt
from grader.judging.moments import making, readings_of, rerunner
from grader.judging.scale import Scale, reading_of
from grader.judging.variables import Lead
from grader.judging.verdict import Verdict, put_at
from grader.kernel.syntax import bound_names
from grader.key import Variant
from grader.model import Finding
from grader.observations import Place
from grader.reading import Right
from grader.search.edits import edits_of
from grader.search.idiom import idiom_of, tokens_of
from grader.search.slices import TopLevel, top_level
from grader.search.source import Edit
from grader.session import KernelLost, Patch
from grader.task import Task, Variation

FUNCTION_TRIES = 3000
VARIABLE_TRIES = 1000  # each is a request of its own, and runs on the lesson's full data
TRIES_FOR_A_RERUN = 8
BATCH = 200
LIKELY_LINES = 2
LONGEST_STATEMENT = 6000
BACKSTOP_SECONDS = 15  # for code so slow that the tries alone would not bound the search


@dataclass
class Repair:
    statement: TopLevel
    edit: Edit

    @property
    def place(self) -> Place:
        return Place(self.statement.origin, self.statement.first_line + self.edit.line - 1)

    @property
    def line(self) -> str:
        return self.statement.source.split("\n")[self.edit.line - 1]

    @property
    def patch(self) -> Patch:
        return self.statement.origin, self.edit.source

    def preference(self, task: Task) -> tuple[int, bool, int]:
        """More like the solution; then not a number, which can offset most slips; for a factor, the busiest line."""

        def likeness(source: str) -> int:
            return sum(1 if feature in task.idiom else -1 for feature in idiom_of(ast.parse(source)))

        gained = likeness(self.edit.source) - likeness(self.statement.source)
        return gained, self.edit.kind != "constant", sum(map(self.line.count, "+-*/@.")) * (self.edit.kind == "factor")


Trial = Callable[[list[Repair], list[Variant]], Iterator[Repair]]  # those of the repairs that reach any of the goals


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
        self.tries_left = 0
        self.deadline = time.monotonic() + min(BACKSTOP_SECONDS, evidence.session.seconds_left)

    def locate(self, task: Task, verdict: Verdict) -> None:
        lead = verdict.lead
        if isinstance(lead, Attempt):
            statements, tries, trial = self._definitions(lead), FUNCTION_TRIES, self._patching(task, lead)
        else:
            statements, tries = making(self.evidence, task, lead.moment.unit), VARIABLE_TRIES
            trial = self._rerunning(task, lead, statements)
        editable = [each for each in statements if len(each.source) <= LONGEST_STATEMENT]
        around = [] if isinstance(lead, Attempt) else self._names_around(task, statements)
        editable = editable if isinstance(lead, Attempt) else editable[::-1]  # the nearest to the answer first
        repairs = [Repair(each, edit) for each in editable for edit in edits_of(each.source, task.constants, around)]
        for at, mistake in enumerate(verdict.mistakes or [None]):
            self.tries_left = tries
            rounds = _rounds(repairs, mistake, narrow=not isinstance(lead, Attempt))
            repair = self._first(task, rounds, trial, self._goals(task, verdict.mistakes, mistake))
            if repair:
                self._tell(verdict, at, repair)
                self.mended += [repair.patch] if isinstance(lead, Attempt) else []
            elif isinstance(lead, Attempt) and verdict.findings[at].cause and not verdict.findings[at].line:
                put_at(verdict.findings[at], _evident_place(task, statements, mistake), self.evidence.texts)
        if isinstance(lead, Attempt) and not any(finding.cause for finding in verdict.findings):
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

    def _names_around(self, task: Task, statements: list[TopLevel]) -> list[str]:
        """The globals that a top-level statement might have been meant to use."""
        earlier = [self.evidence.key.tasks[id] for id in task.needs]
        names = [name for each in earlier if each.kind == "variables" for name in each.names]
        assignments = [each.node for each in statements if isinstance(each.node, ast.Assign)]
        return [*names, *self.evidence.supplied, *(name for node in assignments for name in sorted(bound_names(node)))]

    def _goals(self, task: Task, mistakes: list[Variation], mended: Variation | None) -> list[Variant]:
        """The variants that have every mistake but this one."""
        key, rest = self.evidence.key, [mistake for mistake in mistakes if mistake is not mended]
        return [variant for variant in key.variants(task, len(rest)) if key.mistakes_in(variant) == rest]

    def _first(self, task: Task, rounds: list[list[Repair]], trial: Trial, goals: list[Variant]) -> Repair | None:
        for repairs in rounds:
            found: list[Repair] = []
            with suppress(KernelLost):
                found.extend(trial(repairs, goals))
            if found:
                return max(found, key=lambda repair: repair.preference(task))
        return None

    def _spend(self, tries: int) -> bool:
        self.tries_left -= tries
        return self.tries_left + tries > 0 and time.monotonic() < self.deadline

    def _definitions(self, attempt: Attempt) -> list[TopLevel]:
        units = self.evidence.session.submission.units
        wanted = attempt.function.statements
        found = {
            place: statement
            for unit in units
            if any((unit.origin, node.lineno) in wanted for node in unit.statements)
            for statement in top_level(unit)
            if (place := Place(unit.origin, statement.node.lineno)) in wanted
        }
        return [found[place] for place in wanted if place in found]

    def _patching(self, task: Task, attempt: Attempt) -> Trial:
        scale, session = Scale(self.evidence.key, task), self.evidence.session
        probes = self.evidence.key.probes[task.id]
        seconds = max(0.05, 10 * max(outcome.cpu for outcome in attempt.outcomes))

        def agrees(reading: object, goals: list[Variant], case: int) -> bool:
            return any(isinstance(scale.weigh(reading, goal, case), Right) for goal in goals)

        def run(repairs: list[Repair], cases: list[int]) -> Iterator[tuple[Repair, list[object]]]:
            chosen = [attempt.cases[case] for case in cases]
            results = session.patch(attempt.function.name, [r.patch for r in repairs], chosen, self.mended, seconds)
            for repair, outcomes in zip(repairs, results, strict=False):
                if outcomes:
                    yield repair, [reading_of(task, probes[c], o) for c, o in zip(cases, outcomes, strict=True)]

        def trial(repairs: list[Repair], goals: list[Variant]) -> Iterator[Repair]:
            # Most edits fall at the smallest probe that tells the mistake from the goal.
            cases = list(range(len(probes)))
            telling = next((case for case in cases if not agrees(attempt.readings[case], goals, case)), 0)
            for start in range(0, len(repairs), BATCH):
                batch = repairs[start : start + BATCH]
                if not self._spend(len(batch)):
                    return
                hopeful = [repair for repair, readings in run(batch, [telling]) if agrees(readings[0], goals, telling)]
                if hopeful:
                    yield from (repair for repair, readings in run(hopeful, cases) if scale.fit(readings, goals))

        return trial

    def _rerunning(self, task: Task, lead: Lead, statements: list[TopLevel]) -> Trial:
        evidence, moment = self.evidence, lead.moment

        def mends(repair: Repair, goals: list[Variant]) -> bool:
            sources = [repair.edit.source if each is repair.statement else each.source for each in statements]
            edited = [(each.origin, each.first_line, source) for each, source in zip(statements, sources, strict=True)]

            def counted() -> list[tuple[str, int, str]]:
                self._spend(TRIES_FOR_A_RERUN)
                return edited

            if not (again := evidence.session.rerun(moment.unit, task.names, edited, {}, hurried=True)):
                return False
            values = {**moment.answer.values, **{name: again.values.get(name) for name in task.names}}
            rerun = rerunner(evidence, task, moment.unit, counted)
            answer = replace(moment.answer, values=values, calls=again.calls, rerun=rerun)
            found = lead.scale.fit(readings_of(task, answer), goals)
            return bool(found and found[1].certain)

        def trial(repairs: list[Repair], goals: list[Variant]) -> Iterator[Repair]:
            return (repair for repair in repairs if self._spend(1) and mends(repair, goals))

        return trial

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
