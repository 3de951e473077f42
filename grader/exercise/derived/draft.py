"""One part of a question, while the way to judge it is being worked out."""

from dataclasses import dataclass, field
from typing import Any

from grader.exercise.alignment import agree
from grader.exercise.derived import figures
from grader.exercise.derived.calls import Callee
from grader.exercise.derived.candidates import Candidate
from grader.exercise.derived.parts import FIGURE, Asked
from grader.exercise.derived.record import DerivedPart
from grader.exercise.derived.solution_run import SolutionRun
from grader.exercise.derived.soundness import agrees
from grader.exercise.task import Task


@dataclass
class Draft:
    """A part while it is being worked out."""

    part: DerivedPart
    asked: Asked
    callee: Callee | None = None
    candidates: list[Candidate] = field(default_factory=list)
    affordable: int = 0  # candidates, by what a call costs
    value: Any = None  # its variables by name, or its figure's marks
    other_figures: list[Any] = field(default_factory=list)  # the marks under each forgiven difference

    @property
    def task(self) -> Task:
        """As much of one as comparing needs."""
        kind: Any = self.part.kind
        return Task("", kind, self.part.names, 0, attributes=self.part.attributes, free_signs=self.part.free_signs)

    def value_in(self, run: SolutionRun) -> Any:
        if self.part.part == FIGURE:
            return figures.marks_of(self.asked, run.figures(self.part.question))
        return {name: run.values(self.part.question).get(name) for name in self.part.names}

    def differing(self, run: SolutionRun) -> list[Candidate]:
        outcomes = run.outcomes(self.part.names[0], [each.args for each in self.candidates]) if self.callee else []
        return [c for c, outcome in zip(self.candidates, outcomes, strict=True) if not agrees(outcome, c, self.task)]

    def drop(self, unfair: list[Candidate]) -> None:
        """Unless none would be left."""
        self.candidates = [each for each in self.candidates if each not in unfair] or self.candidates

    def differs(self, run: SolutionRun) -> bool:
        return bool(self.differing(run)) if self.callee else not agree(self.value_in(run), self.value, self.task)
