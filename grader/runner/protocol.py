"""All that judging and repair may ask of a submission's code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from grader.core.observations import Assignment, Call, Failure, Function, Observations, Outcome
from grader.core.settings import Limits
from grader.submission.reader import Submission

Case = tuple[int, Sequence[Any]]  # a probe's number, which picks its entropy, and its arguments
Patch = tuple[str, str]  # origin, and a statement that replaces one of the student's
Statement = tuple[str, int, str]  # origin, first line, source


class ObserverFault(Exception):
    """The observer failed, not the student."""


class KernelLost(Exception):
    def __init__(self, limit: str) -> None:
        self.failure = Failure(limit=limit)


@dataclass
class Watch:
    """What the observer reports on after each cell."""

    variables: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    figures: bool = False


@dataclass
class Rerun:
    values: dict[str, Any]
    calls: list[Call]
    touched: list[str]


class Runner(Protocol):
    submission: Submission
    limits: Limits
    deadline: float

    @property
    def seconds_left(self) -> float: ...

    def run(self) -> Observations:
        """Run every cell, from the top."""

    def describe(self, names: list[str]) -> dict[str, Function]:
        """Those of the names that are functions."""

    def others(self) -> tuple[list[tuple[str, Assignment]], list[str]]:
        """Every small variable and every function of the student's, whatever its name."""

    def probe(self, function: str, cases: list[Case], stand_ins: dict[str, dict[str, Any]]) -> list[Outcome]:
        """Call a function on each case. `stand_ins` holds what other functions return, by their arguments' digest."""

    def patch(
        self, function: str, patches: list[Patch], cases: list[Case], mended: list[Patch], seconds: float
    ) -> list[list[Outcome] | None]:
        """The outcomes under each patch; None where it raised. Shorter than `patches` if too many never ended."""

    def rerun(
        self,
        unit: int,
        names: list[str],
        statements: list[Statement],
        inputs: dict[str, Any],
        stand_ins: dict[str, dict[str, Any]] | None = None,
        hurried: bool = False,
    ) -> Rerun | None:
        """What the statements leave in these names when run again after that unit; None if they fail."""
