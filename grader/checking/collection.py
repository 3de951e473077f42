"""A student's work as pytest's tests."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from grader.checking.api import check_with, exercise_for
from grader.checking.work import find_work
from grader.core.errors import GraderError
from grader.core.kits import SUFFIX
from grader.core.model import Result
from grader.core.settings import Limits, Settings
from grader.core.text import visible
from grader.exercise.kit_file import load_kit
from grader.exercise.model import Exercise
from grader.grading.pipeline import Grader
from grader.reports.report import Report, lost_points, main_finding
from grader.reports.summary import file_notes, score_line
from grader.reports.terminal import task_text


def collector_for(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """`path` is a kit's file, or a notebook that was named on the command line."""
    try:
        if path.suffix != SUFFIX:
            return Work.from_parent(parent, path=path, exercise=exercise_for(path, Limits()))
        kit = load_kit(path)
    except GraderError as error:
        raise parent.CollectError(str(error)) from None
    work = find_work(path.parent, kit, kit.starter)
    if work.suffix == ".ipynb" and parent.session.isinitpath(work):
        return None  # it is collected under its own name
    return Work.from_parent(parent, path=work, exercise=kit)


class Work(pytest.File):
    def __init__(self, *, exercise: Exercise, **more: Any) -> None:
        super().__init__(**more)
        self.exercise = exercise

    def collect(self) -> Iterator[pytest.Item]:
        return (TaskItem.from_parent(self, name=task.id) for task in self.exercise.outline.tasks)

    @cached_property
    def result(self) -> Result:
        """The file is run once, when its first test is."""
        with Grader(self.exercise, Settings(lang=self.exercise.lang)) as grader:
            result = check_with(grader, self.path)
        self.config.pluginmanager.register(Summary(result, self.exercise))
        return result


class TaskItem(pytest.Item):
    parent: Work

    def runtest(self) -> None:
        result, outline = self.parent.result, self.parent.exercise.outline
        task, report = next(task for task in result.tasks if task.id == self.name), Report(result, outline)
        if task.status == "manual":
            pytest.skip(report.status(task))
        if lost_points(task) or task.status == "ungraded" or result.unreadable:
            finding = result.unreadable or main_finding(task)
            message = visible(finding.message) if finding else report.remark(task) or report.status(task)
            pytest.fail(f"{message}\n\n{task_text(task, result, outline)}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class Summary:
    """What belongs to no one test: the score, and findings about the whole file."""

    def __init__(self, result: Result, exercise: Exercise) -> None:
        report = Report(result, exercise.outline)
        self.title = report.title
        self.lines = [*file_notes(result, exercise.outline), score_line(report)]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section(self.title)
        for line in self.lines:
            terminalreporter.write_line(line)
