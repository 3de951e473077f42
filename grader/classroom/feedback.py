"""A report for upload, under the name and in the format that the learning system needs."""

import io
import json
import re
import textwrap
import zipfile
from collections.abc import Callable

from msgspec.structs import replace

from grader.classroom.lms import REPORT_FORMATS, Account, feedback_name
from grader.core.model import Outline, Result
from grader.core.text import visible
from grader.reports.report import Report
from grader.reports.terminal import finding_text, task_text
from grader.submission.choosing import suffix_of

PDF_COLUMNS, PDF_LINES = 96, 64


def feedback_file(account: Account, result: Result, outline: Outline, page: bytes) -> tuple[str, bytes]:
    """Canvas gives the report the name of the student's own file, so it has to be a file of that kind."""
    suffix = report_suffix(account, result)
    if suffix == ".html":
        content = page
    elif suffix == ".zip":
        content = _zipped(page)
    else:
        content = FROM_TEXT.get(suffix, str.encode)(_text(result, outline))
    return feedback_name(account, suffix), content


def report_suffix(account: Account, result: Result) -> str:
    if account.system != "canvas":
        return ".html"
    return account.report_suffix or suffix_of(result.file)  # a store of format 1 knows only the file that was graded


def opens(account: Account, result: Result) -> bool:
    return report_suffix(account, result) in REPORT_FORMATS


def _text(result: Result, outline: Outline) -> str:
    report = Report(result, outline)
    totals = [(report.words("report.score"), report.out_of(result)), *report.score_parts()]
    blocks = [f"{report.title} · {result.file}", "\n".join(f"{label}: {figure}" for label, figure in totals)]
    blocks += [finding_text(finding, result, outline) for finding in [result.unreadable, *result.findings] if finding]
    readable = replace(result, unreadable=None)  # or each task would repeat the reason
    blocks += [task_text(task, readable, outline) for task in result.tasks if not result.unreadable or task.comment]
    return visible("\n\n".join(blocks))


def _notebook(text: str) -> bytes:
    """As fenced text, since Jupyter takes the styles and drawings out of a notebook that it does not trust."""
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    cell = {
        "id": "report",
        "cell_type": "markdown",
        "metadata": {},
        "source": f"{fence}text\n{_wrapped(text)}\n{fence}",
    }
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [cell]}, indent=1).encode()


def _module(text: str) -> bytes:
    # Python would take "coding:" in the first two lines for the file's encoding.
    return "".join(f"# {line}".rstrip() + "\n" for line in ["", "", *_wrapped(text).split("\n")]).encode()


def _zipped(page: bytes) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("feedback.html", page)
    return content.getvalue()


def _pdf(text: str) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    content, lines = io.BytesIO(), _wrapped(text).split("\n")
    with PdfPages(content) as pages:
        for start in range(0, len(lines), PDF_LINES):
            sheet, shown = Figure(figsize=(8.27, 11.69)), "\n".join(lines[start : start + PDF_LINES])
            sheet.text(0.07, 0.95, shown, va="top", family="DejaVu Sans Mono", size=8.5, parse_math=False)
            pages.savefig(sheet)
    return content.getvalue()


def _wrapped(text: str) -> str:
    def fill(line: str) -> str:
        return textwrap.fill(line, PDF_COLUMNS, subsequent_indent=line[: min(len(line) - len(line.lstrip()), 20)])

    return "\n".join(map(fill, text.split("\n")))


FROM_TEXT: dict[str, Callable[[str], bytes]] = {".ipynb": _notebook, ".json": _notebook, ".py": _module, ".pdf": _pdf}
