"""Lines that only report may count on the lesson's sizes, which a probe does not have."""

import pytest

from tests.answers import LINEAR, edited, line_of, lost, save, solution, task

STEP = "        gradients = 2 / m * X_b.T @ (X_b @ theta - y)\n"
RETURN = "    return theta, theta_history, cost_history\n\n\n# %% batch_run"
PROGRESS = "        if _ % (n_iterations // 10) == 0:\n            a, b = theta.ravel()\n            print(_, a, b)\n"


@pytest.fixture
def grade(grader_for, tmp_path):
    return lambda edits: grader_for(LINEAR).grade(save(tmp_path, edited(solution(LINEAR), edits)))


def test_what_fails_on_a_probe_alone_costs_nothing(grade):
    summary = "    gain = cost_history[-10] - cost_history[-1]\n    print(gain)\n"
    assert lost(grade({STEP: PROGRESS + STEP, RETURN: summary + RETURN})) == {}


def test_nor_does_it_in_a_helper_module(grader_for, tmp_path):
    (tmp_path / "tools.py").write_text("def show(costs):\n    print(costs[-10])\n")
    path = save(tmp_path, edited(solution(LINEAR), {RETURN: "    tools.show(cost_history)\n" + RETURN}, "import tools"))
    assert lost(grader_for(LINEAR).grade(path, folder=tmp_path)) == {}


def test_a_mistake_beside_it_is_still_named(grade):
    result = grade({STEP: PROGRESS + STEP.replace("2 / m", "1 / m")})
    assert line_of(task(result, "batch_gd").findings[0]) == "gradients = 1 / m * X_b.T @ (X_b @ theta - y)"


@pytest.mark.parametrize(
    "line", ["print(cost_history[n_iterations])", "print('cost ' + m)", "theta = theta_history[-10]; print(theta)"]
)
def test_what_fails_at_home_too_or_bears_on_the_result_costs(grade, line):
    mark = task(grade({RETURN: f"    {line}\n{RETURN}"}), "batch_gd")
    assert (mark.score < mark.max_score, line_of(mark.findings[0])) == (True, line)
