"""The trial of an edit of the statements that make some variables: they are run again, and judged again."""

import ast
from dataclasses import replace
from functools import cached_property

from grader.exercise.key import Variant
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.states import making, readings_of, rerunner
from grader.judging.variables import Lead
from grader.judging.verdict import Verdict
from grader.observer.syntax import DEFINITIONS, bound_names
from grader.repair.repairs import Repair, repairs_of
from grader.repair.trials import AMPLE_STEPS, OWN_STEPS, Notes, Suspect, units_of
from grader.runner.protocol import Rerun, Statement
from grader.submission.reader import Submission
from grader.submission.slices import TopLevel, top_level

BATCH = 20
STEPS_OF_A_TRY = 3000  # a rerun counts as one more try for each


class SuspectVariables(Suspect):
    dear = True

    def __init__(self, evidence: Evidence, task: Task, verdict: Verdict) -> None:
        super().__init__(evidence, task, verdict)
        self.lead: Lead = verdict.lead
        self.in_order = making(evidence, task, self.lead.state.unit)
        self.helpers = _helpers_named(evidence.runner.submission, self.in_order)
        self.statements = [*self.in_order[::-1], *self.helpers]

    @cached_property
    def baseline(self) -> Rerun:
        return self._run([self._version(None, "")], OWN_STEPS)[0]

    @cached_property
    def tries(self) -> int:  # type: ignore[override]
        return max(100, 1200 // (1 + self.baseline.steps // STEPS_OF_A_TRY))

    @cached_property
    def repairs(self) -> list[Repair]:
        earlier = [self.evidence.key.tasks[id] for id in self.task.needs]
        assigned = [sorted(bound_names(each.node)) for each in self.in_order if isinstance(each.node, ast.Assign)]
        names = [
            name for each in [*(task.variables for task in earlier), self.evidence.supplied, *assigned] for name in each
        ]
        return [each for each in repairs_of(self.statements, self.task, names, self.functions) if each.edit.tier < 5]

    def mending(self, repairs: list[Repair], left: list[Variation]) -> list[Repair]:
        goals = self.goals(left)
        if self._reaches(self.baseline, self._version(None, ""), goals):  # so any harmless edit would seem to mend it
            return []
        found, steps = [], AMPLE_STEPS // 3 + 3 * self.baseline.steps
        for start in range(0, len(repairs), BATCH):
            batch = repairs[start : start + BATCH]
            versions = [self._version(each.statement, each.edit.source) for each in batch]
            tried = zip(batch, versions, self._run(versions, steps), strict=True)
            found += [each for each, version, again in tried if self._reaches(again, version, goals)]
        return found

    def notes(self, statement: TopLevel, source: str) -> list[Notes]:
        return [self._run([self._version(statement, source)], OWN_STEPS)[0].notes]

    def _version(self, statement: TopLevel | None, source: str) -> list[Statement]:
        edited = [each for each in self.helpers if statement and each.place == statement.place]
        return [
            (each.origin, each.first_line, source if statement and each.place == statement.place else each.source)
            for each in [*edited, *self.in_order]
        ]

    def _run(self, versions: list[list[Statement]], steps: int) -> list[Rerun]:
        return self.evidence.runner.rerun_each(self.lead.state.unit, self.task.names, versions, steps)

    def _reaches(self, again: Rerun, version: list[Statement], goals: list[Variant]) -> bool:
        if again.failure:
            return False
        task, state = self.task, self.lead.state
        values = {**state.answer.values, **{name: again.values.get(name) for name in task.names}}
        rerun = rerunner(self.evidence, task, state.unit, lambda: version)
        answer = replace(state.answer, values=values, calls=again.calls, rerun=rerun)
        found = self.lead.matcher.fit(readings_of(task, answer), goals)
        return bool(found and found[1].certain)


def _helpers_named(submission: Submission, statements: list[TopLevel]) -> list[TopLevel]:
    """The definitions in helper modules that these statements mention, directly or through each other."""
    modules = units_of(submission)[len(submission.units) :]
    unseen = {
        each.node.name: each for unit in modules for each in top_level(unit) if isinstance(each.node, DEFINITIONS)
    }
    found = list(statements)
    for statement in found:
        words = (getattr(node, "id", None) or getattr(node, "attr", "") for node in ast.walk(statement.node))
        found += [unseen.pop(word) for word in words if word in unseen]
    return found[len(statements) :]
