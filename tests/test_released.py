"""What users made with the first release, d410598, still works.

`released/` holds an author's folder, and three kit files that it wrote. They end in .gz so that pytest does not
collect them. The two of bundled exercises are cut down to the values of the conventions and of single mistakes.
"""

import importlib
import shutil
import zipfile
from pathlib import Path

import pytest

import grader
from grader import released
from grader.runner.kernels import isolation
from grader.verify.proofs import verify
from tests.answers import LINEAR, TREES, edited, lost, save, solution, task

FOLDER = Path(__file__).with_name("released")
SPREAD = (FOLDER / "spread" / "solution.py").read_text("utf-8")


def kit_in(folder, name):
    shutil.copy(FOLDER / f"{name}.thetacheck.gz", folder / f"{name}.thetacheck")


@pytest.mark.parametrize(
    ("exercise", "id", "edit"),
    [
        (LINEAR, "minibatch_run", {"50, 20, 200, 1000": "50, 10, 200, 1000"}),
        (TREES, "predict", {"return 0.5 + eta * total": "return eta * total"}),
    ],
)
def test_a_kit_of_a_bundled_exercise_checks_the_work(tmp_path, exercise, id, edit):
    """If this fails after a change to an exercise's public code, that code misreads the keys that students hold."""
    kit_in(tmp_path, exercise.replace("-", "_"))
    result = grader.check_file(save(tmp_path, edited(solution(exercise), edit)), tmp_path)
    finding = task(result, id).findings[0]
    assert (lost(result), finding.cause, bool(finding.line)) == ({id: "failed"}, True, True)


def test_a_kit_with_an_authors_code_takes_it_from_its_wheel_only_if_the_user_names_the_kit(tmp_path):
    kit_in(tmp_path, "spread")
    with zipfile.ZipFile(tmp_path / "thetacheck-0.1.0+kit0-py3-none-any.whl", "w") as wheel:
        wheel.write(FOLDER / "spread" / "reading.py", "thetacheck_exercises/own_spread/reading.py")
    work = save(tmp_path, SPREAD)
    named, found = grader.check_file(work, tmp_path), grader.check_file(work)
    assert (named.lang, named.score, lost(named)) == ("es", 8, {})
    if isolation().available:
        assert (found.score, lost(found)) == (3, {"variance": "ungraded"})
        assert task(found, "variance").findings[0].code == "kit-needs-its-code"


def test_an_authors_folder_grades_and_verifies(tmp_path):
    folder = shutil.copytree(FOLDER / "spread", tmp_path / "spread")
    result = grader.check_file(save(tmp_path, edited(SPREAD, {"len(values)": "(len(values) - 1)"})), folder)
    assert (result.score, task(result, "variance").findings[0].code) == (7, "divides-by-n-minus-1")
    assert [proof.fault for proof in verify(grader.load_exercise(folder), mutants=False) if proof.fault] == []


@pytest.mark.parametrize("old", sorted({*released.MOVED, *released.RENAMED}))
def test_each_old_import_path_leads_to_its_module(old):
    module = importlib.import_module(f"grader.{old}")
    assert module.__name__ != f"grader.{old}" and module is importlib.import_module(module.__name__)
    assert all(hasattr(module, name) for name in released.RENAMED.get(old, ()))


@pytest.mark.parametrize(
    "line",
    [
        "from grader.api import check_file, check_with, exercise_for, exit_code, list_exercises, start",
        "from grader.exercise import Exercise, bundled_exercises, load_exercise",
        "from grader.grading import Grader",
        "from grader.submission import Submission, Unreadable, read_submission",
        "from grader.execution import Launcher, isolation",
        "from grader.feedback.page import report_page",
        "from grader.kernel.values import encode",
        "from grader.kit import kits_near",
        "from grader.kit.release import release",
        "from grader.classroom.batch import grade_class",
        "from grader.verify import verify",
        "from grader.starter import write_starter",
        "import grader.settings; grader.settings.Settings",
    ],
)
def test_a_released_import_still_works(line):
    exec(line, {})
