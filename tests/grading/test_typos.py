"""Code that stops costs one task, and half of it if a small edit mends it."""

import pytest

from grader.submission.punctuation import readable_forms
from tests.answers import LINEAR, TREES, edited, line_of, lost, save, solution, task

LEAF = "return np.sum(residuals) / (len(residuals) + lam)"
ONE_CELL = {"# %% leaf_value\n": "", "# %% predict_tree\n": ""}


@pytest.fixture
def grade(grader_for, tmp_path):
    def graded(edits, name="s01.ipynb", exercise=TREES, **cells):
        path = save(tmp_path, edited(solution(exercise), edits, **cells), name)
        return grader_for(exercise).grade(path, folder=tmp_path)

    return graded


def told(result, id):
    return [(each.code, line_of(each)) for each in task(result, id).findings], task(result, id).score


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("def f(x)  # half\n    return x", "def f(x):  # half\n    return x"),
        ("y = f(g(x)\nz = 1", "y = f(g(x))\nz = 1"),
        ("y = f(x))", "y = f(x)"),
        ("y = x[0)", "y = x[0]"),
        ("if x = 1:\n    pass", "if x == 1:\n    pass"),
        ("y = 2 + 2x", "y = 2 + 2*x"),
        ("y = x \u2212 1", "y = x - 1"),
        ("def f():\n    x = 1\n     return x", "def f():\n    x = 1\n    return x"),
        ("def f():\n    retrun x", "def f():\n    return x"),
        ("print('a)", "print('a')"),
    ],
)
def test_what_was_meant_is_among_the_first_forms(typed, meant):
    assert meant in list(readable_forms(typed))[:4]


@pytest.mark.parametrize("name", ["s01.ipynb", "s01.py"])
@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("return np.sum(residuals / (len(residuals) + lam", None),
        ("return np.sum(residuals) / (len(residuals + lam)", "syntax-error"),
        ("return np.sum(residuls) / (len(residuals) + lam)", "misspelt"),
        ("return np.summ(residuals) / (len(residuals) + lam)", "misspelt"),
    ],
)
def test_a_typo_costs_half_of_its_task_and_no_neighbour(grade, name, typed, code):
    result = grade({**ONE_CELL, LEAF: typed}, name)
    assert told(result, "leaf_value") == ([(code or "syntax-error", typed)], 2.5 if code else 0)
    assert (task(result, "prune").status, lost(result)) == ("passed", {"leaf_value": "error"})
    if code:
        assert task(result, "leaf_value").findings[0].repair == LEAF


def test_a_line_that_lost_its_indentation_is_put_back(grade):
    result = grade({"    parent = similarity(": "parent = similarity("})
    assert list(lost(result)) == ["gain"]
    assert line_of(task(result, "gain").findings[0]).startswith("parent =")


def test_typos_and_a_mistake_cost_one_task_each(grade):
    result = grade(
        {"if max_depth == 0": "if max_depth = 0", "children - parent": "children - parnet", "eta * total": "total"}
    )
    assert lost(result) == {"gain": "error", "build_tree": "error", "predict": "failed"}


def test_a_typo_does_not_hide_a_mistake_beside_it(grade):
    result = grade(
        {"children = similarity(left, lam) +": "children = similarity(left lam) +", "n - parent": "n + parent"}
    )
    findings, score = told(result, "gain")
    assert [line[:8] for _, line in findings] == ["children", "return c"]
    assert 0 < score < task(result, "gain").max_score / 2


def test_a_forgotten_import_costs_once(grade):
    result = grade({"import numpy as np\n": ""})
    assert [each.code for id in lost(result) for each in task(result, id).findings] == ["not-imported"]


def test_a_typo_in_a_plot_keeps_half(grade):
    result = grade({"plt.plot(range(": "plt.plott(range("}, exercise=LINEAR)
    assert list(lost(result)) == ["convergence_plot"]
    assert task(result, "convergence_plot").score == task(result, "convergence_plot").max_score / 2


def test_a_typo_in_a_helper_module_is_shown_there(grade, tmp_path):
    (tmp_path / "tools.py").write_text("def mean_of(values, lam)\n    return sum(values) / (len(values) + lam)\n")
    result = grade({LEAF: "return mean_of(residuals, lam)"}, before="from tools import mean_of")
    finding = task(result, "leaf_value").findings[0]
    assert (list(lost(result)), finding.file, finding.line, finding.credit) == (["leaf_value"], "tools.py", 1, 0.5)


def test_an_unfinished_answer_earns_nothing(grade):
    result = grade({"residuals = grades - 0.5": "residuals = # your code"})
    assert task(result, "residuals").score == 0


@pytest.mark.parametrize(
    ("edits", "root"),
    [
        ({LEAF: "return np.sum(residuals).values()[0]"}, "leaf_value"),
        ({"np.sum(residuals) ** 2": "np.sum(residuals) ^ 2"}, "similarity"),
        ({"residuals = grades - 0.5": "residuals = grades - float(input())"}, "residuals"),
    ],
)
def test_what_rests_on_code_that_raises_follows_through(grade, edits, root):
    assert lost(grade(edits)) == {root: "error"}


@pytest.mark.parametrize(
    ("edits", "payer", "line"),
    [
        ({"def similarity(": "def similarty("}, "similarity", "def similarty("),
        ({"import numpy as np": "import nunpy as np"}, "residuals", "import nunpy"),
        ({'value < tree["threshold"]': 'value < tree["treshold"]'}, "predict_tree", "tree = tree["),
        ({"    " + LEAF: LEAF}, "leaf_value", LEAF),
        ({LEAF: LEAF.replace("/", "\u00f7")}, "leaf_value", "return np.sum"),
    ],
)
def test_the_task_that_holds_the_typo_pays_and_no_other(grade, edits, payer, line):
    result = grade(edits)
    assert list(lost(result)) == [payer]
    assert line_of(task(result, payer).findings[0]).startswith(line)
    assert task(result, payer).score >= task(result, payer).max_score / 2


def test_lambda_as_a_name_is_called_what_it_is(grade):
    result = grade(
        {"def leaf_value(residuals: np.ndarray, lam:": "def leaf_value(residuals, lambda:", LEAF: LEAF[:-4] + "lambda)"}
    )
    assert [each.code for id in lost(result) for each in task(result, id).findings] == ["reserved-name"]


def test_a_typo_earns_a_wrong_answer_nothing(grade):
    assert (
        task(grade({LEAF: "return residuls"}), "leaf_value").score
        == task(grade({LEAF: "return residuals"}), "leaf_value").score / 2
    )


@pytest.mark.parametrize("scratch", ["print(grades", "def leaf_value(residuals, lam)\n    return 0"])
def test_a_typo_that_bears_on_no_task_costs_nothing(grade, scratch):
    edits = {LEAF: LEAF.replace("+", "-"), "children - parent": "children - parnet"}
    assert [each.score for each in grade(edits, before=scratch).tasks] == [each.score for each in grade(edits).tasks]
