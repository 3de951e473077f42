"""A seeded class: about 40% right, 45% with one known mistake and 15% with two, in the automatic tasks only."""

import ast
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from grader.exercise.model import Exercise
from grader.exercise.reference import Cell
from grader.starter.writing import as_notebook, pieces

EXERCISE = "linear-regression"
TOO_FREE = {"scatter-and-axline", "fitted-on-X_b"}  # right, but the peers' plain asserts would fail them
SPELLINGS = {
    "gradients": ["gradients", "grad", "g", "gradient", "direction"],
    "errors": ["errors", "residuals", "diff", "err"],
    "order": ["order", "shuffled", "perm"],
    "rows": ["rows", "batch", "idx", "chosen"],
    "xi": ["xi", "x_i", "x_row"],
    "path": ["path", "thetas", "steps", "visited"],
    "X_new_b": ["X_new_b", "ends", "X_test"],
}


@dataclass
class Submission:
    student: str
    mistakes: int
    cells: list[Cell]
    notebook: str


def make_class(exercise: Exercise, count: int) -> list[Submission]:
    """Right answers differ in style and names, but keep the solution's conventions, as plain asserts demand."""
    rng = random.Random(0)
    automatic = [task for task in exercise.tasks if not task.manual]
    kept = {"", *(task.id for task in automatic)}
    styles = [each for task in automatic for each in task.variations if each.kind == "style"]
    styles = [each for each in styles if each.code not in TOO_FREE]
    mistakes = [each for task in automatic for each in task.mistakes]
    block = [0, 1, 2, 1, 0, 1, 0, 1, 0, 2, 1, 0, 1, 0, 1, 2, 0, 1, 0, 1]  # so that a small class has the mix too
    submissions = []
    for number in range(count):
        student, wrong, cells = f"s{number + 1:04}", block[number % len(block)], None
        chosen = []
        while not cells:
            chosen = rng.sample(mistakes, wrong)
            cells = exercise.reference.edited(chosen) if len({each.task for each in chosen}) == wrong else None
        for style in styles:
            untouched = all(each.task != style.task for each in chosen)
            if untouched and rng.random() < 0.25:
                chosen.append(style)
        cells = [cell for cell in exercise.reference.edited(chosen) if cell.task in kept]
        cells = [_personal(_respelled(cell, rng), number) for cell in cells]
        cells[0] = replace(cells[0], text=f'{cells[0].text}\n\nstudent = "{student}"')
        submissions.append(Submission(student, wrong, cells, as_notebook(exercise, pieces(exercise, "en", cells))))
    texts = [ast.unparse(node) for each in submissions for cell in each.cells for node in _functions(cell)]
    assert len(set(texts)) == len(texts), "two notebooks share a function's text, which a cache could profit from"
    return submissions


def _functions(cell: Cell) -> list[ast.FunctionDef]:
    return [node for node in ast.parse(cell.text).body if isinstance(node, ast.FunctionDef)]


def _personal(cell: Cell, number: int) -> Cell:
    """Each function's first parameter gets a name that no other notebook has."""
    lines = cell.text.split("\n")
    for function in _functions(cell):
        name, own = function.args.args[0].arg, slice(function.lineno - 1, function.end_lineno)
        lines[own] = [re.sub(rf"\b{name}\b", f"{name}_{number}", line) for line in lines[own]]
    return replace(cell, text="\n".join(lines))


def off_the_template(exercise: Exercise, submission: Submission) -> Submission:
    """The same work, with each task's function under another name and its arguments in reverse order."""
    renamed = {task.names[0]: f"my_{number}" for number, task in enumerate(exercise.tasks) if task.called}
    cells = []
    for cell in submission.cells:
        tree = ast.parse(cell.text)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.name in renamed:
                node.name = renamed[node.name]
                node.args.args.reverse()
            elif isinstance(node, ast.Call) and getattr(node.func, "id", None) in renamed:
                node.func.id = renamed[node.func.id]
                node.args.reverse()
        cells.append(replace(cell, text=ast.unparse(tree)))
    return replace(submission, cells=cells, notebook=as_notebook(exercise, pieces(exercise, "en", cells)))


def _respelled(cell: Cell, rng: random.Random) -> Cell:
    text = cell.text
    for name, spellings in SPELLINGS.items():
        free = [other for other in spellings if other == name or not re.search(rf"\b{other}\b", text)]
        text = re.sub(rf"\b{name}\b", rng.choice(free), text)
    return replace(cell, text=text)


def write_class(submissions: list[Submission], folder: Path) -> Path:
    folder.mkdir(parents=True)
    for each in submissions:
        (folder / f"{each.student}.ipynb").write_text(each.notebook, encoding="utf-8")
    return folder
