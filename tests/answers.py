"""Submissions for tests, as small edits of a bundled solution."""

import json
import re
from pathlib import Path

import reference_solutions

LINEAR, TREES = "linear-regression", "xgboost-trees"


def solution(exercise):
    return (Path(reference_solutions.__file__).parent / exercise.replace("-", "_") / "solution.py").read_text("utf-8")


def edited(text, edits=(), before="", after=""):
    for old, new in edits.items() if isinstance(edits, dict) else edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return f"# %%\n{before}\n# %%\n{text}\n# %%\n{after}\n"


def cells_of(text):
    return [cell.strip("\n") for cell in re.split(r"^# %%.*\n", text, flags=re.M) if cell.strip()]


def notebook(text, **metadata):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [{**blank, "source": cell} for cell in cells_of(text)]
    return {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}


def save(folder, content, name="s01.ipynb"):
    """A notebook's dict, or text in which `# %%` starts a cell."""
    if isinstance(content, str) and name.endswith(".ipynb"):
        content = notebook(content)
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return folder / name


def lost(result):
    """The status of each task that is neither right nor for a person."""
    return {t.id: t.status for t in result.tasks if t.status not in ("passed", "follow_through", "manual")}


def task(result, id):
    return next(each for each in result.tasks if each.id == id)


def line_of(finding):
    return finding.excerpt.text.split("\n")[finding.line - finding.excerpt.first_line].strip()
