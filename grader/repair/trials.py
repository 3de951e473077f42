"""Edits of the code behind a wrong answer, and the trial of whether one mends it."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.core.observations import Place
from grader.edits.source import Edit
from grader.edits.statements import edits_of
from grader.exercise.key import Variant
from grader.exercise.matching import Matcher, reading_of
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.functions import Attempt
from grader.judging.states import making, readings_of, rerunner
from grader.judging.variables import Lead
from grader.judging.verdict import Verdict
from grader.observer.syntax import bound_names
from grader.reading import Right
from grader.runner.protocol import KernelLost, Patch, Statement
from grader.submission.slices import TopLevel, top_level

TRIES_FOR_A_RERUN = 8
BATCH = 200
STEPS = 200_000
DRAWS = 3  # an edit of random code may pass once only because it changes what is drawn
LONGEST_STATEMENT = 6000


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


class Suspect(ABC):
    """The statements that a wrong answer comes from."""

    tries: int  # for each mistake
    statements: list[TopLevel]  # the likeliest first
    names_around: list[str]  # that an edit may bring in, beside a statement's own

    def __init__(self, evidence: Evidence, task: Task, verdict: Verdict) -> None:
        self.evidence, self.task, self.verdict = evidence, task, verdict
        self.tries_left = self.tries
        self.mistakes: list[Variation | None] = [*verdict.mistakes] or [None]  # None stands for an unlisted one

    def repairs(self, statements: list[TopLevel]) -> list[Repair]:
        return [
            Repair(each, edit)
            for each in statements
            if len(each.source) <= LONGEST_STATEMENT
            for edit in edits_of(each.source, self.task.constants, self.names_around)
        ]

    def mending(self, repairs: list[Repair], mistake: Variation | None) -> Iterator[Repair]:
        """Those of the repairs that leave the answer with every known mistake but this one."""
        key, rest = self.evidence.key, [each for each in self.verdict.mistakes if each is not mistake]
        goals = [variant for variant in key.variants(self.task, len(rest)) if key.mistakes_in(variant) == rest]
        try:
            yield from self._reaching(repairs, goals)
        except KernelLost:
            return

    @abstractmethod
    def _reaching(self, repairs: list[Repair], goals: list[Variant]) -> Iterator[Repair]: ...

    def _spend(self, tries: int) -> bool:
        self.tries_left -= tries
        return self.tries_left + tries > 0


class SuspectFunction(Suspect):
    tries = 3000

    def __init__(self, evidence: Evidence, task: Task, verdict: Verdict, mended: list[Patch]) -> None:
        super().__init__(evidence, task, verdict)
        self.attempt: Attempt = verdict.lead
        self.mended = mended  # repairs of the functions that this one calls
        wanted = self.attempt.function.statements
        found = {
            statement.place: statement
            for unit in evidence.runner.submission.units
            if any((unit.origin, node.lineno) in wanted for node in unit.statements)
            for statement in top_level(unit)
        }
        self.statements, self.names_around = [found[place] for place in wanted if place in found], []

    def _reaching(self, repairs: list[Repair], goals: list[Variant]) -> Iterator[Repair]:
        matcher, cases = Matcher(self.evidence.key, self.task), list(range(len(self.attempt.cases)))

        def agrees(reading: object, case: int) -> bool:
            return any(isinstance(matcher.weigh(reading, goal, case), Right) for goal in goals)

        # Most edits fall at the smallest probe that tells the mistake from the goal.
        telling = next((case for case in cases if not agrees(self.attempt.readings[case], case)), 0)
        for start in range(0, len(repairs), BATCH):
            batch = repairs[start : start + BATCH]
            if not self._spend(len(batch)):
                return
            hopeful = [each for each, readings in self._run(batch, [telling]) if agrees(readings[0], telling)]
            for draw in range(DRAWS):
                hopeful = [each for each, readings in self._run(hopeful, cases, draw) if matcher.fit(readings, goals)]
            yield from hopeful

    def _run(self, repairs: list[Repair], cases: list[int], draw: int = 0) -> Iterator[tuple[Repair, list[object]]]:
        if not repairs:
            return
        attempt, probes = self.attempt, self.evidence.key.probes[self.task.id]
        chosen = [(case + draw * len(probes), attempt.cases[case][1]) for case in cases]
        patches = [repair.patch for repair in repairs]
        results = self.evidence.runner.patch(attempt.function.name, patches, chosen, self.mended, STEPS)
        for repair, outcomes in zip(repairs, results, strict=False):
            if not outcomes[-1].failure:
                yield repair, [reading_of(self.task, probes[c], o) for c, o in zip(cases, outcomes, strict=True)]


class SuspectVariables(Suspect):
    tries = 1000  # each is a request of its own, and runs on the lesson's full data

    def __init__(self, evidence: Evidence, task: Task, verdict: Verdict) -> None:
        super().__init__(evidence, task, verdict)
        self.lead: Lead = verdict.lead
        in_order = making(evidence, task, self.lead.state.unit)
        earlier = [evidence.key.tasks[id] for id in task.needs]
        self.statements = in_order[::-1]
        self.names_around = [
            *(name for each in earlier for name in each.variables),
            *evidence.supplied,
            *(
                name
                for each in in_order
                if isinstance(each.node, ast.Assign)
                for name in sorted(bound_names(each.node))
            ),
        ]

    def _reaching(self, repairs: list[Repair], goals: list[Variant]) -> Iterator[Repair]:
        return (repair for repair in repairs if self._spend(1) and self._mends(repair, goals))

    def _mends(self, repair: Repair, goals: list[Variant]) -> bool:
        task, state = self.task, self.lead.state
        edited = [
            (each.origin, each.first_line, repair.edit.source if each.place == repair.statement.place else each.source)
            for each in reversed(self.statements)
        ]

        def counted() -> list[Statement]:
            self._spend(TRIES_FOR_A_RERUN)
            return edited

        if (again := self.evidence.runner.rerun_each(state.unit, task.names, [edited], STEPS)[0]).failure:
            return False
        values = {**state.answer.values, **{name: again.values.get(name) for name in task.names}}
        rerun = rerunner(self.evidence, task, state.unit, counted)
        answer = replace(state.answer, values=values, calls=again.calls, rerun=rerun)
        found = self.lead.matcher.fit(readings_of(task, answer), goals)
        return bool(found and found[1].certain)


def suspect_of(evidence: Evidence, task: Task, verdict: Verdict, mended: list[Patch] | None = None) -> Suspect:
    if task.called:
        return SuspectFunction(evidence, task, verdict, [] if mended is None else mended)
    return SuspectVariables(evidence, task, verdict)
