"""Findings about code that raised or met a limit, and which task each one stopped."""

import ast
import re
from collections.abc import Callable

from grader.core.model import Finding, Frame
from grader.core.observations import Failure, Observations, Place
from grader.core.settings import Limits
from grader.exercise.task import Task
from grader.judging.libraries import absent_library, lacking_here, library_finding
from grader.judging.verdict import Verdict, put_at
from grader.observer.syntax import DEFINITIONS, bound_names, mutated_names, read_names
from grader.submission.reader import Submission
from grader.submission.spelling import names_meant
from grader.submission.units import MERGE_MARKER, Unit, cell_number

MEANT = "meant"  # of a finding's parameters: the spellings that are yet to be tried for its `name`
SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
# What only another machine raises: it lacks a folder, a file, a style or a module.
OF_THE_MACHINE = ("OSError", "FileNotFoundError", "NotADirectoryError", "PermissionError", "ModuleNotFoundError")
DRAWING = re.compile(r"plot|scatter|semilog|loglog|axline|\.(line|show)\(")
DEFINES = r"^\s*(?:(?:def|class)\s+{0}\b|(?:from|import)\b.*\b{0}\b|[\w\s,(]*\b{0}\b[\w\s,)]*=[^=])"


class Failures:
    def __init__(self, submission: Submission, seen: Observations, limits: Limits) -> None:
        self.submission = submission
        self.seen = seen
        self.limits = limits
        self.told: list[Failure] = []  # by some task's finding
        self.lacking = lacking_here(submission, seen)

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
            message = failure.message.rstrip("?.") if code == "syntax-error" else failure.message
            params = {"kind": failure.kind[:60], "message": message, "name": failure.name or ""}
        finding = Finding(code=code, cause=True, params=params, credit=0.0)
        if (library := absent_library(failure)) in self.lacking:
            finding = library_finding(str(library))
        elif code == "syntax-error" and failure.frames and (marker := self._merge_marker(*failure.frames[-1][:2])):
            return put_at(Finding(code="merge-markers", cause=True, credit=0.0), marker, texts)
        elif failure.name and (misplaced := self.in_markdown([failure.name])):
            return misplaced
        elif not failure.limit:
            finding.params |= self._misspelling(failure)
        # Where the clock happened to stop the code differs from run to run.
        frames = [] if failure.limit in ("time", "total-time") else [f for f in failure.frames if f[0] in texts]
        for origin, line, function in frames:
            text = "".join(texts[origin].split("\n")[line - 1 : line]).strip()
            finding.traceback.append(Frame(cell_number(origin), line, function, text[:200]))
        return put_at(finding, Place(*frames[-1][:2]) if frames else fallback, texts)

    def _misspelling(self, failure: Failure) -> dict[str, str]:
        name, *meant = failure.attribute or [""]
        if failure.name:
            name, meant = failure.name, names_meant(self.submission, failure.name)
        if not name.isidentifier() or name in self.submission.spelt_as_meant:
            return {}
        # What a kernel says may be anything.
        meant = [each for each in meant[:3] if each.isidentifier() and abs(len(each) - len(name)) <= len(name)]
        return {"name": name, MEANT: " ".join(meant)} if meant else {}

    def _merge_marker(self, origin: str, line: int) -> Place | None:
        """The first in the cell of a syntax error, or in a module the nearest to it."""
        text = self.submission.texts.get(origin, "")
        lines = [text.count("\n", 0, found.start()) + 1 for found in MERGE_MARKER.finditer(text)]
        if not lines:
            return None
        return Place(origin, lines[0] if cell_number(origin) else min(lines, key=lambda each: abs(each - line)))

    def in_markdown(self, names: list[str]) -> Finding | None:
        """A text cell holds the code that would have set one of these names."""
        for name in (name for name in names if name in self.submission.in_markdown):
            cell = self.submission.in_markdown[name]
            return Finding(code="code-in-markdown", cause=True, params={"name": name}, cell=cell, credit=0.0)
        return None

    def verdict(self, task: Task, failure: Failure, place: Place | None, in_probe: bool = False) -> Verdict:
        finding = self.finding(failure, place, in_probe)
        if finding.code == "library-missing":
            return Verdict("ungraded", [finding])
        for mistake in task.mistakes:
            if mistake.raises and re.search(mistake.raises, f"{failure.kind}: {failure.message}"):
                finding.code, finding.credit = mistake.code, mistake.credit
                return Verdict("error", [finding], mistakes=[mistake])
        return Verdict("error", [finding])

    def place_of(self, unit: int, failure: Failure) -> Place:
        return Place(self.submission.units[unit].origin, failure.line or 0)

    def behind(self, names: list[str]) -> tuple[int, Failure] | None:
        """The failure that kept any of these names from being set."""

        def would_set(unit: Unit, lost: list[ast.stmt]) -> bool:
            if not unit.statements:
                return seems_to_set(unit, names)
            return any(bound_names(each) & {*names} or mutated_names(each) & ({*names} - modules) for each in lost)

        statements = self.submission.statements
        modules = {name for each in statements if isinstance(each, ast.Import) for name in bound_names(each)}
        unbound = set(names).difference(*map(bound_names, statements))
        return self._first(would_set) or self._first(lambda _, lost: bool(unbound) and _imports_everything(lost))

    def behind_figure(self, names: set[str]) -> tuple[int, Failure] | None:
        """The failure that kept a figure of any of these names from being drawn."""

        def would_draw(unit: Unit, lost: list[ast.stmt]) -> bool:
            words = set().union(*map(read_names, lost)) if lost else set(re.findall(r"\w+", unit.source))
            return bool(names & words) and _draws(unit, lost)

        return self._first(would_draw)

    def in_figure(self, number: int) -> tuple[int, Failure] | None:
        """The failure that kept a part of this unit's figure from being drawn."""
        return self._first(lambda unit, lost: unit is self.submission.units[number] and _draws(unit, lost))

    def _first(self, stopped: Callable[[Unit, list[ast.stmt]], bool]) -> tuple[int, Failure] | None:
        for number, failure in self._all():
            unit = self.submission.units[number]
            if stopped(unit, [each for each in unit.statements if failure.lost is None or each.lineno in failure.lost]):
                return number, failure
        return None

    def _all(self) -> list[tuple[int, Failure]]:
        return [(unit, each) for unit, found in self.seen.failures.items() for each in found]

    def of_the_file(self) -> list[Finding]:
        """What went wrong without stopping any task, or that bears on them all."""
        findings = list(self._out_of_order())
        stray = [(unit, each) for unit, each in self._all() if not any(each is told for told in self.told)]
        # A name that an earlier failure left unset is no news.
        stray = [(unit, each) for unit, each in stray if not (each.name and self._left_unset(each.name, unit))]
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

    def _left_unset(self, name: str, unit: int) -> bool:
        return bool((found := self.behind([name])) and found[0] < unit)

    def _out_of_order(self) -> list[Finding]:
        """A cell that needs a name from a later cell, or that once ran with a name which no cell sets any more."""
        units = self.submission.units
        for number, failure in self._all():
            if not failure.name or failure.name in self.submission.in_markdown:
                continue
            unit = units[number]
            setters = [at for at, each in enumerate(units) if seems_to_set(each, [failure.name])]
            if setters and setters[0] > number and (later := cell_number(units[setters[0]].origin)):
                finding = Finding(
                    code="cells-out-of-order", cause=True, params={"name": failure.name, "later": str(later)}
                )
            elif not setters and unit.ran_cleanly and not self.behind([failure.name]):
                finding = Finding(code="cell-deleted", cause=True, params={"name": failure.name})
            else:
                continue
            return [put_at(finding, self.place_of(number, failure), self.submission.texts)]
        return []


def may_be_misspelt(findings: list[Finding]) -> bool:
    """The submission is then graded again, under each spelling or as it is."""
    return any(MEANT in each.params for each in findings)


def is_the_machines(finding: Finding) -> bool:
    return finding.code == "raised" and finding.params.get("kind") in OF_THE_MACHINE


def seems_to_set(unit: Unit, names: list[str]) -> bool:
    """Also of a unit with a syntax error, which can only be read as text."""
    if unit.statements:
        return any(bound_names(statement) & {*names} for statement in unit.statements)
    return any(re.search(DEFINES.format(name), unit.source, re.M) for name in names)


def _imports_everything(statements: list[ast.stmt]) -> bool:
    return any("*" in bound_names(statement) for statement in statements)


def _draws(unit: Unit, lost: list[ast.stmt]) -> bool:
    """A statement that calls the student's own function may draw there."""
    own = {each.name: each for each in unit.statements if isinstance(each, DEFINITIONS)}
    called = [own[name] for statement in lost for name in read_names(statement) & own.keys()]
    working = [each for each in lost if not isinstance(each, ast.Import | ast.ImportFrom)]
    return bool(DRAWING.search("\n".join(map(ast.unparse, working + called)) if lost else unit.source))
