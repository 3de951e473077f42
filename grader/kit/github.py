"""The step of a kit's workflow: a log, annotations, a summary, and reports to keep."""

import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from grader.checking.checker import Checker
from grader.checking.request import exit_code
from grader.checking.work import find_work
from grader.core.errors import GraderError
from grader.core.kits import SUFFIX, kits_in
from grader.core.model import Finding, Outline, Result
from grader.core.text import visible
from grader.exercise.kit_file import load_kit
from grader.reports import terminal
from grader.reports.junit import junit_xml
from grader.reports.page import report_page
from grader.reports.report import Report, lost_points, main_finding
from grader.reports.summary import markdown_summary

REPORTS = Path("report")
MOST_ANNOTATIONS = 10  # of each level: GitHub shows no more for one step


def command(level: str, message: str, **properties: object) -> str:
    def escaped(text: object, more: str = "") -> str:
        return visible(str(text)).translate({ord(char): f"%{ord(char):02X}" for char in "%\r\n" + more})

    listed = ",".join(f"{key}={escaped(value, ':,')}" for key, value in properties.items() if value is not None)
    return f"::{level} {listed}::{escaped(message)}"


def annotations(result: Result, outline: Outline, work: Path) -> Iterator[str]:
    """One for each task that lost points by itself. `work` is relative to the repository."""
    report = Report(result, outline)

    def annotation(level: str, title: str, finding: Finding) -> str:
        file = work.parent / finding.file if finding.file else work
        line = _line_in_notebook(work, finding.cell, finding.line or 1) if finding.cell else finding.line
        parts = [report.place(finding.cell, finding.line), finding.message, finding.hint]
        return command(level, "\n".join(filter(None, parts)), file=file.as_posix(), line=line, title=title)

    if result.unreadable:
        yield annotation("error", report.title, result.unreadable)
        return
    own = [task for task in result.tasks if lost_points(task) and not task.root]
    for task in sorted(own, key=lambda task: task.status == "missing")[:MOST_ANNOTATIONS]:
        if finding := main_finding(task):
            yield annotation("error", f"{task.id} · {report.out_of(task)}", finding)
    for finding in result.findings[:MOST_ANNOTATIONS]:
        yield annotation("warning", report.words("report.whole_file"), finding)


def _line_in_notebook(notebook: Path, cell: int, line: int) -> int | None:
    """Jupyter saves each line of a cell on a line of its own."""
    rows = [row.strip() for row in notebook.read_bytes().splitlines()]
    sources = [number for number, row in enumerate(rows, 1) if row.startswith(b'"source":')]
    if len(sources) < cell:
        return None
    start = sources[cell - 1]
    return start + line if rows[start - 1].endswith(b"[") else start


def check(path: Path) -> int:
    kit = load_kit(path)
    work = find_work(path.parent, kit, kit.starter)
    with Checker() as checker:
        result = checker.check(kit, work.absolute()).result
    token = secrets.token_hex()  # the report quotes the student, whose text must not be read as a command
    print(f"::stop-commands::{token}")
    terminal.show(result, kit.outline)
    print(f"::{token}::", *annotations(result, kit.outline, work), sep="\n")
    REPORTS.mkdir(exist_ok=True)
    (REPORTS / f"{path.stem}.html").write_text(report_page(result, kit.outline), "utf-8")
    (REPORTS / f"{path.stem}.xml").write_text(junit_xml(result, kit.outline), "utf-8")
    (REPORTS / f"{path.stem}.json").write_bytes(msgspec.json.encode(result))
    with Path(os.environ.get("GITHUB_STEP_SUMMARY", os.devnull)).open("a", encoding="utf-8") as summary:
        summary.write(markdown_summary(result, kit.outline))
    return exit_code(result)


def main() -> int:
    try:
        if not (kits := kits_in(Path())):
            raise GraderError(f"The kit's file, whose name ends in {SUFFIX}, is not in this repository's top folder.")
        return max(map(check, kits))
    except GraderError as error:
        print(command("error", str(error), title="thetacheck"))
        return 2


if __name__ == "__main__":
    sys.exit(main())
