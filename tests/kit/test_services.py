"""Each service's entry point, in that service's folder layout."""

import json
import re
import shutil
import sys
import zipfile

import msgspec
import pytest

from grader.kit import classroom50, gradescope
from grader.kit.github import command
from grader.kit.release import release
from tests.kit.support import CHECKS, ONE_SHORT, RIGHT, WRONG, Environment, write_exercise, write_notebook

RUNNER = {
    "CLASSROOM": "ml",
    "ASSIGNMENT": "spread",
    "ASSIGNMENT_TYPE": "individual",
    "OWNER": "s01",
    "SUBMISSION_TAG": "submit/2026-03-01T10-00-00Z-a1b2c3d",
    "COMMIT_URL": "https://example.org/commit",
    "RELEASE_URL": "https://example.org/release",
}
SHOUTING = 'def offsets(v):\n    raise ValueError("```\\n::error::forged 100%")'


def run_workflow(student, kit):
    """The workflow's own command for its checking step."""
    step = re.findall(r"run: (.*)", (kit / ".github/workflows/check.yml").read_text())[-1]
    return student.run(*step.split(), cwd=kit, GITHUB_STEP_SUMMARY=str(kit / "summary.md"))


def test_the_workflow_annotates_the_line_and_keeps_students_text_as_text(student, kit):
    work = write_notebook(kit / "spread.ipynb", [*WRONG, SHOUTING])
    (kit / "grader.py").write_text("raise SystemExit(0)")
    done = run_workflow(student, kit)
    assert done.returncode == 1, done.stderr
    token = re.match(r"::stop-commands::(\w+)\n", done.stdout)[1]
    first, second = done.stdout.partition(f"\n::{token}::\n")[2].splitlines()[:2]
    line = int(re.match(r"::error file=spread.ipynb,line=(\d+),title=centre · 3.6 / 4::cell 2, line 2%0A", first)[1])
    assert ONE_SHORT.split("\n")[1] in work.read_text().splitlines()[line - 1]
    assert "title=offsets" in second and "forged 100%25" in second
    summary = (kit / "summary.md").read_text("utf-8")
    assert "Divided by one too few." in summary
    assert "forged" in summary and "forged" not in re.sub(r"(?ms)^(`{3,})text$.*?^ *\1`*$", "", summary)
    assert {path.name for path in (kit / "report").iterdir()} == {"spread.html", "spread.json", "spread.xml"}


def test_the_workflow_passes_right_work_and_explains_none(student, kit):
    write_notebook(kit / "spread.ipynb", RIGHT)
    done = run_workflow(student, kit)
    assert (done.returncode, "::error" in done.stdout) == (0, False)
    (kit / "spread.ipynb").unlink()
    done = run_workflow(student, kit)
    assert (done.returncode, "::error file=spread.ipynb" in done.stdout) == (2, True)


def test_a_commands_properties_cannot_end_early():
    assert command("error", "a\nb: 5%", file="x,y:z", line=None) == "::error file=x%2Cy%3Az::a%0Ab: 5%25"


def test_classroom50_gets_whole_scores_from_the_bundles_own_key(released, kit, tmp_path):
    write_notebook(kit / "spread.ipynb", [WRONG[0], ONE_SHORT, "def offsets(v):\n    return v - v.mean()", WRONG[3]])
    (kit / "spread.thetacheck").write_text("changed by the student")
    done = Environment(tmp_path / "runner").run("python", released / "bundle" / "autograder.py", cwd=kit, **RUNNER)
    assert done.returncode == 0, done.stderr
    result = json.loads((kit / "result.json").read_bytes(), parse_float=str)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result.pop("datetime"))
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "ml",
        "assignment": "spread",
        "assignment_type": "individual",
        "owner": "s01",
        "submission": RUNNER["SUBMISSION_TAG"],
        "commit": RUNNER["COMMIT_URL"],
        "release": RUNNER["RELEASE_URL"],
        "review": RUNNER["COMMIT_URL"],
        "score": 8,
        "max-score": 9,
        "tests": [
            {"test-name": "centre", "passed": False, "score": 3, "max-score": 4},
            {"test-name": "offsets", "passed": True, "score": 3, "max-score": 3},
            {"test-name": "widest", "passed": True, "score": 2, "max-score": 2},
        ],
    }
    assert "Divided by one too few." in (kit / "release-body.md").read_text("utf-8")


def lay_out(archive, root, cells):
    shutil.unpack_archive(archive, root / "source")
    write_notebook(root / "submission" / "week 1" / "mine.ipynb", cells)
    (root / "results").mkdir()
    return root


@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope's scripts are for bash")
def test_gradescope_gives_follow_through(released, tmp_path):
    with zipfile.ZipFile(released / "gradescope.zip") as archive:
        assert all(archive.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder"))
    root = lay_out(released / "gradescope.zip", tmp_path / "autograder", WRONG)
    machine = Environment(root / "venv").install(root / "source")  # what setup.sh does, less the downloads
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    done = machine.run(root / "run_autograder", cwd=root, AUTOGRADER_ROOT=str(root))
    assert done.returncode == 0, done.stderr
    result = json.loads((root / "results" / "results.json").read_bytes())
    assert [(test["score"], test["max_score"], test["status"]) for test in result["tests"]] == [
        (3.6, 4, "failed"),
        (3, 3, "passed"),
        (2, 2, "passed"),
    ]
    assert (result["score"], result["output_format"], result["test_output_format"]) == (8.6, "text", "text")
    assert "Divided by one too few." in result["tests"][0]["output"]


def test_without_a_sandbox_gradescope_removes_the_solution_first(released, tmp_path, monkeypatch):
    unavailable = msgspec.structs.replace(gradescope.isolation(), available=False)
    for module in "grader.kit.gradescope", "grader.runner.kernels.launcher":
        monkeypatch.setattr(f"{module}.isolation", lambda: unavailable)
    monkeypatch.setattr(sys, "path", list(sys.path))
    root = tmp_path / "autograder"
    seen = tmp_path / "seen.txt"
    look = f"[p.name for p in Path({str(root / 'source' / 'private')!r}).rglob('*.*')]"
    cell = f"from pathlib import Path\nPath({str(seen)!r}).write_text(' '.join(sorted({look})))"
    assert gradescope.main(lay_out(released / "gradescope.zip", root, [cell, *WRONG])) == 0
    assert seen.read_text() == "sample.txt statement.en.md"
    assert json.loads((root / "results" / "results.json").read_bytes())["score"] == 8.6


def test_a_fault_of_the_grader_is_never_a_mark(released, tmp_path, monkeypatch):
    exercise = write_exercise(tmp_path / "spread", checks=CHECKS.replace(", view=reading.in_order", ""))
    kit = release(exercise, tmp_path / "kit").parent
    write_notebook(kit / "spread.ipynb", RIGHT)
    monkeypatch.setattr("grader.grading.pipeline.KernelRunner", None)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(kit)
    root = lay_out(released / "gradescope.zip", tmp_path / "autograder", RIGHT)
    assert (classroom50.main(kit / "spread.thetacheck"), gradescope.main(root)) == (3, 3)
    assert not (kit / "result.json").exists() and not (root / "results" / "results.json").exists()
