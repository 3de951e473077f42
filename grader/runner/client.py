"""The requests that a runner makes of the observer, and the reading of its replies."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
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
    notes_from,
    outcome_from,
    place_from,
)
from grader.core.settings import Limits
from grader.core.teacher_test import CellOutcome
from grader.core.traces import Recorded, ScriptRun, script_run_from
from grader.observer.values import decode, encode
from grader.runner.protocol import (
    Case,
    KernelLost,
    ObserverFault,
    Patch,
    Rerun,
    Script,
    Statement,
    Tracing,
    TrialsCutShort,
)
from grader.submission.reader import MEGABYTE, Submission
from grader.submission.units import definitions_of

SETUP_SECONDS = 60
QUICK_SECONDS = 1  # past the total limit, only cells and probes this quick are still run
BACKSTOP_SECONDS = 600  # for all our own trials on one submission, which counts of tries and steps keep far shorter
SECONDS_TO_COUNT_A_STEP = 2e-6  # at most
FIGURES_KEPT = 200
CALLS_KEPT = 5000


class ObserverClient(ABC):
    """A runner that puts each request to the observer as JSON. A subclass says how it gets there."""

    def __init__(self, submission: Submission, limits: Limits) -> None:
        self.submission = submission
        self.limits = limits
        self.seconds_of: dict[int, float] = {}  # of the units that a new kernel must run again
        self.fatal_units: set[int] = set()  # of which it runs only the imports and definitions
        self.seconds_left = limits.total_seconds  # the student's: only cells and plain probes use them up
        self.trial_seconds_left: float = BACKSTOP_SECONDS
        self.disturbed = False  # an edit has run, and may have changed an object of the student's
        self.last_reply_size = 0

    @abstractmethod
    def exchange(self, request: dict[str, Any], timeout: float) -> str:
        """The observer's answer. Raises KernelLost if none comes within `timeout` seconds."""

    @abstractmethod
    def ensure_kernel(self) -> None:
        """Have an observer ready, so that trouble in the cells run again is not laid on the next request."""

    def forget_kernel(self) -> None:
        """Have the next request meet the notebook as its own cells leave it."""
        self.disturbed = False

    def ask(self, operation: str, timeout: float, **request: Any) -> Any:
        text = self.exchange({"do": operation, **request}, timeout)
        answer, self.last_reply_size = json.loads(text), len(text)
        if "fault" in answer:
            raise ObserverFault(answer["fault"])
        return answer["reply"]

    def run_unit(self, number: int, seconds: float) -> dict[str, Any]:
        unit = self.submission.units[number]
        place = {"unit": number, "origin": unit.origin, "first_line": unit.first_line}
        source = definitions_of(unit) if number in self.fatal_units else unit.source
        return self.ask("run", seconds, **place, source=source, seconds=seconds)

    def run(self) -> Observations:
        seen, printed, room = Observations(), 0, self.limits.reply_mb * MEGABYTE
        self.ensure_kernel()
        for number, unit in enumerate(self.submission.units):
            self.ensure_kernel()
            seconds, started = min(self.limits.cell_seconds, self.seconds_left), time.monotonic()
            try:
                if seconds <= 0:
                    raise KernelLost("time")
                reply = self.run_unit(number, seconds)
            except KernelLost as lost:
                failures = [lost.failure]
                lost.failure.line = None if unit.origin.startswith("<cell") else unit.first_line
                if seconds > 0:
                    self.fatal_units.add(number)
                    self.seconds_of[number] = 0.0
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
            self.seconds_left -= time.monotonic() - started
            for failure in failures:
                if failure.limit == "time" and seconds < self.limits.cell_seconds:
                    failure.limit = "total-time"
            if failures:
                seen.failures[number] = failures
        return seen

    def describe(self, names: list[str]) -> dict[str, Function]:
        self.ensure_kernel()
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

    def recorded(self) -> list[Recorded]:
        try:
            entries = self.trial("recorded")
        except KernelLost:
            return []
        return [
            Recorded(index, name, Place(*place), {path: decode(part) for path, part in parts.items()})
            for index, (name, place, parts) in enumerate(entries)
        ]

    def run_scripts(self, scripts: list[Script], steps: int, tracing: Tracing | None) -> list[ScriptRun]:
        def run(some: list[Script]) -> list[ScriptRun]:
            reply = self.trial("scripts", **_packed(some), seconds=self._cpu_seconds(steps), steps=steps, trace=tracing)
            runs = [script_run_from(each) for each in reply]
            return runs + [ScriptRun({}, Failure(limit="skipped")) for _ in some[len(runs) :]]

        return _surviving(run, scripts, lambda failure: ScriptRun({}, failure)) if scripts else []

    def probe(
        self, function: str, cases: list[Case], stand_ins: dict[str, dict[str, Any]], steps: int | None = None
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while rest := cases[len(outcomes) :]:
            request = {"function": function, "cases": encode(rest), "stand_ins": stand_ins}
            try:
                if stand_ins or steps:
                    reply = self.trial("probe", **request, seconds=self._cpu_seconds(steps), steps=steps)
                    outcomes += map(outcome_from, reply)
                else:
                    outcomes += self._timed_probe(request)
            except KernelLost as lost:
                outcomes += [Outcome(failure=lost.failure) for _ in rest]
            if (last := outcomes[-1].failure) and last.limit in ("time", "total-time", "steps"):
                break
        return outcomes + outcomes[-1:] * (len(cases) - len(outcomes))

    def _timed_probe(self, request: dict[str, Any]) -> list[Outcome]:
        self.ensure_kernel()
        seconds, started = min(self.limits.probe_seconds, max(self.seconds_left, QUICK_SECONDS)), time.monotonic()
        last = None
        try:
            # The observer starts no case after `seconds`, so twice that is a hang which it could not stop.
            outcomes = [outcome_from(each) for each in self.ask("probe", 2 * seconds, **request, seconds=seconds)]
            last = outcomes[-1].failure
        except KernelLost as lost:
            last = lost.failure
            raise
        finally:
            self.seconds_left -= time.monotonic() - started
            if last and last.limit == "time" and seconds < self.limits.probe_seconds:
                last.limit = "total-time"
        return outcomes

    def _cpu_seconds(self, steps: int | None) -> float:
        """Code that needs more in a trial would fail a plain probe too. This stops a runaway inside a library."""
        return 2 * self.limits.probe_seconds + SECONDS_TO_COUNT_A_STEP * (steps or 0)

    def set_backstop(self, seconds: float) -> None:
        self.trial_seconds_left = seconds

    def trial(self, operation: str, **request: Any) -> Any:
        """A request of our own making, which only the backstop limits in time."""
        self.disturbed |= operation in ("patch", "rerun")
        if self.trial_seconds_left <= 0:
            raise TrialsCutShort
        started = time.monotonic()
        try:
            self.ensure_kernel()
            return self.ask(operation, self.trial_seconds_left, **request)
        except KernelLost as lost:
            if lost.failure.limit == "time":
                raise TrialsCutShort from lost
            raise
        finally:
            self.trial_seconds_left -= time.monotonic() - started

    def patch(
        self, function: str, patches: list[Patch], cases: list[Case], mended: list[Patch], steps: int
    ) -> list[list[Outcome]]:
        request = {"function": function, "cases": encode(cases), "mended": mended, "steps": steps}

        def run(some: list[Patch]) -> list[list[Outcome]]:
            reply = self.trial("patch", **request, patches=some, seconds=self._cpu_seconds(steps))
            return [[outcome_from(outcome) for outcome in outcomes] for outcomes in reply]

        return _surviving(run, patches, lambda failure: [Outcome(failure=failure)])

    def rerun(
        self,
        unit: int,
        names: list[str],
        statements: list[Statement],
        inputs: dict[str, Any],
        stand_ins: dict[str, dict[str, Any]] | None = None,
    ) -> Rerun:
        given = {name: encode(value) for name, value in inputs.items()}
        return self._reruns(unit, names, [statements], None, self.limits.cell_seconds, given, stand_ins)[0]

    def rerun_each(self, unit: int, names: list[str], versions: list[list[Statement]], steps: int) -> list[Rerun]:
        return self._reruns(unit, names, versions, steps, self._cpu_seconds(steps), {}, None)

    def run_test(self, unit: int, setup: str, source: str) -> CellOutcome:
        if self.disturbed:
            self.forget_kernel()
        self.ensure_kernel()
        seconds = self.limits.cell_seconds
        try:
            reply = self.ask("test", seconds, unit=unit, setup=setup, source=source, seconds=seconds)
        except KernelLost as lost:
            return CellOutcome(None, lost.failure, 0)
        return CellOutcome(decode(reply["value"]), reply["failure"] and Failure(**reply["failure"]), reply["line"])

    def _reruns(
        self,
        unit: int,
        names: list[str],
        versions: list[list[Statement]],
        steps: int | None,
        seconds: float,
        inputs: dict[str, Any],
        stand_ins: dict[str, dict[str, Any]] | None,
    ) -> list[Rerun]:
        request = {"unit": unit, "names": names, "inputs": inputs, "stand_ins": stand_ins, "steps": steps}

        def run(some: list[list[Statement]]) -> list[Rerun]:
            self.ensure_kernel()
            if unit not in self.seconds_of or unit in self.fatal_units:
                return [Rerun({}, [], [], Failure(limit="crash")) for _ in some]
            allowed = seconds + 3 * self.seconds_of[unit]
            return [_rerun_from(each) for each in self.trial("rerun", **request, versions=some, seconds=allowed)]

        return _surviving(run, versions, lambda failure: Rerun({}, [], [], failure))


def _packed(scripts: list[Script]) -> dict[str, Any]:
    """Scripts have most of their statements and inputs in common, so each of those is sent once."""
    statements = {each: None for script in scripts for each in script.statements}
    values = {id(value): value for script in scripts for value in script.inputs.values()}
    index = {key: at for keys in (statements, values) for at, key in enumerate(keys)}
    packed = [
        {
            **vars(script),
            "statements": [index[each] for each in script.statements],
            "inputs": {name: index[id(value)] for name, value in script.inputs.items()},
        }
        for script in scripts
    ]
    return {"statements": list(statements), "values": [encode(each) for each in values.values()], "scripts": packed}


def _surviving(run: Callable[[list[Any]], list[Any]], edits: list[Any], failed: Callable[[Failure], Any]) -> list[Any]:
    """The result of each edit. One that kills the kernel does not take the others of its batch with it."""
    try:
        return run(edits)
    except KernelLost as lost:
        if len(edits) < 2:
            return [failed(lost.failure) for _ in edits]
    # One at a time, since each death costs a run of the notebook, and halving would meet it again and again.
    return [result for edit in edits for result in _surviving(run, [edit], failed)]


def _rerun_from(reply: dict[str, Any]) -> Rerun:
    values = {name: decode(value) for name, value in reply["values"].items()}
    failure = Failure(**reply["failure"]) if reply["failure"] else None
    return Rerun(
        values,
        calls_from(reply["calls"]),
        reply["touched"],
        failure,
        reply["steps"],
        notes_from(reply["notes"]),
        reply["library_calls"],
    )


def _absorb(seen: Observations, reply: dict[str, Any], unit: int) -> None:
    for name, value in reply["values"].items():
        seen.history.setdefault(name, []).append(Assignment(decode(value), unit, place_from(reply["places"][name])))
    seen.calls += calls_from(reply["calls"][: CALLS_KEPT - len(seen.calls)])
    seen.touched.update(reply["touched"])
    for figure in map(decode, reply["figures"]):
        if isinstance(figure, dict) and len(seen.figures) < FIGURES_KEPT:
            seen.figures[figure["number"]] = figure_from(figure, unit)
