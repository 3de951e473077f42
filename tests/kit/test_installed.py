"""Kits as students get them: installed from their own wheel, outside the checkout."""

import gzip
import io
import json
import zipfile

import pytest

from grader.exercise.bundled import bundled_exercises
from grader.exercise.loading import load_exercise
from grader.kit.release import release
from tests.kit.support import CENTRE, OFFSETS, RIGHT, START, WIDEST, WRONG, Environment, solve, write_notebook


def texts_in(name, content):
    if name.endswith((".whl", ".zip")):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [text for inner in archive.namelist() for text in [inner, *texts_in(inner, archive.read(inner))]]
    text = (gzip.decompress(content) if name.endswith(".thetacheck") else content).decode(errors="replace")
    return [text.replace('\\"', '"')]


def everything_in(path):
    files = [path] if path.is_file() else [each for each in path.rglob("*") if each.is_file()]
    return "\n".join(text for file in files for text in texts_in(file.name, file.read_bytes()))


def solved_lines(exercise):
    """The solution's longer lines, and those of its variations, less what the statement itself shows."""
    cells = [cell.text for cell in exercise.reference.cells if cell.task]
    edits = [new for task in exercise.tasks for each in task.variations for new in each.edits.values()]
    shown = "".join(path.read_text("utf-8") for path in exercise.public.glob("statement.*"))
    lines = {line.strip() for text in [*cells, *edits] for line in text.split("\n")}
    return {line for line in lines if len(line) > 45 and not line.startswith("def ") and line not in shown}


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundled")
    release("xgboost-trees", folder / "kit", classroom50=folder / "bundle", gradescope=folder / "gradescope.zip")
    return folder


def test_the_starter_fails_and_the_solution_passes(bundled, tmp_path):
    kit, student = bundled / "kit", Environment(tmp_path / "environment").install(bundled / "kit")
    assert str(tmp_path) in student.run("python", "-c", "import grader; print(grader.__file__)").stdout
    starter = (kit / "xgboost_trees.ipynb").read_bytes()
    work = tmp_path / "work"
    work.mkdir()
    (work / "xgboost_trees.thetacheck").write_bytes((kit / "xgboost_trees.thetacheck").read_bytes())
    (work / "xgboost_trees.ipynb").write_bytes(starter)

    assert student.run("grader", "check", "xgboost_trees.ipynb", "--json", "r.json", cwd=work).returncode == 1
    result = json.loads((work / "r.json").read_bytes())
    assert ({task["status"] for task in result["tasks"]}, result["findings"]) == ({"missing"}, [])
    assert "12 failed" in student.run("python", "-m", "pytest", cwd=work).stdout

    solve("xgboost-trees", work / "xgboost_trees.ipynb", tmp_path / "solved")
    checked = student.run("grader", "check", work / "xgboost_trees.ipynb")
    assert (checked.returncode, "100 / 100" in checked.stdout) == (0, True)
    assert "12 passed" in student.run("python", "-m", "pytest", cwd=work).stdout


def test_nothing_public_holds_a_line_of_any_solution(bundled):
    lines = {name: solved_lines(load_exercise(name)) for name in bundled_exercises()}
    private = everything_in(bundled / "gradescope.zip")
    assert sum(line in private for line in lines["xgboost-trees"]) >= 10  # so the search can find them
    for public in map(everything_in, [bundled / "kit", bundled / "bundle"]):
        assert [line for found in lines.values() for line in found if line in public] == []
        assert "reference_solutions/" not in public


def test_of_an_authors_files_only_reading_is_public(released):
    for public in map(everything_in, [released / "kit", released / "bundle"]):
        assert "def in_order" in public
        private = ["running_total", "TEACHERS_OWN_NOTE", "def samples", "(len(values) - 1)", str(released)]
        assert [text for text in private if text in public] == []


def test_an_authors_kit_names_the_cause_and_waits_with_what_rests_on_it(student, kit):
    work = write_notebook(kit / "week 1" / "mine.ipynb", WRONG)
    assert student.run("grader", "check", work, "--json", kit / "r.json").returncode == 1
    result = json.loads((kit / "r.json").read_bytes())
    centre, *resting, _ = result["tasks"]
    assert [(each["code"], each["cell"], each["line"]) for each in centre["findings"]] == [("one-short", 2, 2)]
    assert [(task["root"], task["provisional"]) for task in resting] == [("centre", True)] * 2
    assert result["provisional"]
    assert student.run("grader", "check", write_notebook(work, RIGHT)).returncode == 0


@pytest.mark.parametrize(
    ("cells", "code"),
    [([START, CENTRE, WIDEST, OFFSETS], "cells-out-of-order"), ([START, CENTRE, WIDEST], "cell-deleted")],
)
def test_a_notebook_that_only_worked_in_its_kernel_is_told_so(student, kit, cells, code):
    student.run("grader", "check", write_notebook(kit / "spread.ipynb", cells, ran=True), "--json", kit / "r.json")
    assert code in [finding["code"] for finding in json.loads((kit / "r.json").read_bytes())["findings"]]
