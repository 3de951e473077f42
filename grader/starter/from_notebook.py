"""The starter of a solution notebook: its own cells in their order, less what only the teacher may see."""

import re
from collections.abc import Callable, Iterator

from grader.dialects.markers import YOUR_ANSWER, YOUR_CODE
from grader.dialects.model import NotebookCell
from grader.exercise.derived.model import NotebookExercise
from grader.exercise.task import Task

Piece = tuple[str, str]  # `markdown`, `code` or `answer`, and its text; an answer's text is its task's id


def notebook_pieces(
    exercise: NotebookExercise, note: str, solved: bool, after: Callable[[Task], Iterator[Piece]]
) -> Iterator[Piece]:
    """`after` gives what follows a task's question. A worked solution has the mark scheme as each written answer."""
    ids = {task.id for task in exercise.tasks}
    cells = exercise.notebook.cells
    for at, cell in enumerate(cells):
        answered = [each for each in exercise.placed if any(cell is own for own in each.asked.question.answers)]
        written = [each.task for each in answered if each.task.writing]
        if not (written and cell.starter in (YOUR_ANSWER, None)):
            yield from _piece(cell, note, solved)
        if at + 1 < len(cells) and cells[at + 1].number == cell.number:
            continue
        for each in (each for each in exercise.placed if each.asked.question.last_cell == cell.number):
            if solved and each.task.manual and (scheme := each.asked.question.scheme):
                yield "markdown", f"**{each.task.id}:**\n\n{scheme}"
            elif each.task.writing:
                yield "answer", each.task.id
            yield from after(each.task) if each.task.id in ids else ()


def _piece(cell: NotebookCell, note: str, solved: bool) -> Iterator[Piece]:
    text = cell.text if solved and cell.kind == "code" and cell.starter is not None else cell.starter
    text = cell.text if solved and cell.kind == "code" and cell.role == "answer" else text
    if not text:
        return
    if cell.kind == "code":
        # Outside a function, a stub that raises would stop "Run All" at the first open question.
        yield "code", re.sub(r"\nraise NotImplementedError$", "", text, flags=re.M).replace(YOUR_CODE, note)
        return
    for name, images in cell.attachments.items():
        for kind, content in images.items():
            text = text.replace(f"attachment:{name}", f"data:{kind};base64,{''.join(''.join(content).split())}")
    yield "markdown", text.replace(YOUR_ANSWER, "").strip()
