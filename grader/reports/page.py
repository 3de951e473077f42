"""A student's report as HTML that needs no other file and no network."""

from grader.core.model import Outline, Result, TaskResult
from grader.reports.drawing import draw
from grader.reports.report import Report
from grader.reports.templating import render


def report_page(result: Result, outline: Outline) -> str:
    report = Report(result, outline)
    return render("report.html", report=report, result=result, words=report.words, draw=draw, linked=True)


def task_fragment(task: TaskResult, result: Result, outline: Outline) -> str:
    """One task, to show under a notebook's cell. It takes its colours from the text around it, light or dark."""
    report = Report(result, outline)
    return render("fragment.html", task=task, report=report, result=result, words=report.words, draw=draw, linked=False)
