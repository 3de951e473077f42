import gzip
import json

import pytest
from typer.testing import CliRunner

from grader.checking.api import check_file
from grader.checking.work import find_work
from grader.cli import build_app
from grader.core.errors import ExerciseError, GraderError
from grader.core.model import POINTS_LOST
from grader.core.settings import Settings
from grader.exercise.loading import load_exercise
from grader.kit.release import release
from grader.kit.wheel import requirements
from grader.starter.writing import write_starter
from tests.kit.support import CHECKS, READING, RIGHT, START, WRONG, write_exercise, write_notebook

# A kit of these checks needs no code of its own, so this installation can read it.
WITHOUT_HOOKS = CHECKS.replace(", view=reading.in_order", "")
IN_ORDER = [cell.replace("[::-1]", "") for cell in WRONG]


@pytest.fixture
def plain(tmp_path):
    return write_exercise(tmp_path / "spread", checks=WITHOUT_HOOKS)


def record_of(kit):
    return json.loads(gzip.decompress((kit / "spread.thetacheck").read_bytes()))


def rewrite(kit, record):
    (kit / "spread.thetacheck").write_bytes(gzip.compress(json.dumps(record).encode()))


@pytest.mark.parametrize(
    ("texts", "place"),
    [
        ({"checks": CHECKS.replace("reading.in_order", "samples")}, "checks.py:6:"),
        ({"checks": CHECKS.replace("reading.in_order", "lambda output, values: output")}, "checks.py:14:"),
        ({"checks": CHECKS.replace("reading.in_order", "sorted")}, "checks.py:14:"),
        ({"checks": CHECKS.replace("import reading", "import notes as reading"), "notes": READING}, "notes.py:4:"),
        ({"reading": "in_order = lambda output, values: output"}, "reading.py:1:"),
        ({"reading": READING + "\nfrom . import notes"}, "reading.py:7:"),
    ],
)
def test_a_hook_that_cannot_be_shipped_is_refused_at_its_line(tmp_path, texts, place):
    with pytest.raises(ExerciseError, match=place):
        release(write_exercise(tmp_path / "spread", **texts), tmp_path / "kit")
    assert not (tmp_path / "kit").exists()


def test_a_kit_scores_as_the_course_does_and_keeps_its_secrets(plain, tmp_path):
    course = tmp_path / "course.toml"
    course.write_text(
        'secret = "hush hush"\nskip = ["widest"]\n[points]\ncentre = 10\n[credit]\none-short = 0.25\n'
        "[late]\ndue = 2026-03-01\nper_day = 0.1\n[late.extensions]\ns07 = 2026-03-08\n"
    )
    command = ["release", plain, "--out", tmp_path / "kit", "--course", course, "--lang", "es"]
    assert CliRunner().invoke(build_app(), list(map(str, command))).exit_code == 0
    stored, starter = json.dumps(record_of(tmp_path / "kit")), tmp_path / "kit" / "spread.ipynb"
    assert "hush" not in stored and "s07" not in stored
    assert "widest" not in starter.read_text("utf-8")
    assert "Comprueba" in (tmp_path / "kit" / "README.md").read_text("utf-8")
    command = ["check", write_notebook(starter, IN_ORDER), "--json", tmp_path / "r.json"]
    assert CliRunner().invoke(build_app(), list(map(str, command))).exit_code == 1
    result = json.loads((tmp_path / "r.json").read_bytes())
    assert [(task["id"], task["score"]) for task in result["tasks"]] == [("centre", 2.5), ("offsets", 0), ("why", None)]
    assert (result["lang"], result["max_score"]) == ("es", 14)


def test_nobody_is_told_to_fix_what_the_course_accepts(plain, tmp_path):
    (tmp_path / "course.toml").write_text("[credit]\none-short = 1\n")
    starter = release(plain, tmp_path / "kit", course=tmp_path / "course.toml")
    centre, offsets, *_ = check_file(write_notebook(starter, IN_ORDER)).tasks
    assert (centre.status, offsets.provisional, offsets.root) == ("passed", True, None)
    assert offsets.findings[0].message.startswith("Your course accepts `centre`")


def test_answers_copied_from_the_key_earn_nothing_with_the_teacher(plain, tmp_path):
    starter = release(plain, tmp_path / "kit")
    key = load_exercise(tmp_path / "kit").key()
    task = key.tasks["centre"]
    answers = {len(probe.args[0]): key.expected(task, (), case) for case, probe in enumerate(key.probes["centre"])}
    write_notebook(starter, [START, f"def centre(v):\n    return {answers}[len(v)]"])
    assert check_file(starter).tasks[0].status == "passed"
    assert check_file(starter, plain, Settings(secret="the course's")).tasks[0].status in POINTS_LOST


