"""What a class's results add up to."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from grader.core.model import FULL_MARKS, Finding, Outline, Result
from grader.messages.words import Words
from grader.reports.report import lost_points, state_of

BINS = 10
NUMBER = re.compile(r"(?<![\w.])\d")  # not the digit of a name such as t0


class Mistake(NamedTuple):
    task: str  # where it is commonest
    students: list[str]
    sample: Finding
    points_lost: float  # on its tasks, by all who made the mistake
    tasks: dict[str, int]  # how many made it in each
    findings: list[Finding]


class PassRate(NamedTuple):
    task: str
    passed: int
    wrong: int
    missing: int

    @property
    def graded(self) -> int:
        return self.passed + self.wrong + self.missing


def fairly_scored(results: list[Result]) -> list[Result]:
    """Without those whose low total says nothing of the student."""
    return [result for result in results if not result.unreadable and not ungraded_tasks(result)]


def ungraded_tasks(result: Result) -> list[str]:
    return [task.id for task in result.tasks if state_of(task) == "ungraded"]


def distribution(results: list[Result]) -> list[int]:
    """How many scores lie in each tenth of the maximum. Full marks count in the last."""
    shares = (result.score / result.max_score for result in results if result.max_score)
    counts = Counter(min(BINS - 1, int(round(share * BINS, 9))) for share in shares)
    return [counts[index] for index in range(BINS)]


def pass_rates(results: list[Result], outline: Outline) -> list[PassRate]:
    """For each automatic task, among the submissions in which it could be graded."""
    counts = Counter((task.id, task.status) for result in results if not result.unreadable for task in result.tasks)
    rates = (
        PassRate(
            task.id,
            passed=sum(counts[task.id, status] for status in FULL_MARKS),
            wrong=counts[task.id, "failed"] + counts[task.id, "error"],
            missing=counts[task.id, "missing"],
        )
        for task in outline.tasks
        if not task.manual
    )
    return [rate for rate in rates if rate.graded]


def unmarked(results: list[Result]) -> dict[str, list[str]]:
    """By task, the students whose prose awaits a person."""
    students = defaultdict(list)
    for result in results:
        for task in [] if result.unreadable else result.tasks:
            if state_of(task) == "manual":
                students[task.id].append(result.student)
    return dict(students)


def mistakes(results: list[Result]) -> list[Mistake]:
    """The known causes of lost points, the commonest first. A student counts once, in however many tasks."""
    made: dict[str, list[tuple[str, str, Finding, float]]] = defaultdict(list)
    for result in results:
        for task in filter(lost_points, result.tasks):
            for finding in {finding.code: finding for finding in task.findings if finding.cause}.values():
                made[finding.code].append((result.student, task.id, finding, task.max_score - (task.score or 0.0)))
    found = []
    for cases in made.values():
        students, tasks, findings, losses = zip(*cases, strict=True)
        sample = next((finding for finding in findings if finding.repair), findings[0])
        counts = dict(Counter(tasks).most_common())
        found.append(Mistake(next(iter(counts)), [*dict.fromkeys(students)], sample, sum(losses), counts, [*findings]))
    return sorted(found, key=lambda mistake: (-len(mistake.students), -mistake.points_lost))


def shared_message(findings: list[Finding], words: Words) -> str:
    """The message of findings with one code, without any student's numbers, or any name that they do not share."""
    first = findings[0]
    if f"finding.{first.code}" not in words:
        return first.message if all(each.message == first.message for each in findings) else first.code
    params = {name: value for finding in findings for name, value in finding.params.items()}
    for name, value in params.items():
        if NUMBER.search(value) or any(finding.params.get(name) != value for finding in findings):
            params[name] = "…"
    return words(f"finding.{first.code}", **params)
