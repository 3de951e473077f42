"""All that judging and repair may ask of a submission's code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from grader.core.observations import Call, Failure, Function, Observations, Outcome
from grader.core.settings import Limits
from grader.core.teacher_test import CellOutcome
from grader.core.traces import Recorded, ScriptRun
from grader.submission.reader import Submission

Case = tuple[int, Sequence[Any]]  # a probe's number, which picks its entropy, and its arguments
Patch = tuple[str, str]  # origin, and a statement that replaces one of the student's
Statement = tuple[str, int, str]  # origin, first line, source


class ObserverFault(Exception):
    """The observer failed, not the student."""


class TrialsCutShort(Exception):
    """The grader's own trials ran into their backstop of time, so what they would have shown is unknown."""


class KernelLost(Exception):
    def __init__(self, limit: str) -> None:
        self.failure = Failure(limit=limit)


@dataclass
class Watch:
    """What the observer reports on after each cell."""

    variables: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    figures: bool = False
    attributes: list[str] = field(default_factory=list)  # that tasks ask of objects


@dataclass
class Rerun:
    values: dict[str, Any]
    calls: list[Call]
    touched: list[str]
    failure: Failure | None = None
    steps: int = 0
    notes: list[tuple[Any, Any]] = field(default_factory=list)
    library_calls: int = 0


@dataclass
class Script:
    """Statements to run in a namespace of their own, and the names to read afterwards."""

    statements: list[Statement]
    inputs: dict[str, Any]
    recorded: dict[str, int]  # further inputs, as indices of the values that the notebook's own run left
    outputs: list[str]
    items: int = 50_000  # a larger output is not sent


class Tracing(NamedTuple):
    values: int  # how many to keep of each expression
    patience: int = 1000  # the turns after which a loop is left early


class Runner(Protocol):
    submission: Submission
    limits: Limits

    def run(self) -> Observations:
        """Run every cell, from the top."""

    def describe(self, names: list[str]) -> dict[str, Function]:
        """Those of the names that are functions."""

    def recorded(self) -> list[Recorded]:
        """The value that each top-level statement left in each name that it changed."""

    def run_scripts(self, scripts: list[Script], steps: int, tracing: Tracing | None) -> list[ScriptRun]:
        """Each may take that many steps; a traced one has its loops cut short instead."""

    def probe(
        self, function: str, cases: list[Case], stand_ins: dict[str, dict[str, Any]], steps: int | None = None
    ) -> list[Outcome]:
        """Call a function on each case. `stand_ins` holds what other functions return, by their arguments' digest.

        With stand-ins, or an allowance of `steps` for each call, it is our trial, and not on the student's time.
        """

    def set_backstop(self, seconds: float) -> None:
        """From now on, our trials may take this long before they raise TrialsCutShort."""

    def patch(
        self, function: str, patches: list[Patch], cases: list[Case], mended: list[Patch], steps: int
    ) -> list[list[Outcome]]:
        """Under each patch, the outcomes as far as the first failure. Each call may take that many steps."""

    def rerun(
        self,
        unit: int,
        names: list[str],
        statements: list[Statement],
        inputs: dict[str, Any],
        stand_ins: dict[str, dict[str, Any]] | None = None,
    ) -> Rerun:
        """What the statements leave in these names when run again after that unit, or else their failure."""

    def rerun_each(self, unit: int, names: list[str], versions: list[list[Statement]], steps: int) -> list[Rerun]:
        """The same for many edited versions of the statements, each within that many steps."""

    def run_test(self, unit: int, setup: str, source: str) -> CellOutcome:
        """Run a teacher's test cell, with the variables as that unit left them."""
