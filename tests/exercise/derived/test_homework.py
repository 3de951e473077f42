"""The notebook of the authors' guide, as a teacher uses it: verify, grade, release, and add to."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from grader.cli import build_app
from grader.core.settings import Settings
from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from grader.kit.release import release
from grader.reports.report import Report
from tests.kit.test_installed import everything_in
from tests.notebooks import line_at, write_notebook

GUIDE = (Path(__file__).parents[3] / "docs" / "authors.md").read_text("utf-8")
SOLUTION = re.search(r'^```text cells="hw4.ipynb"\n(.*?)^```', GUIDE, re.M | re.S)[1]
ANSWER = """
# %%
import numpy as np
import matplotlib.pyplot as plt
heights = np.loadtxt("heights.txt")
# %%
def spread(values):
    return np.std(values)
# %%
class Scaler:
    def fit(self, values):
        self.centre_ = sum(values) / len(values)
        self.spread_ = spread(values)

    def transform(self, values):
        gaps = values - self.centre_
        return gaps / self.spread_
# %%
scaler = Scaler()
scaler.fit(heights)
scaled = list(scaler.transform(heights))
# %%
plt.plot(heights, scaled, "o")
# %% [markdown]
**why:**
To compare them.
"""


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    (folder / "heights.txt").write_text("\n".join(str(150 + 7 * n % 41 + n / 10) for n in range(40)))
    return write_notebook(folder / "hw4.ipynb", SOLUTION)


@pytest.fixture(scope="module")
def grade(homework):
    with Grader(load_exercise(homework), Settings(secret="tests")) as grader:

        def grade(edits):
            path = write_notebook(homework.with_name("answer.ipynb"), ANSWER, edits)
            return path, {task.id: task for task in grader.grade(path).tasks}

        yield grade


def statuses(tasks):
    return [task.status for task in tasks.values()]


def test_verify_says_what_the_guide_shows(homework):
    verified = run("verify", homework)
    shown = re.search(r"^\$ grader verify hw4.ipynb\n(.*?)^```", GUIDE, re.M | re.S)[1]
    assert verified.exit_code == 0
    assert re.sub(r"\d+ (mutants|probes)", "", verified.output) == re.sub(r"\d+ (mutants|probes)", "", shown)


def test_a_right_answer_in_another_style_passes(grade):
    _, tasks = grade({})
    assert statuses(tasks) == ["passed"] * 4 + ["manual"]
    assert tasks["why_scale"].answer == "To compare them."


@pytest.mark.parametrize(
    ("spread", "note"),
    [("np.std(values, ddof=1)", "divides-by-n-less-1"), ("np.std(values) + 1e-5", "guarding-epsilon")],
)
def test_a_forgiven_difference_passes_with_a_note(grade, spread, note):
    _, tasks = grade({"np.std(values)": spread})
    assert statuses(tasks)[:4] == ["passed"] * 4
    assert [finding.code for finding in tasks["spread"].findings] == [note]


def test_a_mistake_in_a_method_costs_once_and_has_its_line(grade):
    path, tasks = grade({"values - self.centre_": "values + self.centre_"})
    assert statuses(tasks)[:4] == ["passed", "failed", "follow_through", "follow_through"]
    cause, seen = tasks["Scaler"].findings
    assert cause.cause and line_at(path, cause) == "gaps = values + self.centre_"
    assert "`Scaler.transform()`" in seen.message and seen.call.startswith("it = Scaler()\nit.fit(")


def test_a_second_mistake_is_not_hidden_by_the_first(grade):
    path, tasks = grade({"np.std(values)": "np.var(values)", "(heights, scaled,": "(scaled, heights,"})
    assert statuses(tasks)[:4] == ["failed", "follow_through", "follow_through", "failed"]
    [finding] = tasks["plot"].findings
    assert (finding.code, line_at(path, finding)) == ("plot-axes-swapped", 'plt.plot(scaled, heights, "o")')


def test_a_missing_method_is_named(grade):
    _, tasks = grade({"def transform(": "def apply("})
    assert tasks["Scaler"].findings[0].message == "There is no method `Scaler.transform`."


def test_a_kit_holds_no_answer_and_says_when_its_score_may_change(homework, tmp_path):
    starter = release(homework, tmp_path / "kit")
    public = "".join(everything_in(path) for path in starter.parent.iterdir() if path.suffix != ".whl")
    assert [text for text in ("np.sqrt", "987", "same footing", "BEGIN", "values - self") if text in public] == []
    assert all(text in starter.read_text("utf-8") for text in ("def transform(self, values):", "assert spread("))
    kit = load_exercise(starter.parent)
    with Grader(kit, Settings(search=False)) as grader:
        work = write_notebook(starter, ANSWER, {"values - self.centre_": "values + self.centre_"})
        result = kit.rescored(grader.grade(work))
    report = Report(result, kit.outline)
    assert [(report.status(task), report.out_of(task)) for task in result.tasks[:3]] == [
        ("Right · provisional", "2 / 2"),
        ("Not right · provisional", "2 / 4"),
        ("Waiting", "– / 2"),
    ]


def test_an_open_kit_shares_the_engine_and_follows_through(homework, tmp_path, monkeypatch):
    kits = [release(homework, tmp_path / name, open=name == "open").parent for name in ("closed", "open")]
    [engine], [same_engine] = ([*kit.glob("thetacheck-*.whl")] for kit in kits)
    assert engine.read_bytes() == same_engine.read_bytes()
    with zipfile.ZipFile(engine) as wheel:
        needs = wheel.read(next(name for name in wheel.namelist() if name.endswith("METADATA"))).decode()
    assert "numpy" in needs and "flask" not in needs and "scikit-learn" not in needs
    assert re.search(r"^thetacheck==[\d.]+$", (kits[0] / "requirements.txt").read_text(), re.M)
    with zipfile.ZipFile(next(kits[1].glob("thetacheck_own_*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    monkeypatch.syspath_prepend(tmp_path / "installed")
    kit = load_exercise(kits[1])
    with Grader(kit, Settings(search=False)) as grader:
        work = write_notebook(tmp_path / "a.ipynb", ANSWER, {"values - self.centre_": "values + self.centre_"})
        result = kit.rescored(grader.grade(work))
    assert ([task.status for task in result.tasks[2:4]], result.provisional) == (["follow_through"] * 2, False)


def test_a_folder_from_the_notebook_takes_an_authors_mistakes(homework, tmp_path):
    assert run("new", tmp_path / "scaling", "--from", homework).exit_code == 0
    checks = tmp_path / "scaling" / "checks.py"
    added = re.search(r'^    derived\("spread".*?^    \),\n|^    derived\("spread".*?\n', GUIDE, re.M | re.S)[0]
    checks.write_text(checks.read_text().replace('    derived("spread", 2, []),\n', added))
    with Grader(load_exercise(checks.parent), Settings(search=False)) as grader:
        result = grader.grade(write_notebook(tmp_path / "a.ipynb", ANSWER, {"np.std(values)": "np.var(values)"}))
    assert result.tasks[0].findings[0].code == "no-root"
    assert json.loads((checks.parent / "solution.ipynb").read_bytes()) == json.loads(homework.read_bytes())


def test_a_plot_of_what_the_wrong_line_also_made_keeps_its_mark(grade):
    edits = {"scaled = list(scaler.transform(heights))": "z = -scaler.transform(heights)\nscaled = list(z)"}
    _, tasks = grade({**edits, "(heights, scaled,": "(heights, z,"})
    assert statuses(tasks)[2:4] == ["failed", "follow_through"]
