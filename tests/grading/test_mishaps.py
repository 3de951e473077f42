"""One line that spoils much of a notebook costs one task at most, and is named."""

import pytest

from tests.answers import LINEAR, TREES, edited, line_of, lost, notebook, save, solution, task

LEAF = "return np.sum(residuals) / (len(residuals) + lam)"
GAINS = "gains = {t: gain(residuals[grades < t], residuals[grades >= t], 0) for t in (grades[:-1] + grades[1:]) / 2}"
LOOP = "gains = {}\nfor t in 5.5, 7.5, 9.5:\n    gains[t] = gain(residuals[grades < t], residuals[grades >= t], 0)"
RESIDUALS = "residuals = grades - 0.5"
HELPER = "def mean_of(values, lam):\n    return np.sum(values) / (len(values) + lam)\n"


@pytest.fixture
def grade(grader_for, tmp_path):
    def graded(edits, exercise=TREES, helper=None):
        if helper:
            (tmp_path / "tools.py").write_text(helper)
        path = save(tmp_path, edited(solution(exercise), edits, "import tools" if helper else ""))
        return grader_for(exercise).grade(path, folder=tmp_path)

    return graded


@pytest.mark.parametrize(
    ("exercise", "edits", "code", "line"),
    [
        (TREES, {"# %% similarity": "len = len(grades)\n# %%"}, "shadowed", "len = len("),
        (TREES, {GAINS: LOOP.replace("gains[t] =", "gains[t] = gain =")}, "shadowed", "gains[t] = gain ="),
        (TREES, {"# %% gains\n" + GAINS: "", "# %% similarity": f"# %%\n{GAINS}\n# %%"}, "cells-out-of-order", "gains"),
        (LINEAR, {"matplotlib.pyplot as": "matplotlib as"}, "wrong-import", "import matplotlib as"),
        (LINEAR, {"# %% sklearn": "# %%\nX = 2 * np.random.rand(100, 1)\n# %%"}, "set-again", "X = 2"),
        (LINEAR, {"# %% sklearn": "# %%\nfor _ in 1, 2:\n    y = X_b @ theta\n# %%"}, "set-again", "y = X_b"),
        (LINEAR, {"# %% prediction\n": "theta = ...\n# %%\n"}, "placeholder-left", "theta = ..."),
        (TREES, {RESIDUALS: "residuals = grades\nresiduals -= 0.5"}, "second-name", "residuals = grades"),
        (TREES, {RESIDUALS: "residuals = [each - 0.5 for each in grades]"}, "list-used-as-array", "residuals = ["),
        (LINEAR, {"max_iter=50": "n_iter=50"}, "raised", "sgd_reg ="),
    ],
)
def test_it_costs_half_of_one_task_at_its_line(grade, exercise, edits, code, line):
    result = grade(edits, exercise)
    [paying] = [task(result, id) for id in lost(result)]
    assert (paying.findings[0].code, paying.score) == (code, paying.max_score / 2)
    assert line_of(paying.findings[0]).startswith(line)


@pytest.mark.parametrize(
    ("edits", "helper"),
    [
        ({GAINS: f"{LOOP}\n    np.save(f'D:/plots/{{t}}', gains[t])"}, None),
        ({LEAF: "return tools.mean_of(residuals, lam)"}, f"import os, numpy as np\nos.chdir('D:/ml')\n{HELPER}"),
    ],
)
def test_what_only_the_students_machine_has_costs_nothing(grade, edits, helper):
    result = grade(edits, helper=helper)
    assert (lost(result), ["D:/" in line_of(each) for each in result.findings]) == ({}, [True])


def test_a_helpers_forgotten_import_costs_once(grade):
    result = grade({LEAF: "return tools.mean_of(residuals, lam)"}, helper=HELPER)
    assert [(f.code, f.file) for id in lost(result) for f in task(result, id).findings] == [
        ("not-imported", "tools.py")
    ]


def test_a_helper_that_variables_and_a_later_function_share_costs_once(grade):
    edits = {
        "(grades[:-1] + grades[1:]) / 2": "tools.cuts(grades)",
        "(values[:-1] + values[1:]) / 2": "tools.cuts(values)",
    }
    assert list(lost(grade(edits, helper="def cuts(v):\n    return (v[:-1] + v[1:]) // 2\n"))) == ["gains"]


def test_code_in_a_markdown_cell_stays_missing_and_costs_no_other_task(grader_for, tmp_path):
    content = notebook(solution(TREES))
    next(each for each in content["cells"] if "def similarity" in each["source"])["cell_type"] = "markdown"
    result = grader_for(TREES).grade(save(tmp_path, content))
    assert (lost(result), task(result, "gain").root) == ({"similarity": "missing"}, "similarity")


def test_a_number_that_calls_share_is_a_mistake(grade):
    result = grade(
        {"def predict(": "total = 0\ndef predict(", "    total = sum(": "    global total\n    total += sum("}
    )
    assert [task(result, id).score for id in lost(result)] == [task(result, "predict").max_score / 2]


def test_a_name_that_is_reused_for_one_answer_leaves_that_answer_right(grade):
    edits = {"y_predict = X_new_b @": "X_b = X_new_b\ny_predict = X_b @"}
    result = grade(edits, LINEAR)
    assert [(id, task(result, id).findings[0].code) for id in lost(result)] == [("batch_run", "set-again")]


def test_a_flat_target_beside_a_column_costs_once(grade):
    result = grade({"# %% cost": "# %%\ny = y.ravel() + 0\n# %% cost"}, LINEAR)
    assert len(lost(result)) == 1


def test_a_blank_variable_is_named_where_it_stops_a_task(grade):
    result = grade({RESIDUALS: "residuals = ..."})
    assert [(each.code, each.params) for each in task(result, "gains").findings] == [
        ("needs-task", {"task": "residuals"})
    ]


def test_a_function_that_sorts_its_argument_in_place_costs_once(grade):
    assert list(lost(grade({"    values = np.unique(x)": "    x.sort()\n    values = np.unique(x)"}))) == ["best_split"]


def test_a_function_that_is_right_only_on_its_own_probes_pays_for_its_callers(grade):
    splits = {'"threshold": threshold,': '"residuals": list(residuals), "threshold": threshold,'}
    result = grade({**splits, 'while "threshold" in tree': 'while "residuals" not in tree'})
    assert [(id, task(result, id).findings[0].code) for id in lost(result)] == [("build_tree", "wrong-in-use")]
