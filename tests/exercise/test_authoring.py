"""The authors' guide, followed as it is written, and an author's typical errors."""

import re
import runpy
from pathlib import Path

import polib
import pytest
from typer.testing import CliRunner

from grader.cli import build_app
from grader.core.errors import ExerciseError, GraderError
from grader.core.settings import Settings
from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from grader.starter.writing import write_starter
from grader.verify.proofs import verify

GUIDE = (Path(__file__).parents[2] / "docs" / "authors.md").read_text("utf-8")
FILES = dict(re.findall(r'^```\w+ title="(.+?)"\n(.*?)^```', GUIDE, re.M | re.S))


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", GUIDE, re.M | re.S)[1]


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), "utf-8")


def place(path, text):
    """`file:line:` of the text."""
    content = path.read_text("utf-8")
    return f"{path}:{len(content[: content.index(text) + 1].splitlines())}:"


def faults(folder, mutants=False):
    return [proof.fault for proof in verify(load_exercise(folder), mutants) if proof.fault]


@pytest.fixture
def kmeans(tmp_path):
    folder = tmp_path.resolve() / "kmeans"
    run("new", folder)
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def test_the_scaffold_passes_verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new, verified = (run(*line.split()[1:]) for line in block("sh").splitlines())
    assert (new.exit_code, verified.exit_code) == (0, 0), verified.output
    assert re.search(r"2 mistakes, [1-9]\d* mutants; .* 0 faults", verified.output)


def test_new_takes_neither_a_used_folder_nor_a_bundled_name(kmeans, tmp_path):
    for folder, said in (kmeans, "exists already"), (tmp_path / "fx-forecast", "bundled exercise"):
        with pytest.raises(GraderError, match=said):
            run("new", folder)
    assert (kmeans / "checks.py").read_text("utf-8") == FILES["checks.py"]


def test_a_starter_runs_whatever_its_title_and_keeps_the_imports_that_it_uses(kmeans, tmp_path):
    edit(kmeans / "statement.en.md", "# k-means", "# Encoding: one-hot")
    imports = "from collections.abc import (\n    Sized,\n)\nfrom typing import NamedTuple\n"
    edit(kmeans / "solution.py", "\nshops = ", f"{imports}class Shop(NamedTuple):\n    x: float\nshops = ")
    names = runpy.run_path(str(write_starter(load_exercise(kmeans), tmp_path, module=True)))
    assert ("Shop" in names, "Sized" in names) == (True, False)


def test_the_guides_exercise_verifies_as_the_guide_shows(kmeans):
    verified = run("verify", kmeans)
    shown = re.search(r"^\$ grader verify kmeans\n(.*?)^```", GUIDE, re.M | re.S)[1]
    any_count = re.compile(r"[1-9]\d* mutants")  # it grows with the search's kinds of edit
    assert (verified.exit_code, any_count.sub("", verified.output)) == (0, any_count.sub("", shown))


def test_a_student_of_the_guides_exercise_loses_once_and_is_told_where(kmeans, tmp_path):
    exercise = load_exercise(kmeans)
    work = write_starter(exercise, tmp_path, module=True, solved=True)
    edit(work, "argmin", "argmax")
    edit(work, "np.array(moved)", "np.array(moved).tolist()[::-1]")
    with Grader(exercise) as grader:
        assign, update, final, _ = grader.grade(work).tasks
    assert [(task.status, task.score) for task in (assign, update, final)] == [
        ("failed", 2),
        ("passed", 4),
        ("follow_through", 2),
    ]
    assert assign.findings[0].code == "farthest"
    assert f"{work}:{assign.findings[0].line}:" == place(work, "argmax")


def test_a_translation_is_used_and_its_gaps_are_listed(kmeans, tmp_path):
    (kmeans / "locale").mkdir()
    (kmeans / "locale" / "es.po").write_text(block("po"), "utf-8")
    (kmeans / "statement.es.md").write_text(FILES["statement.en.md"], "utf-8")
    (gaps,) = faults(kmeans)
    assert "finding.median" in gaps and "farthest" not in gaps
    exercise = load_exercise(kmeans)
    work = write_starter(exercise, tmp_path, module=True, solved=True)
    edit(work, "argmin", "argmax")
    with Grader(exercise, Settings(lang="es")) as grader:
        assert grader.grade(work).tasks[0].findings[0].message == polib.pofile(block("po"))[0].msgstr


