"""The first lines by which a student finds the cells that a result names."""

from grader.core.model import Result
from grader.submission.reader import Submission

CHARS = 40


def cell_starts(result: Result, submission: Submission) -> dict[int, str]:
    """Comments are passed over, since many cells of a starter begin with the same one."""
    findings = [*result.findings, *(finding for task in result.tasks for finding in task.findings)]
    starts = {}
    for cell in sorted({finding.cell for finding in findings if finding.cell}):
        lines = map(str.strip, submission.texts.get(f"<cell {cell}>", "").split("\n"))
        if line := next((line for line in lines if line and not line.startswith("#")), None):
            starts[cell] = line if len(line) <= CHARS else line[: CHARS - 1] + "…"
    return starts
