"""What a run of some of the student's statements computed, as plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from grader.core.observations import Failure, Place, notes_from
from grader.observer.values import decode


@dataclass(eq=False)
class Site:
    """One expression, and the values of one shape that it had. A tick counts the events of the whole run."""

    place: Place
    scope: str  # the function that it stands in
    text: str
    # A `result` is returned, appended or printed. A `store` is an assignment's target, read back.
    kind: Literal["read", "call", "quotient", "operation", "store", "result"]
    ticks: np.ndarray
    values: np.ndarray  # one for each tick. A large value is not repeated while it is the same object
    last: Any = None  # of a store: its final value, which may lie beyond those that were kept
    callee: str = ""  # of a call: the function's module and name

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[1:]


@dataclass(eq=False)
class Loop:
    """One execution of a `for` or a `while`."""

    place: Place
    parent: "Loop | None"  # that was running around it, also in a caller
    ticks: np.ndarray  # at which its first turns began
    end: int
    turns: int
    length: int | None  # of what it runs over
    cut: bool  # it was left early, to save time


@dataclass
class Trace:
    sites: list[Site] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    callees: dict[Place, set[str]] = field(default_factory=dict)

    def calls_any(self, libraries: tuple[str, ...], place: Place | None = None) -> bool:
        """Whether it, or that line of it, called a function whose full name starts with one of these."""
        lines = [self.callees.get(place, set())] if place else self.callees.values()
        return any(callee.startswith(libraries) for callees in lines for callee in callees)


@dataclass
class ScriptRun:
    outputs: dict[str, Any]  # by the expression that reads each, such as `result[0]` or `model.weights`
    failure: Failure | None
    steps: int = 0
    notes: list[tuple[Any, Any]] = field(default_factory=list)  # that a patch reported
    lines: list[Place] = field(default_factory=list)  # that were run, unless it was traced
    trace: Trace = field(default_factory=Trace)


@dataclass(eq=False)
class Recorded:
    """What a top-level statement left in one name, in the notebook's own run."""

    index: int
    name: str
    place: Place
    parts: dict[str, Any]  # the value under its name, and what it holds

    @property
    def value(self) -> Any:
        return self.parts[self.name]


def script_run_from(data: dict[str, Any]) -> ScriptRun:
    outputs = {path: decode(value) for path, value in data["outputs"].items()}
    trace = decode(data["trace"])
    lines = [Place(*line) for line in data["lines"]]
    failure = Failure(**data["failure"]) if data["failure"] else None
    return ScriptRun(
        outputs,
        failure,
        data["steps"],
        notes_from(data["notes"]),
        lines,
        _trace_from(trace) if isinstance(trace, dict) else Trace(),
    )


def _trace_from(data: dict[str, Any]) -> Trace:
    trace = Trace()
    sites = {number: {**site, "place": Place(*site["place"])} for number, site in data["sites"].items()}
    for number, ticks, values in data["series"]:
        trace.sites.append(Site(**sites[number], ticks=ticks, values=values, last=data["last"].get(number)))
    for site in sites.values():
        trace.callees.setdefault(site["place"], set()).update(filter(None, [site["callee"]]))
    for loop in data["loops"]:
        parent = None if loop["parent"] is None else trace.loops[loop["parent"]]
        counts = loop["end"], loop["turns"], loop["length"], "cut" in loop
        trace.loops.append(Loop(sites[loop["site"]]["place"], parent, loop["ticks"], *counts))
    return trace
