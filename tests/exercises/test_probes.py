"""What the search for mends needs of every bundled exercise."""

from itertools import combinations

import pytest

from grader.exercise.loading import load_exercise
from tests.answers import LINEAR, TREES, solution


@pytest.mark.parametrize("name", [LINEAR, TREES])
def test_no_two_settings_of_a_probe_coincide(name):
    key = load_exercise(name).key()
    for task in (task for task in key.tasks.values() if task.called):
        for probe in [*key.probes[task.id], *key.fresh(task).probes[task.id]]:
            settings = [arg for arg in probe.args if isinstance(arg, int | float) and arg]
            assert all(one != other for one, other in combinations(settings, 2)), (task.id, settings)


@pytest.mark.parametrize("name", [LINEAR, TREES, "boosting-objectives"])
def test_no_rewrite_is_a_piece_of_the_solution(name):
    rewrites = [rewrite for task in load_exercise(name).tasks for rewrite in task.rewrites]
    assert rewrites and not [each for each in rewrites if each.new in solution(name)]