def test_a_kit_holds_fresh_probes_for_mends_to_be_tried_on(plain, tmp_path):
    kit = load_exercise(next(release(plain, tmp_path / "kit").parent.glob("*.thetacheck")))
    own, held = load_exercise(plain).key(), kit.key()
    task = next(each for each in kit.tasks if each.called)
    fresh = held.fresh(task)
    assert repr(fresh.probes[task.id]) != repr(held.probes[task.id])
    assert repr(fresh.expected(task, ())) == repr(own.fresh(own.tasks[task.id]).expected(own.tasks[task.id], ()))


def test_a_kit_refuses_a_course_secret(plain, tmp_path):
    with pytest.raises(GraderError, match="Grade with its exercise"):
        load_exercise(release(plain, tmp_path / "kit").parent).key("the course's")


def test_nothing_is_written_over_unasked(plain, tmp_path):
    starter = release(plain, tmp_path / "kit", module=True)
    release(plain, tmp_path / "kit", module=True)
    starter.write_text("mine")
    old = tmp_path / "kit" / "thetacheck-0.0.1+kit0-py3-none-any.whl"
    old.touch()
    with pytest.raises(GraderError, match="spread.py exists already"):
        release(plain, tmp_path / "kit", module=True)
    assert (starter.read_text(), old.exists()) == ("mine", True)
    release(plain, tmp_path / "kit", module=True, replace=True)
    assert ("def centre" in starter.read_text("utf-8"), old.exists()) == (True, False)


def test_private_files_may_not_lie_in_a_public_folder(plain, tmp_path):
    kit = tmp_path / "kit"
    kit.mkdir()
    (kit / "course.toml").write_text('secret = "hush"')
    (kit / "mine.toml").write_text('secret = "hush"')
    solved = write_starter(load_exercise(plain), tmp_path / "solved", solved=True)
    for out, more, private in [
        (tmp_path, {}, "solution.py"),
        (kit, {"gradescope": kit / "g.zip"}, "g.zip"),
        (kit, {"course": kit / "mine.toml"}, "mine.toml"),
        (kit, {}, "course.toml"),
        (solved.parent, {}, solved.name),
    ]:
        with pytest.raises(GraderError, match=f"Students will see .*{private} must not"):
            release(plain, out, **more)


def test_the_worked_solution_is_not_written_into_a_kit(plain, kit):
    with pytest.raises(GraderError, match="holds a kit"):
        write_starter(load_exercise(plain), kit, solved=True)


def test_classroom50_is_refused_points_that_it_cannot_hold(plain, tmp_path):
    (tmp_path / "course.toml").write_text("[points]\ncentre = 2.5\n")
    with pytest.raises(GraderError, match="whole points"):
        release(plain, tmp_path / "kit", course=tmp_path / "course.toml", classroom50=tmp_path / "bundle")


@pytest.mark.parametrize(
    "change", [{"format": 0}, {"format": 99}, {"code": {"thetacheck_own_a/reading.py": "another"}}]
)
def test_a_kit_of_another_version_says_what_to_install(plain, tmp_path, change):
    kit = release(plain, tmp_path / "kit").parent
    rewrite(kit, record_of(kit) | change)
    with pytest.raises(GraderError, match="pip install -r requirements.txt"):
        load_exercise(kit)


@pytest.mark.parametrize("hook", ["math:sqrt", "thetacheck_exercises.xgboost_trees.reading:Chart"])
def test_a_kits_file_can_name_only_installed_hooks(plain, tmp_path, hook):
    kit = release(plain, tmp_path / "kit").parent
    record = record_of(kit)
    record["tasks"][0]["view"] = hook
    rewrite(kit, record)
    with pytest.raises(GraderError, match="is not a hook"):
        load_exercise(kit)


@pytest.mark.parametrize("content", [b"", b"text", gzip.compress(b"[]", mtime=0), gzip.compress(b"{}", mtime=0)[:-5]])
def test_a_damaged_kit_gets_one_sentence(tmp_path, content):
    (tmp_path / "spread.thetacheck").write_bytes(content)
    with pytest.raises(GraderError, match="Get a new copy"):
        load_exercise(tmp_path)


def test_further_libraries_that_an_exercise_imports_are_required():
    lines = requirements("a.whl", ["numpy", "math", "sklearn.tree", "scipy.stats"]).decode().split()
    assert lines == ["./a.whl", "scikit-learn>=1.5", "scipy"]


def test_renamed_work_is_found_among_other_files(plain, tmp_path):
    exercise, folder = load_exercise(plain), tmp_path / "handed in"
    write_notebook(folder / "a scratch.ipynb", [START])
    write_notebook(folder / ".ipynb_checkpoints" / "a.ipynb", RIGHT)
    work = write_notebook(folder / "week" / "final (2).ipynb", RIGHT[:3])
    assert find_work(folder, exercise, "spread.ipynb") == work
    assert find_work(folder, exercise, "a scratch.ipynb") == folder / "a scratch.ipynb"