# The file, an edit of it, and what is said. The error stands where the new text does.
AT_THE_EDIT = {
    "a section twice": ("statement.en.md", "matters {#start}", "matters {#run}", "for the task 'run' too"),
    "syntax in checks": ("checks.py", "RUN = [", "RUN = = [", "SyntaxError"),
    "exception in checks": ("checks.py", 'prose("start", 2)', 'prose("start")', "'points'"),
    "syntax in the solution": ("solution.py", "gaps = ", "gaps = = ", "invalid syntax"),
    "exception in a function": ("solution.py", "np.sum(", "np.summ(", "summ"),
    "exception in a cell": ("solution.py", "shops[:3]", "shop[:3]", "'shop' is not defined"),
    "exception in a given cell": ("solution.py", "\nshops = ", "import absent_module\nshops = ", "absent_module"),
    "code before any cell": ("solution.py", "# %%\nimport numpy", "import numpy", "in no cell"),
    "exception in a probe": ("checks.py", "rng.permutation", "rng.permutate", "permutate"),
    "probes as a list": ("checks.py", "4, scattered,", "4, [(1, 2)],", "a function of `rng`"),
    "no probes": ("checks.py", "4, scattered,", "4, lambda rng: [],", "one or more tuples"),
    "probes of another function": ("checks.py", "4, labelled, UPDATE", "4, scattered, UPDATE", "labels, centres)"),
    "syntax in a view": ("reading.py", "rows = ", "rows = = ", "SyntaxError"),
    "exception in a view": ("reading.py", "rows.tolist()", "rows.to_list()", "to_list"),
    "old text absent": ("checks.py", '{"argmin":', '{"arg_min":', "occurs 0 times"),
    "old text twice": ("checks.py", '{"argmin":', '{"axis":', "occurs 2 times"),
    "edits as a pair": ("checks.py", '{"argmin": "argmax"}', '("argmin", "argmax")', '{"old text": "new text"}'),
    "exception in a convention": ("checks.py", '"continue"', '"next_one"', "next_one"),
}
# These show only against the task, and are reported where it is declared.
AT_THE_TASK = {
    "no section": ("statement.en.md", " {#update}", "", "statement.en.md has no section `## Title {#update}`"),
    "no cell": ("solution.py", "# %% update", "", "solution.py has no cell `# %% update`"),
    "another name": ("solution.py", "def update", "def move", "does not define `update`"),
    "no return": ("solution.py", "return np.array(moved)", "pass", "returns-nothing"),
    "a view's parameters": ("reading.py", "centres, *args", "centres", "in_any_order() takes 1"),
}


@pytest.mark.parametrize("case", [*AT_THE_EDIT, *AT_THE_TASK])
def test_an_authors_error_is_one_line_with_its_place(kmeans, case):
    name, old, new, said = {**AT_THE_EDIT, **AT_THE_TASK}[case]
    edit(kmeans / name, old, new)
    where = place(kmeans / name, new) if case in AT_THE_EDIT else place(kmeans / "checks.py", 'function("update"')
    with pytest.raises(ExerciseError) as raised:
        faults(kmeans)
    message = str(raised.value)
    assert message.startswith(where) and said in message and "\n" not in message


def test_a_damaged_catalogue_is_named(kmeans):
    (kmeans / "locale").mkdir()
    (kmeans / "locale" / "es.po").write_text('msgid "a"\nmsgstr "b"\nstray words\n', "utf-8")
    with pytest.raises(ExerciseError, match=r"es\.po: .*line 3"):
        load_exercise(kmeans)


def test_an_unexplained_survivor_is_a_fault_at_its_line(kmeans):
    edit(kmeans / "checks.py", ", equivalent=SAME", "")
    verified = run("verify", kmeans)
    assert verified.exit_code == 1
    for line in "gaps = ", "distances = ":
        assert f"{place(kmeans / 'solution.py', line)} it survives" in verified.output


def test_a_mistake_without_a_probe_or_without_words_is_a_fault_at_its_line(kmeans):
    checks = kmeans / "checks.py"
    edit(checks, "[0, 1, 3, 4]", "5")
    edit(checks, ', "The centres were moved only once."', "")
    assert faults(kmeans) == [
        f"{place(checks, 'one-round')} no message for one-round",
        f"{place(checks, 'empty-to-origin')} it is not recognised: update is passed",
    ]


def test_a_cell_and_a_section_without_a_task_are_faults(kmeans):
    edit(kmeans / "checks.py", 'variables("run"', '# variables("run"')
    strays = place(kmeans / "solution.py", "# %% run"), place(kmeans / "statement.en.md", "{#run}")
    assert faults(kmeans) == [f"{where} TASKS has no such task." for where in strays]


def test_a_view_that_fails_only_on_wrong_answers_is_found(kmeans):
    edit(kmeans / "reading.py", "numbers(centres)", "centres[:, :]")
    assert f"{place(kmeans / 'reading.py', 'centres[:, :]')} TypeError" in faults(kmeans)[0]


def test_the_guides_plot_and_class(kmeans):
    for name, text in re.findall(r'^```\w+ adds="(.+?)"\n(.*?)^```', GUIDE, re.M | re.S):
        (kmeans / name).write_text(f"{FILES[name]}\n\n{text}", "utf-8")
    exercise = load_exercise(kmeans)
    starter = write_starter(exercise, kmeans / "out", module=True).read_text("utf-8")
    assert "self.centres = centres\n" in starter and "def step(self, points):" in starter
    assert "self.centres = update" not in starter
    work = write_starter(exercise, kmeans / "out", module=True, solved=True)
    with Grader(exercise, Settings(search=False)) as grader:
        assert [task.status for task in grader.grade(work).tasks[-2:]] == ["passed", "passed"]
        edit(work, "plt.scatter(*depots.T)", "plt.scatter(*shops[:3].T)")
        edit(work, "self.centres = update", "moved = update")
        plot, model = grader.grade(work).tasks[-2:]
    assert (plot.score, model.status) == (0, "failed")
    assert any("`Means.step() › centres`" in finding.message for finding in model.findings)


def test_a_marked_solution_in_a_folder_reaches_no_starter(kmeans):
    edit(kmeans / "solution.py", "import numpy as np\n", "import numpy as np\nk = 1234  # SOLUTION\n")
    edit(kmeans / "solution.py", "    distances =", "    ### BEGIN SOLUTION\n    distances =")
    edit(kmeans / "solution.py", "axis=1)\n", "axis=1)\n    ### END SOLUTION\n")
    edit(kmeans / "statement.en.md", "marks this task.", "marks this task.\nBEGIN MARK SCHEME\nminima\nEND MARK SCHEME")
    starter = write_starter(load_exercise(kmeans), kmeans / "out").read_text("utf-8")
    assert "gaps = points" in starter
    assert [text for text in ("1234", "argmin", "minima", "BEGIN") if text in starter] == []
