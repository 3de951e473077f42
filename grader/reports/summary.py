"""A result as GitHub's Markdown. Whatever a student wrote stands inside a code block."""

import re

from grader.core.model import Outline, Result
from grader.reports.report import MARKS, Report, lost_points, state_of
from grader.reports.terminal import finding_text, task_text

# A release's text may have 125,000 characters, and a step's summary 1 MiB.
MOST_CHARS = 100_000


def file_notes(result: Result, outline: Outline) -> list[str]:
    """What is said of the file as a whole."""
    findings = [result.unreadable] if result.unreadable else result.findings
    return [finding_text(finding, result, outline) for finding in findings]


def score_line(report: Report) -> str:
    parts = [f"{label}: {figure}" for label, figure in report.score_parts()]
    score = f"{report.words('report.score')}: {report.out_of(report.result)}"
    return " · ".join([score, *report.score_caveats(), *parts])


def markdown_summary(result: Result, outline: Outline) -> str:
    report = Report(result, outline)
    rows = [
        f"| {MARKS[state_of(task)]} | `{task.id}` | {report.status(task)} | {report.out_of(task)} |"
        for task in result.tasks
    ]
    table = "\n".join([f"| | {report.words('kit.task')} | | {report.words('report.score')} |", "|-|-|-|-:|", *rows])
    blocks = [f"## {report.title}", f"**{score_line(report)}**"]
    blocks += [report.words("report.provisional_why")] if result.provisional else []
    blocks += [*map(_fenced, file_notes(result, outline)), table]
    told = [task for task in result.tasks if task.status == "ungraded" or lost_points(task) and not result.unreadable]
    for task in sorted(told, key=lambda task: task is not report.first):
        block = _fenced(task_text(task, result, outline))
        if (task.status != "missing" or task is report.first) and sum(map(len, [*blocks, block])) < MOST_CHARS:
            blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
