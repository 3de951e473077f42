"""Findings about code that raised or met a limit, and which task each one stopped."""

import ast
import re
from collections.abc import Callable

from grader.core.model import Finding, Frame
from grader.core.observations import Failure, Observations, Place
from grader.core.settings import Limits
from grader.exercise.task import Task
from grader.judging.verdict import Verdict, cell_number, put_at
from grader.observer.syntax import bound_names, read_names
from grader.submission.reader import Submission, Unit

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
DRAWING = re.compile(r"plot|scatter|semilog|loglog|axline")
DEFINES = r"^\s*(?:def\s+{0}\b|[\w\s,(]*\b{0}\b[\w\s,)]*=[^=])"


class Failures:
    def __init__(self, submission: Submission, seen: Observations, limits: Limits) -> None:
        self.submission = submission
        self.seen = seen
        self.limits = limits
        self.told: set[int] = set()  # the units whose failure some task's finding tells

    def finding(self, failure: Failure, fallback: Place | None, in_probe: bool = False) -> Finding:
        limits, texts = self.limits, self.submission.texts
        amounts = {
            "time": limits.probe_seconds if in_probe else limits.cell_seconds,
            "total-time": limits.total_seconds,
            "memory": limits.memory_mb,
            "disk": limits.disk_mb,
            "processes": limits.processes,
            "output": limits.reply_mb,
        }
        if failure.limit:
            code = "limit-probe-time" if in_probe and failure.limit == "time" else f"limit-{failure.limit}"
            params = {"limit": f"{amounts[failure.limit]:g}"} if failure.limit in amounts else {}
        else:
            code = "syntax-error" if failure.kind in SYNTAX_ERRORS else "undefined-name" if failure.name else "raised"
            params = {"kind": failure.kind[:60], "message": failure.message, "name": failure.name or ""}
        finding = Finding(code=code, cause=True, params=params, credit=0.0)
        # Where the clock happened to stop the code differs from run to run.
        frames = [] if failure.limit in ("time", "total-time") else [f for f in failure.frames if f[0] in texts]
        for origin, line, function in frames:
            text = "".join(texts[origin].split("\n")[line - 1 : line]).strip()
            finding.traceback.append(Frame(cell_number(origin), line, function, text[:200]))
        return put_at(finding, Place(*frames[-1][:2]) if frames else fallback, texts)

    def verdict(self, task: Task, failure: Failure, place: Place | None, in_probe: bool = False) -> Verdict:
        finding = self.finding(failure, place, in_probe)
        for mistake in task.mistakes:
            if mistake.raises and re.search(mistake.raises, f"{failure.kind}: {failure.message}"):
                finding.code, finding.credit = mistake.code, mistake.credit
                return Verdict("error", [finding], mistakes=[mistake])
        return Verdict("error", [finding])

    def place_of(self, unit: int, failure: Failure) -> Place:
        return Place(self.submission.units[unit].origin, failure.line or 0)

    def behind(self, names: list[str]) -> tuple[int, Failure] | None:
        """The failure that kept any of these names from being set."""

        def would_set(unit: Unit, rest: list[ast.stmt]) -> bool:
            if not unit.statements:
                return any(re.search(DEFINES.format(name), unit.source, re.M) for name in names)
            return any(_targets(statement) & set(names) for statement in rest)

        return self._first(would_set)

    def behind_figure(self, names: set[str]) -> tuple[int, Failure] | None:
        """The failure that kept a figure of any of these names from being drawn."""

        def would_draw(unit: Unit, rest: list[ast.stmt]) -> bool:
            words = set(re.findall(r"\w+", unit.source)) if not rest else set().union(*map(read_names, rest))
            return bool(names & words and DRAWING.search(unit.source))

        return self._first(would_draw)

    def _first(self, stopped: Callable[[Unit, list[ast.stmt]], bool]) -> tuple[int, Failure] | None:
        for number, failures in self.seen.failures.items():
            unit, failure = self.submission.units[number], failures[-1]
            rest = [statement for statement in unit.statements if statement.lineno >= (failure.line or 0)]
            if rest and isinstance(rest[0], ast.Import | ast.ImportFrom) and not failure.limit:
                rest = rest[:1]  # the cell went on after it
            if stopped(unit, rest):
                return number, failure
        return None

    def of_the_file(self) -> list[Finding]:
        """What went wrong without stopping any task, or that bears on them all."""
        findings = list(self._out_of_order())
        stray = [(unit, each) for unit, found in self.seen.failures.items() if unit not in self.told for each in found]
        skipped = [(unit, each) for unit, each in stray if each.limit == "total-time"][1:]
        for unit, failure in [each for each in stray if each not in skipped][:5]:
            if failure.kind != "NotImplementedError":
                findings.append(self.finding(failure, self.place_of(unit, failure)))
        if self.seen.loud_unit is not None:
            loud = self.submission.units[self.seen.loud_unit]
            finding = Finding(code="output-cut", params={"limit": str(self.limits.output_chars)})
            findings.append(put_at(finding, Place(loud.origin, loud.first_line), self.submission.texts))
        for finding in findings:
            finding.credit = None
        return findings

    def _out_of_order(self) -> list[Finding]:
        """A cell that needs a name from a later cell, or that once ran with a name which no cell sets any more."""
        units = self.submission.units
        for number, failures in self.seen.failures.items():
            unit, failure = units[number], failures[-1]
            setters = [
                at for at, each in enumerate(units) if any(failure.name in bound_names(s) for s in each.statements)
            ]
            if failure.name and setters and setters[0] > number and (later := cell_number(units[setters[0]].origin)):
                finding = Finding(
                    code="cells-out-of-order", cause=True, params={"name": failure.name, "later": str(later)}
                )
            elif failure.name and not setters and unit.ran_cleanly:
                finding = Finding(code="cell-deleted", cause=True, params={"name": failure.name})
            else:
                continue
            return [put_at(finding, self.place_of(number, failure), self.submission.texts)]
        return []


def _targets(statement: ast.stmt) -> set[str]:
    """The names that a statement binds, or calls a method of for its effect, as `model.fit(...)` does."""
    names = bound_names(statement)
    for node in ast.walk(statement):
        match node:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))):
                names.add(name)
    return names
