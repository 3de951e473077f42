"""Work that ignores the template. tests/submissions/free_form.toml has whole files of it."""

import pytest

from grader.core.settings import Settings
from tests.answers import LINEAR, TREES, edited, line_of, save, task

FREE = Settings(secret="tests", free_form=True)
DATA = """\
import numpy as np
rng = np.random.default_rng(1)
A = np.c_[np.ones(30), rng.uniform(0, 2, 30)]
b = A @ [3, 2] + rng.normal(0, 0.3, 30)
"""
DESCEND = """\
import numpy as np
RATE = 0.05
def descend(targets, rows, rounds=40):
    w = np.zeros(rows.shape[1])
    for _ in range(rounds):
        slope = 2 / len(rows) * rows.T @ (rows @ w - targets)
        w = w - RATE * slope
    return w
"""
SHUFFLED = f"""{DATA}
w, t = np.zeros(2), 0
for epoch in range(5):
    for i in rng.permutation(30):
        slope = 2 * A[i] * (A[i] @ w - b[i])
        w = w - 5 / (t + 50) * slope
        t += 1
"""
SCORE = "def score(reg, errors):\n    return sum(errors) ** 2 / (len(errors) + reg)\n"


@pytest.fixture
def graded(grader_for, tmp_path):
    def grade(exercise, id, text, edits=(), settings=FREE):
        return task(grader_for(exercise, settings).grade(save(tmp_path, edited(text, edits)), folder=tmp_path), id)

    return grade


def test_a_function_that_is_never_called_is_found_and_the_report_says_how(graded):
    mark = graded(LINEAR, "batch_gd", DESCEND)
    assert mark.score == mark.max_score
    assert "`descend` (`RATE` → η)" in mark.findings[0].message


def test_another_form_keeps_four_fifths_unless_the_course_allows_it(graded):
    mark = graded(TREES, "similarity", SCORE, settings=Settings(secret="tests"))
    assert (mark.score, mark.findings[0].code) == (pytest.approx(0.8 * mark.max_score), "other-name")
    assert graded(TREES, "similarity", SCORE).score == mark.max_score


@pytest.mark.parametrize(
    ("edit", "code", "line"),
    [
        (("2 / len", "1 / len"), "gradient-missing-2", "slope ="),
        (("2 / len(rows) *", "2 *"), "gradient-not-averaged", "slope ="),
        (("w - RATE", "w + RATE"), "steps-uphill", "w = w +"),
        (("RATE = 0.05", "RATE = -0.05"), "steps-uphill", "w = w -"),
        (("@ w - targets", "@ w + targets"), "steps-off-the-gradient", "slope ="),
    ],
)
def test_a_wrong_descent_is_told_its_mistake_and_line(graded, edit, code, line):
    mark = graded(LINEAR, "batch_gd", DESCEND, [edit])
    assert 0 < mark.score < mark.max_score
    assert mark.findings[0].code == code and line_of(mark.findings[0]).startswith(line)


def test_a_random_loop_is_judged_by_its_steps(graded):
    assert graded(LINEAR, "sgd", SHUFFLED).status == "passed"
    restarted = graded(LINEAR, "sgd", SHUFFLED, {"    for i in": "    t = 0\n    for i in"})
    assert (restarted.findings[0].code, line_of(restarted.findings[0])) == ("schedule-restarts", "t = 0")


@pytest.mark.parametrize(
    ("id", "text"),
    [
        ("batch_gd", DESCEND.replace("return w", "return np.linalg.lstsq(rows, targets, rcond=None)[0]")),
        ("batch_gd", DESCEND.replace("w = w - RATE * slope", "pass")),
        ("normal_equation", "import numpy as np\ndef fit(A, b):\n    return np.polyfit(A[:, 1], b, 1)[::-1]\n"),
    ],
    ids=["dead loop", "stub", "library"],
)
def test_what_does_not_do_the_work_earns_nothing(graded, id, text):
    assert graded(LINEAR, id, text).score == 0


def test_a_mistake_in_a_helper_module_is_shown_in_that_file(graded, tmp_path):
    (tmp_path / "optimise.py").write_text(DESCEND.replace("2 / len", "1 / len"), "utf-8")
    finding = graded(LINEAR, "batch_gd", f"{DATA}from optimise import descend\nw = descend(b, A)\n").findings[0]
    assert (finding.code, finding.file, finding.line) == ("gradient-missing-2", "optimise.py", 6)


def test_the_better_of_two_pieces_counts(graded):
    wrong = SCORE.replace("score", "first_try").replace(" ** 2", "")
    mark = graded(TREES, "similarity", wrong + SCORE)
    assert mark.status == "passed" and "`score`" in mark.findings[0].message
