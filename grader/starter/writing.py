"""Starters and worked solutions, as notebook and as module, made from the solution so that they cannot drift."""

import ast
import json
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path

from grader.core.errors import GraderError
from grader.core.kits import kits_in
from grader.core.settings import require_language
from grader.dialects.markers import YOUR_CODE, split
from grader.exercise.bundled import bundled_exercises
from grader.exercise.derived.model import NotebookExercise
from grader.exercise.model import Exercise
from grader.exercise.reference import Cell
from grader.exercise.task import Task
from grader.kinds import kind_of
from grader.messages.words import Words
from grader.observer.syntax import bound_names, read_names
from grader.starter.from_notebook import Piece, notebook_pieces


def _given(cells: list[Cell]) -> Iterator[str]:
    """The cells that students get as they are, less what only serves the type annotations of the answers."""
    given = [cell for cell in cells if not cell.task]
    used = {name for cell in given for statement in cell.statements() for name in read_names(statement)}
    for cell in given:
        lines = cell.text.split("\n")
        for statement in reversed(cell.statements()):
            typing = isinstance(statement, ast.ImportFrom) and statement.module in ("typing", "collections.abc")
            if typing and not bound_names(statement) & used:
                del lines[statement.lineno - cell.first_line : (statement.end_lineno or 0) - cell.first_line + 1]
        yield split("\n".join(lines)).text.strip()


def pieces(exercise: Exercise, lang: str, solved: list[Cell] | None = None) -> Iterator[Piece]:
    """The statement, with a stub after each section; or with the cells of `solved`."""
    if not exercise.reference:
        raise GraderError("A kit comes with its starter, and cannot make another.")
    statement, words = exercise.statements.get(lang, exercise.statements["en"]), Words(lang, exercise.outline)
    if isinstance(exercise, NotebookExercise):
        yield from notebook_pieces(exercise, f"# {words('starter.your_code')}", bool(solved), lambda task: iter(()))
        return
    cells = solved or exercise.reference.cells
    yield "markdown", f"# {statement.title}\n\n{statement.introduction}"
    given = [cell.text for cell in cells if not cell.task] if solved else _given(cells)
    yield from (("code", text) for text in given)
    for task in exercise.tasks:
        title, text = statement.sections[task.id]
        yield "markdown", f"## {title}\n\n{text}"
        if solved:
            yield from (("code", cell.text) for cell in cells if cell.task == task.id)
        elif task.skeleton:
            yield "code", task.skeleton.replace(YOUR_CODE, f"# {words('starter.your_code')}")
        elif stub := kind_of(task).stub(task, f"# {words('starter.your_code')}"):
            yield "code", stub
        if task.writing and not solved:
            yield "answer", task.id


def with_checks(exercise: Exercise, lang: str, skip: Container[str] = (), named: str | None = None) -> Iterator[Piece]:
    """The starter's pieces, with a cell that checks each task. Outside a kit, the exercise must be `named`."""
    language = [f'lang="{lang}"'] if named and lang != "en" else []
    first = ", ".join([f"exercise={json.dumps(named, ensure_ascii=False)}", *language] if named else [])
    # From the import on, the check can tell a cell that is run again from a new one.
    opening = "code", f"import grader\n\ngrader.check({first})  # {Words(lang)('kit.check_all')}"

    def check_of(task: Task) -> Iterator[Piece]:
        if not task.manual and task.id not in skip:
            yield "code", "grader.check({})".format(", ".join([f'"{task.id}"', *language]))

    if isinstance(exercise, NotebookExercise):
        own = list(notebook_pieces(exercise, f"# {Words(lang)('starter.your_code')}", False, check_of))
        titled = own[0][0] == "markdown"
        yield from [*own[:titled], opening, *own[titled:]]
        return
    title, *given = pieces(replace(exercise, tasks=[]), lang)
    yield from (title, opening)
    yield from given
    for task in exercise.tasks:
        yield from list(pieces(replace(exercise, tasks=[task]), lang))[1 + len(given) :]
        yield from check_of(task)


def as_notebook(exercise: Exercise, content: Iterator[Piece], lang: str = "en") -> str:
    cells = []
    for number, (kind, text) in enumerate(content, 1):
        source = f"**{text}:**\n\n" if kind == "answer" else text
        cell = {"id": f"cell-{number}", "cell_type": "markdown", "metadata": {}, "source": source.splitlines(True)}
        cells.append({**cell, "cell_type": "code", "outputs": [], "execution_count": None} if kind == "code" else cell)
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "thetacheck": {"exercise": exercise.name, "lang": lang},
    }
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def as_module(content: Iterator[Piece], lang: str = "en") -> str:
    blocks = []
    for kind, text in content:
        if kind == "markdown":
            blocks.append("# %% [markdown]\n" + "\n".join(f"# {line}".rstrip() for line in text.split("\n")))
        else:
            blocks.append("# %%\n" + (f'{text} = """\n"""' if kind == "answer" else text))
    # Python would take a title such as "Encoding: one-hot" in the second line for the file's own encoding.
    return "\n\n".join(blocks).replace("\n", "\n#\n" if lang == "en" else f"\n# thetacheck: lang={lang}\n", 1) + "\n"


def starter_name(exercise: Exercise, module: bool, solved: bool = False) -> str:
    return re.sub(r"\W", "_", exercise.name) + ("_solution" if solved else "") + (".py" if module else ".ipynb")


def write_starter(
    exercise: Exercise,
    out: Path,
    lang: str = "en",
    module: bool = False,
    solved: bool = False,
    source: str | Path | None = None,
) -> Path:
    """Write the starter and its data into `out`, and return the starter's path. Nobody's work is overwritten.

    A notebook gets cells that check it, if `source` says what the exercise was loaded from.
    """
    require_language(lang, exercise.outline.words)
    if solved and kits_in(out):
        raise GraderError(f"{out} holds a kit, which students will see. Choose another folder with --out.")
    content = pieces(exercise, lang, exercise.reference.cells if solved and exercise.reference else None)
    if source and not solved and not module:
        named = str(source) if str(source) in bundled_exercises() else Path(source).resolve().as_posix()
        content = with_checks(exercise, lang, named=named)
    path = out / starter_name(exercise, module, solved)
    text = as_module(content, lang) if module else as_notebook(exercise, content, lang)
    beside = exercise.files if solved else exercise.public_files
    files = {path: text.encode(), **{out / name: data for name, data in beside.items()}}
    for target, data in files.items():
        if target.exists() and target.read_bytes() != data:
            raise GraderError(f"{target} exists already, and was left as it is. Choose another folder with --out.")
    for target, data in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    return path
