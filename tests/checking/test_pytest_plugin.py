from xml.etree import ElementTree

from tests.kit.fixtures import kit, released, student
from tests.kit.support import RIGHT, WRONG, write_notebook

__all__ = ["kit", "released", "student"]


def test_each_task_is_a_test_whose_message_is_the_finding(student, kit):
    write_notebook(kit / "spread.ipynb", [*WRONG, "1 / 0"])
    done = student.run("python", "-m", "pytest", "--junitxml", "r.xml", cwd=kit)
    cases = {case.get("name"): case[0] for case in ElementTree.parse(kit / "r.xml").iter("testcase")}
    assert {name: case.tag for name, case in cases.items()} == {
        **dict.fromkeys(["centre", "offsets", "widest"], "failure"),
        "why": "skipped",
    }
    assert "Divided by one too few." in cases["centre"].get("message").split("\n")[0]
    assert done.returncode == 1 and "ZeroDivisionError" in done.stdout and "3.6 / 10" in done.stdout


def test_tasks_and_notebooks_can_be_chosen(student, kit):
    write_notebook(kit / "spread.ipynb", WRONG)
    write_notebook(kit / "other.ipynb", RIGHT)
    assert "1 failed, 3 deselected" in student.run("python", "-m", "pytest", "-k", "centre", cwd=kit).stdout
    assert "1 failed in" in student.run("python", "-m", "pytest", "spread.ipynb::centre", cwd=kit).stdout
    assert "3 passed, 1 skipped in" in student.run("python", "-m", "pytest", "other.ipynb", cwd=kit).stdout


def test_a_damaged_kit_is_told_without_a_traceback(student, kit):
    (kit / "spread.thetacheck").write_text("?")
    done = student.run("python", "-m", "pytest", cwd=kit)
    assert done.returncode == 2 and "Get a new copy" in done.stdout and "raise " not in done.stdout


def test_elsewhere_it_collects_nothing_and_imports_nothing(student, tmp_path):
    write_notebook(tmp_path / "spread.ipynb", RIGHT)
    (tmp_path / "test_own.py").write_text(
        "import sys\n\ndef test_own():\n"
        "    ours = {name for name in sys.modules if name.startswith('grader')}\n"
        "    assert ours == {'grader', 'grader.released', 'grader.core', 'grader.core.kits', 'grader.pytest_plugin'}\n"
    )
    done = student.run("python", "-m", "pytest", cwd=tmp_path)
    assert "1 passed in" in done.stdout, done.stdout
