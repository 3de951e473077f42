"""A mistake in code that several answers share costs once. The same mistake written twice costs twice."""

import pytest

from grader.core.settings import Limits, Settings
from tests.answers import LINEAR, TREES, edited, line_of, lost, save, solution, task
from tests.labelled import ROUNDS, cases_in, graded

HELPERS = """
def errors_of(X, y, w):
    return X @ w - y

def pull(X, y, w):
    return 2 / len(X) * X.T @ errors_of(X, y, w)

def rate(t, t0, t1):
    return t0 / (t + t1)
"""
USING_THEM = {
    "2 / m * X_b.T @ (X_b @ theta - y)": "pull(X_b, y, theta)",
    "2 * xi.T @ (xi @ theta - yi)": "pull(xi, yi, theta)",
    "2 / len(rows) * X_b[rows].T @ (X_b[rows] @ theta - y[rows])": "pull(X_b[rows], y[rows], theta)",
    "step\n            eta = t0 / (t + t1)": "step\n            eta = rate(t, t0, t1)",
    "theta)\n            eta = t0 / (t + t1)": "theta)\n            eta = rate(t, t0, t1)",
}
LOOP = """theta_sgd = np.zeros((2, 1))
for t in range(5000):
    i = np.random.randint(100)
    theta_sgd = theta_sgd - rate(t, 5, 50) * pull(X_b[i : i + 1], y[i : i + 1], theta_sgd)"""


@pytest.fixture
def grade(grader_for, tmp_path):
    def grade(edits, search=True):
        text = edited(edited(solution(LINEAR), USING_THEM, before=HELPERS), edits)
        return grader_for(LINEAR, Settings(secret="tests", search=search)).grade(save(tmp_path, text))

    return grade


@pytest.mark.parametrize(
    ("old", "new", "root"),
    [
        ("return 2 / len(X)", "return 1 / len(X)", "batch_gd"),
        ("X @ w - y", "X @ w + y", "batch_gd"),
        ("return t0 / (t + t1)", "return t0 / (t + t1 / 2)", "sgd"),
    ],
)
def test_it_costs_in_the_first_task_alone_with_or_without_the_search(grade, old, new, root):
    result = grade({old: new})
    assert list(lost(result)) == [root]
    assert (task(result, "minibatch_gd").status, task(result, "minibatch_gd").root) == ("follow_through", root)
    assert new in line_of(task(result, root).findings[0])
    assert [each.score for each in grade({old: new}, search=False).tasks] == [each.score for each in result.tasks]


def test_a_helper_that_raises_is_the_first_tasks_error(grade):
    result = grade({"X.T @ errors_of": "X @ errors_of"})
    assert (task(result, "batch_gd").status, task(result, "sgd").status) == ("error", "follow_through")
    assert list(lost(result)) == ["batch_gd"]


def test_a_top_level_loop_shares_it_too(grade):
    edits = {"theta_sgd = stochastic_gd(X_b, y, np.random.randn(2, 1), 50, 5, 50)": LOOP}
    edits["return t0 / (t + t1)"] = "return t0 / (2 * t + t1)"
    assert list(lost(grade(edits))) == ["sgd"]


def test_a_right_helper_excuses_no_mistake_that_is_written_twice(grade):
    edits = {"= pull(X_b, y, theta)": "= X_b.T @ errors_of(X_b, y, theta) / m"}
    edits["= pull(xi, yi, theta)"] = "= xi.T @ errors_of(xi, yi, theta) / 3"
    assert list(lost(grade(edits))) == ["batch_gd", "sgd"]


def test_a_mistake_of_its_own_still_costs(grade):
    own = {"t = epoch * m + step": "t = step"}
    alone, both = task(grade(own), "sgd"), task(grade({**own, "return 2 / len(X)": "return 1 / len(X)"}), "sgd")
    assert len(both.findings) == 2
    assert 0 < both.score == alone.score < alone.max_score


def test_a_caller_of_the_second_answer_follows_too(grader_for, tmp_path):
    edits = {
        "def best_split(x: np.ndarray,": "def best_split(x, r, lam):\n    return scan(x, r, lam)\n\ndef scan(x,",
        "score = best_split(": "score = scan(",
        "(values[:-1] + values[1:]) / 2": "(values[:-1] + values[1:]) / 2.1",
    }
    result = grader_for(TREES).grade(save(tmp_path, edited(solution(TREES), edits)))
    assert lost(result) == {"best_split": "failed"}
    assert task(result, "boost").root == "best_split"


def test_a_caller_that_hangs_on_a_wrong_functions_result_follows_through(grade_trees):
    edits = {
        "np.sum(residuals) / (len(residuals) + lam)": "np.sum(residuals) / (len(residuals) + lam) - 1000",
        "    trees = []\n": "    trees = []\n    while leaf_value([1.0], 0) < 0:\n        pass\n",
    }
    assert list(lost(grade_trees(edits, Settings(secret="tests", limits=Limits(probe_seconds=0.5))))) == ["leaf_value"]


def test_a_helper_that_another_answer_uses_rightly_is_not_blamed(grader_for, tmp_path):
    [case] = [each for each in cases_in(ROUNDS) if each["name"] == "r20_lr_trainer_pair_no_two_and_one_step_per_column"]
    causes = [each for each in task(graded(case, grader_for(LINEAR), tmp_path), "sgd").findings if each.cause]
    assert [line_of(each).split()[0] for each in causes] == ["n_rows", "gradient"]
