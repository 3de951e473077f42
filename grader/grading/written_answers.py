"""Finds an answer for a person to mark in a notebook that does not head it with its task's id."""

import re
from difflib import SequenceMatcher

from grader.edits.source import bare
from grader.exercise.task import Task
from grader.submission.reader import ANSWER_HEADING, Submission

ALIKE = 0.8
CHARS_COMPARED = 400
PLACEHOLDER = re.compile(
    r"YOUR ANSWER HERE|_Type your answer here, replacing this text\._|<!--.*?-->|# YOUR CODE HERE"
    r"|raise NotImplementedError(\(\))?|^grader\.(check|export).*|^\.\.\.$",
    re.M,
)
ENDS = re.compile(r"<!-- END QUESTION -->")


def answer_in_place(submission: Submission, task: Task, ids: list[str]) -> str:
    """The cell that nbgrader tagged; or those after the question; or, with no question there, all text but answers."""
    cells = submission.cells
    if not task.between:
        return ""
    found = [cell for cell in cells if cell.grade_id == task.id and not _alike(cell.text, task.between[0])]
    starts = [at for at, cell in enumerate(cells) if _alike(cell.text, task.between[0])]
    if not found and starts:
        start = max(starts, key=lambda at: _likeness(cells[at].text, task.between[0] if task.between else ""))
        for cell in cells[start + 1 :]:
            if _alike(cell.text, task.between[1]) or ENDS.search(cell.text):
                break
            found.append(cell)
    elif not found:
        headed = [(cell, ANSWER_HEADING.match(cell.text)) for cell in cells if not cell.is_code]
        found = [cell for cell, heading in headed if heading and heading[1] not in ids]
        found = found or [cell for cell, heading in headed if not heading]
    texts = [(cell, PLACEHOLDER.sub("", ANSWER_HEADING.sub("", cell.text)).strip()) for cell in found]
    texts = [(cell, text) for cell, text in texts if not {*map(bare, text.split("\n"))} <= {*task.given_lines}]
    return "\n\n".join(f"```python\n{text}\n```" if cell.is_code else text for cell, text in texts if text)


def _likeness(text: str, given: str) -> float:
    own = PLACEHOLDER.sub("", text).strip()
    return SequenceMatcher(None, own[:CHARS_COMPARED], given.strip()[:CHARS_COMPARED], autojunk=False).ratio()


def _alike(text: str, given: str) -> bool:
    return bool(given) and _likeness(text, given) >= ALIKE
