import pytest

from tests.answers import TREES, edited, save, solution


@pytest.fixture
def grade_trees(grader_for, tmp_path):
    def grade(edits, *settings, **cells):
        path = save(tmp_path, edited(solution(TREES), edits, **cells))
        return grader_for(TREES, *settings).grade(path, folder=tmp_path)

    return grade
