"""The teacher's marking scheme, course.toml. It only rescores results, so a change to it runs nothing."""

import difflib
import math
import re
import sys
from collections.abc import Collection, Iterable
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.core.errors import GraderError
from grader.core.free_form import in_free_form
from grader.core.model import FULL_MARKS, POINTS_LOST, Finding, Outline, Result, TaskResult, score_of
from grader.messages.words import Words

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Share = Annotated[float, Meta(ge=0, le=1)]
Points = Annotated[float, Meta(ge=0, le=1e6)]


class Late(Struct, frozen=True, kw_only=True):
    due: datetime
    per_day: Share  # of the maximum score, for each day begun
    at_most: Share = 1.0
    grace_minutes: Annotated[int, Meta(ge=0, le=10**6)] = 0
    extensions: dict[str, datetime] = {}

    def days(self, handed_in: datetime, known_as: Iterable[str] = ()) -> int:
        """Days begun after the deadline of the student who goes by these names."""
        known = {name.casefold() for name in known_as}
        extended = [due for name, due in self.extensions.items() if name.casefold() in known]
        return min(self._days_after(due, handed_in) for due in extended or [self.due])

    def _days_after(self, due: datetime, handed_in: datetime) -> int:
        zone = due.tzinfo or self.due.tzinfo
        if handed_in.tzinfo and not zone:
            raise GraderError("Hand-in times name their time zone, so late.due must too: 2026-03-01T23:59:00+01:00.")
        delay = handed_in.replace(tzinfo=handed_in.tzinfo or zone) - due.replace(tzinfo=zone)
        return math.ceil(delay / timedelta(days=1)) if delay > timedelta(minutes=self.grace_minutes) else 0


class Scheme(Struct, frozen=True, kw_only=True):
    skip: list[str] = []
    points: dict[str, Points] = {}
    credit: dict[str, Share] = {}  # by `code`, or by `task/code` for one task only
    late: Late | None = None
    secret: str | None = None
    data: dict[str, str] = {}
    free_form: bool = False

    def check(self, outline: Outline) -> None:
        """Refuse a task or a code that the exercise does not have."""
        tasks = [task.id for task in outline.tasks]
        _expect(self.skip, tasks, "skip names the task")
        _expect(self.points, tasks, "[points] names the task")
        _expect([key.partition("/")[0] for key in self.credit if "/" in key], tasks, "[credit] names the task")
        words = Words("en", outline)
        codes = [key.rpartition("/")[2] for key in self.credit]
        unworded = [code for code in codes if f"finding.{code}" not in words]
        _expect(unworded, outline.codes, "[credit] names the code")
        if set(self.skip) >= set(tasks):
            raise GraderError("The marking scheme skips every task.")

    def outline(self, outline: Outline) -> Outline:
        """The exercise as this course sets it."""
        kept = [task for task in outline.tasks if task.id not in self.skip]
        return replace(outline, tasks=[replace(task, points=self.points.get(task.id, task.points)) for task in kept])

    def apply(self, result: Result, days_late: int = 0) -> Result:
        """A rescored copy. It may hold new findings, which `Words.retell` gives their words."""
        result = in_free_form(result) if self.free_form else result
        tasks = {task.id: self._rescored(task) for task in result.tasks}
        accepted = {task.id for task in result.with_status(*POINTS_LOST) if tasks[task.id].status == "passed"}
        while heirs := [task for task in tasks.values() if task.status == "follow_through" and task.root in accepted]:
            for task in heirs:
                tasks[task.id] = replace(task, status="passed", root=None, findings=[])
                accepted.add(task.id)
        scored = replace(result, tasks=[task for task in tasks.values() if task.id not in self.skip]).add_up()
        if self.late and days_late > 0:
            scored.penalty = round(min(self.late.per_day * days_late, self.late.at_most) * scored.max_score, 2)
        return scored.add_up()

    def _rescored(self, task: TaskResult) -> TaskResult:
        points = self.points.get(task.id, task.max_score)
        if task.score is None:
            return replace(task, max_score=points)
        if task.status in FULL_MARKS:
            return replace(task, score=points, max_score=points)
        findings = [self._credited(task.id, finding) for finding in task.findings]
        credits = [finding.credit for finding in findings if finding.credit is not None]
        if not credits or (findings == task.findings and task.status != "failed"):
            share = task.score / task.max_score if task.max_score else 0.0
            return replace(task, score=round(share * points, 2), max_score=points)
        if min(credits) < 1 or findings == task.findings:
            return replace(task, score=score_of(points, findings), max_score=points, findings=findings)
        notes = [Finding(code="accepted-by-course"), *(replace(one, cause=False, credit=None) for one in findings)]
        return replace(task, status="passed", score=points, max_score=points, findings=notes, root=None)

    def _credited(self, task: str, finding: Finding) -> Finding:
        if finding.credit is None:
            return finding
        credit = self.credit.get(f"{task}/{finding.code}", self.credit.get(finding.code, finding.credit))
        return replace(finding, credit=credit)


def load_scheme(path: Path, outline: Outline | None = None) -> Scheme:
    """Without an outline, tasks and codes go unchecked until `Scheme.check`.

    A value under [data] that names a file, as seen from the scheme's folder, becomes that file's whole path.
    """
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise GraderError(f"{path} is not TOML in UTF-8: {error}.") from error
    _expect(table, Scheme.__struct_fields__, f"{path} has the key")
    if isinstance(table.get("late"), dict):
        _expect(table["late"], Late.__struct_fields__, f"[late] in {path} has the key")
        table["late"] = _with_whole_days(table["late"])
    try:
        scheme = msgspec.convert(table, Scheme)
    except msgspec.ValidationError as error:
        raise GraderError(f"{path}: {_with_key(str(error), table)}.") from error
    if outline:
        scheme.check(outline)
    beside = {key: path.resolve().parent / value for key, value in scheme.data.items()}
    return replace(scheme, data=scheme.data | {key: str(file) for key, file in beside.items() if file.is_file()})


def _with_whole_days(value: Any) -> Any:
    """A date without a time lasts until its end."""
    if isinstance(value, dict):
        return {key: _with_whole_days(item) for key, item in value.items()}
    return datetime.combine(value, time.max) if type(value) is date else value


def _with_key(message: str, table: dict[str, Any]) -> str:
    """msgspec writes `[...]` for the key of a bad value."""
    kinds = {"points": Points, "credit": Share, "data": str, "late.extensions": datetime}
    place = re.search(r"`\$\.([\w.]+)\[\.\.\.\]`", message)
    if place and place[1] in kinds:
        for part in place[1].split("."):
            table = table[part]
        for key, value in table.items():
            try:
                msgspec.convert(value, kinds[place[1]])
            except msgspec.ValidationError:
                return message.replace("[...]", f".{key}").replace("$.", "")
    return message.replace("$.", "")


def _expect(given: Iterable[str], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, list(known), n=1)
            advice = f'Did you mean "{close[0]}"?' if close else f"Known are: {', '.join(known)}."
            raise GraderError(f'{what} "{name}", which does not exist. {advice}')
