"""The requests that a runner makes of the observer, and the reading of its replies."""

import json
import time
from abc import ABC, abstractmethod
from typing import Any

from grader.core.observations import (
    Assignment,
    Failure,
    Function,
    Observations,
    Outcome,
    Place,
    calls_from,
    figure_from,
    outcome_from,
    place_from,
)
from grader.core.settings import Limits
from grader.observer.values import decode, encode
from grader.runner.protocol import Case, KernelLost, ObserverFault, Patch, Rerun, Statement
from grader.submission.reader import MEGABYTE, Submission

SETUP_SECONDS = 60
QUICK_SECONDS = 1  # past the total limit, only cells and probes this quick are still run
FIGURES_KEPT = 200
CALLS_KEPT = 5000


class ObserverClient(ABC):
    """A runner that puts each request to the observer as JSON. A subclass says how it gets there."""

    def __init__(self, submission: Submission, limits: Limits) -> None:
        self.submission = submission
        self.limits = limits
        self.seconds_of: dict[int, float] = {}  # of the units that a new kernel must run again
        self.deadline = float("inf")
        self.last_reply_size = 0

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    @abstractmethod
    def exchange(self, request: dict[str, Any], patience: float) -> str:
        """The observer's answer. Raises KernelLost if none comes within `patience` seconds."""

    @abstractmethod
    def revive(self) -> None:
        """Have an observer ready, so that trouble in the cells run again is not laid on the next request."""

    def ask(self, operation: str, patience: float, **request: Any) -> Any:
        text = self.exchange({"do": operation, **request}, patience)
        answer, self.last_reply_size = json.loads(text), len(text)
        if "fault" in answer:
            raise ObserverFault(answer["fault"])
        return answer["reply"]

    def run_unit(self, number: int, seconds: float) -> dict[str, Any]:
        unit = self.submission.units[number]
        place = {"unit": number, "origin": unit.origin, "first_line": unit.first_line}
        return self.ask("run", seconds, **place, source=unit.source, seconds=seconds)

    def run(self) -> Observations:
        seen, printed, room = Observations(), 0, self.limits.reply_mb * MEGABYTE
        self.revive()
        self.deadline = time.monotonic() + self.limits.total_seconds
        for number, unit in enumerate(self.submission.units):
            self.revive()
            seconds, started = min(self.limits.cell_seconds, self.seconds_left), time.monotonic()
            try:
                if seconds <= 0:
                    raise KernelLost("time")
                reply = self.run_unit(number, seconds)
            except KernelLost as lost:
                failures = [lost.failure]
                lost.failure.line = None if unit.origin.startswith("<cell") else unit.first_line
            else:
                failures = [Failure(**failure) for failure in reply["failures"]]
                timed_out = any(failure.limit == "time" for failure in failures)
                self.seconds_of[number] = 0.0 if timed_out else time.monotonic() - started
                if self.last_reply_size <= room:
                    room -= self.last_reply_size
                    _absorb(seen, reply, number)
                else:
                    failures.append(Failure(limit="output", line=unit.first_line))
                printed += reply["printed"]
                if printed > self.limits.output_chars and seen.loud_unit is None:
                    seen.loud_unit = number
            for failure in failures:
                if failure.limit == "time" and seconds < self.limits.cell_seconds:
                    failure.limit = "total-time"
            if failures:
                seen.failures[number] = failures
        return seen

    def describe(self, names: list[str]) -> dict[str, Function]:
        self.revive()
        return {
            name: Function(
                name,
                Place(*found["place"]),
                found["parameters"],
                found["forms"],
                [Place(*p) for p in found["statements"]],
            )
            for name, found in self.ask("describe", SETUP_SECONDS, functions=names).items()
        }

    def others(self) -> tuple[list[tuple[str, Assignment]], list[str]]:
        self.revive()
        try:
            reply = self.ask("others", self.limits.probe_seconds)
        except KernelLost:
            return [], []
        values = [(name, Assignment(decode(value), -1, place_from(place))) for name, value, place in reply["values"]]
        return values, reply["functions"]

    def probe(self, function: str, cases: list[Case], stand_ins: dict[str, dict[str, Any]]) -> list[Outcome]:
        self.revive()
        seconds = min(self.limits.probe_seconds, max(self.seconds_left, QUICK_SECONDS))
        request = {"function": function, "cases": encode(cases), "stand_ins": stand_ins}
        try:
            # Twice one probe's time for them all: a hang that the observer cannot stop must not cost it once each.
            reply = self.ask("probe", 2 * seconds, **request, seconds=seconds)
        except KernelLost as lost:
            return [Outcome(failure=lost.failure) for _ in cases]
        outcomes = [outcome_from(outcome) for outcome in reply]
        return outcomes + outcomes[-1:] * (len(cases) - len(outcomes))

    def patch(
        self, function: str, patches: list[Patch], cases: list[Case], mended: list[Patch], seconds: float
    ) -> list[list[Outcome] | None]:
        self.revive()
        request = {"function": function, "patches": patches, "cases": encode(cases), "mended": mended}
        reply = self.ask("patch", self.limits.cell_seconds, **request, seconds=seconds)
        return [outcomes and [outcome_from(outcome) for outcome in outcomes] for outcomes in reply]

    def rerun(
        self,
        unit: int,
        names: list[str],
        statements: list[Statement],
        inputs: dict[str, Any],
        stand_ins: dict[str, dict[str, Any]] | None = None,
        hurried: bool = False,
    ) -> Rerun | None:
        self.revive()
        if unit not in self.seconds_of:
            return None
        seconds = max(QUICK_SECONDS if hurried else self.limits.cell_seconds, 3 * self.seconds_of[unit])
        given = {name: encode(value) for name, value in inputs.items()}
        try:
            reply = self.ask(
                "rerun",
                seconds,
                unit=unit,
                names=names,
                statements=statements,
                inputs=given,
                stand_ins=stand_ins,
                seconds=seconds,
            )
        except KernelLost:
            return None
        if reply["failure"]:
            return None
        values = {name: decode(value) for name, value in reply["values"].items()}
        return Rerun(values, calls_from(reply["calls"]), reply["touched"])


def _absorb(seen: Observations, reply: dict[str, Any], unit: int) -> None:
    for name, value in reply["values"].items():
        seen.history.setdefault(name, []).append(Assignment(decode(value), unit, place_from(reply["places"][name])))
    seen.calls += calls_from(reply["calls"][: CALLS_KEPT - len(seen.calls)])
    seen.touched.update(reply["touched"])
    for figure in map(decode, reply["figures"]):
        if isinstance(figure, dict) and len(seen.figures) < FIGURES_KEPT:
            seen.figures[figure["number"]] = figure_from(figure, unit)
