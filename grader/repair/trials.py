"""The code behind a wrong answer, and the trial of whether an edit mends it."""

import builtins
from abc import ABC, abstractmethod
from difflib import get_close_matches
from typing import Any

from grader.core.observations import Failure
from grader.exercise.key import Variant
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.observer.syntax import bound_names
from grader.repair.repairs import Repair
from grader.submission.reader import Submission, Unit
from grader.submission.slices import TopLevel

AMPLE_STEPS = 300_000  # for a right answer on any probe, however it is written
OWN_STEPS = 100_000_000  # for the code as it was written, which has already kept the limits of time

MOST_WORK = 2**22  # steps and calls into libraries, for all the tries on one mistake

Notes = list[tuple[Any, Any]]


class Suspect(ABC):
    """The statements that a wrong answer comes from."""

    tries: int  # for each mistake
    dear: bool  # tries run on the lesson's full data
    statements: list[TopLevel]  # the likeliest first

    def __init__(self, evidence: Evidence, task: Task, verdict: Verdict) -> None:
        self.evidence, self.task, self.verdict = evidence, task, verdict

    @property
    @abstractmethod
    def repairs(self) -> list[Repair]: ...

    @abstractmethod
    def mending(self, repairs: list[Repair], left: list[Variation]) -> list[Repair]:
        """Those of the repairs that leave the answer with just these known mistakes."""

    @abstractmethod
    def notes(self, statement: TopLevel, source: str) -> list[Notes]:
        """What this text reports in the statement's place, on each public input."""

    def goals(self, left: list[Variation]) -> list[Variant]:
        key = self.evidence.key
        return [variant for variant in key.variants(self.task, len(left)) if key.mistakes_in(variant) == left]

    def meant_by(self, failure: Failure | None) -> list[str]:
        """The names for which one that is not defined may be a misspelling."""
        if not failure or not failure.name:
            return []
        statements = (each for unit in self.evidence.runner.submission.units for each in unit.statements)
        return get_close_matches(failure.name, sorted(set(dir(builtins)).union(*map(bound_names, statements))))

    @property
    def parameters(self) -> list[str]:
        """The student's own names for the task's."""
        return []

    @property
    def functions(self) -> list[str]:
        """The earlier tasks' functions, one of which a call may have meant."""
        return [name for id in self.task.needs if (task := self.evidence.key.tasks[id]).called for name in task.names]


def tries_for(work: int) -> int:
    """By powers of two, since a library's caches may save it a few calls."""
    return MOST_WORK >> (work // 2).bit_length()


def units_of(submission: Submission) -> list[Unit]:
    """The submission's own, and one for each helper module."""
    return [
        *submission.units,
        *(Unit(name, 1, text) for name, text in submission.texts.items() if name in submission.files),
    ]
