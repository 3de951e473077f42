"""What a class's results add up to."""

from collections import Counter, defaultdict
from typing import NamedTuple

from grader.core.model import FULL_MARKS, Finding, Outline, Result
from grader.reports.report import lost_points, state_of

BINS = 10


class Mistake(NamedTuple):
    task: str
    students: list[str]
    sample: Finding
    points_lost: float  # on this task, by all who made the mistake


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
    """The known causes of lost points, the commonest first."""
    made: dict[tuple[str, str], list[tuple[str, Finding, float]]] = defaultdict(list)
    for result in results:
        for task in filter(lost_points, result.tasks):
            for finding in {finding.code: finding for finding in task.findings if finding.cause}.values():
                made[task.id, finding.code].append((result.student, finding, task.max_score - (task.score or 0.0)))
    found = []
    for (task_id, _), cases in made.items():
        students, findings, losses = zip(*cases, strict=True)
        sample = next((finding for finding in findings if finding.repair), findings[0])
        found.append(Mistake(task_id, list(students), sample, sum(losses)))
    return sorted(found, key=lambda mistake: (-len(mistake.students), -mistake.points_lost))
