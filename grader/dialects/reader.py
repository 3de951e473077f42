"""Reads a solution notebook, and tells its dialect."""

import json
import re
from pathlib import Path

from grader.core.errors import ExerciseError
from grader.core.settings import Limits
from grader.dialects import nbgrader, otter, sections
from grader.dialects.markers import MarkerError, split
from grader.dialects.model import NotebookCell, SolutionNotebook
from grader.messages.words import Words
from grader.submission.reader import Unreadable, read_submission


def read_solution_notebook(path: Path) -> SolutionNotebook:
    cells = list(otter.unfenced(_cells_of(path)))
    notebook = SolutionNotebook(path, "", cells, [])
    for cell in (cell for cell in cells if not otter.is_boundary(cell)):
        _apply_markers(notebook, cell)
    try:
        if any(map(otter.is_boundary, cells)):
            notebook.dialect, notebook.questions = "otter", otter.questions_of(cells)
            notebook.files = otter.files_of(cells)
        elif nbgrader.is_used_in(cells):
            notebook.dialect, notebook.questions = "nbgrader", nbgrader.questions_of(cells)
        else:
            nbgrader.withhold_answer_cells(cells)
            marked = any(cell.withheld for cell in cells if cell.kind == "code")
            notebook.dialect = "solution markers" if marked else "no markers"
            notebook.questions = sections.questions_of(cells, marked)
    except otter.OtterError as error:
        raise ExerciseError(f"{notebook.place(error.cell)}: {error.complaint}.") from error
    return notebook


def _cells_of(path: Path) -> list[NotebookCell]:
    import nbformat

    try:
        read_submission(path, Limits())
    except Unreadable as reason:
        if reason.code != "file-without-code":  # all its questions may be for a person to mark
            said = Words("en")(f"finding.{reason.code}", **reason.params, file=path.name)
            raise ExerciseError(f"{path}: {said}") from reason
    cells = []
    for number, cell in enumerate(nbformat.convert(nbformat.from_dict(json.loads(path.read_bytes())), 4).cells, 1):
        text = re.sub(r"\r\n?", "\n", "".join(cell.get("source") or ""))
        more = {key: dict(cell.get(key) or {}) for key in ("metadata", "attachments")}
        cells.append(NotebookCell(number, cell["cell_type"], text, text, "given", set(), "", *more.values()))
    return cells


def _apply_markers(notebook: SolutionNotebook, cell: NotebookCell) -> None:
    try:
        marked = split(cell.text, cell.kind == "code")
        cell.statements  # noqa: B018  # a cell that is not Python is refused here, with its place
    except MarkerError as error:
        raise ExerciseError(f"{notebook.place(cell.number, error.line)}: {error.complaint}.") from error
    except SyntaxError as error:
        raise ExerciseError(f"{notebook.place(cell.number, error.lineno)}: SyntaxError: {error.msg}") from error
    cell.starter, cell.withheld, cell.scheme = marked.text or None, marked.solution, "\n".join(marked.scheme).strip()
