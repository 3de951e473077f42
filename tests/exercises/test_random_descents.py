"""Random descents are judged the same whatever they draw."""

from collections import Counter
from math import comb, exp

import pytest
from thetacheck_exercises.linear_regression.sampling import LOPSIDED

from grader.core.settings import Settings
from grader.exercise.reference import Cell
from grader.verify.proofs import submission_of
from tests.answers import LINEAR, edited, line_of, lost, save, solution, task

STYLES = {
    "sgd": [[], ["shuffled"], ["own-generator", "t-from-1"]],
    "minibatch_gd": [[], ["drawn-afresh"], ["own-generator", "t-from-0", "short-batch-dropped"]],
}
LOOP = """
theta_sgd = np.random.randn(2, 1)
for t in range(5000):
    k = np.random.randint(100)
    error = X_b[k] @ theta_sgd - y[k]
    theta_sgd = theta_sgd - 5 / (t + 50) * 2 * X_b[[k]].T * error
"""
CALL = "theta_sgd = stochastic_gd(X_b, y, np.random.randn(2, 1), 50, 5, 50)"


def failures_of_right_descents(grader, runs):
    """Each run has other entropy; the styles take turns."""
    mixes = [(id, codes) for id, styles in STYLES.items() for codes in styles]
    for seed in range(runs):
        id, codes = mixes[seed % len(mixes)]
        cells = grader.exercise.reference.edited(grader.key.variations[f"{id}/{code}"] for code in codes)
        answer = submission_of([Cell("", 1, "import numpy as np"), *(cell for cell in cells if cell.task == id)])
        if task(grader.grade_submission(answer, seed, only=id), id).status != "passed":
            yield seed, id, codes


def test_right_descents_pass_with_any_entropy(grader_for):
    assert list(failures_of_right_descents(grader_for(LINEAR), 60)) == []


def chance_to_fall_short_by_one(m):
    """Of the highest target, to within 1e-6, where each step halves what the earlier draws count for."""
    left = Counter({1: 1.0})  # what the earlier draws must still make up, in units that halve at each step
    for _ in range(19):
        ways = [(2 * rest - short, chance / m) for rest, chance in left.items() for short in range(m)]
        left = Counter()
        for rest, chance in ways:
            left[rest] += chance * (-1 <= rest <= m)
        left = +left
    return sum(left.values())


def test_the_chance_of_failing_a_right_descent_is_below_one_in_a_million(grader_for):
    """Only five readings can go against a right answer, and only one that draws with replacement."""
    for id in STYLES:
        probes = {probe.view.__name__: probe.args for probe in grader_for(LINEAR).key.probes[id] if probe.view}
        m, epochs = len(probes["rows_reached"][0]), probes["rows_reached"][3]
        a_row_is_missed = m * (1 - 1 / m) ** (m * epochs)
        draws = m * epochs // 2  # the rate falls by less than half, so the steps weigh as at least this many equal ones
        first_half_is_favoured = exp(-2 * draws * (LOPSIDED - 0.5) ** 2)  # Hoeffding's bound
        m = len(probes["epoch_coverage"][0])
        few = 3 * m // 8 - 1
        onto = sum((-1) ** j * comb(few, j) * (few - j) ** m for j in range(few + 1))
        few_rows_are_drawn = 2 * comb(m, few) * onto / m**m  # the terms for fewer rows add less than as much again
        ends_as_if_in_order = chance_to_fall_short_by_one(len(probes["last_rows"][0]))
        draws = len(probes["middle_rows"][0]) * probes["middle_rows"][3] // 2
        ends_are_favoured = exp(-2 * draws * (1 / 2 - 1 / 6) ** 2)
        chances = a_row_is_missed, first_half_is_favoured, few_rows_are_drawn, ends_as_if_in_order, ends_are_favoured
        assert 2 * sum(chances) < 1e-6  # public and further probes


@pytest.mark.parametrize(
    ("edits", "code", "line"),
    [
        ({}, None, None),
        ({"* 2 *": "*"}, "gradient-missing-2", "theta_sgd = theta_sgd -"),
        ({"5000": "2500"}, "wrong-setting", "for t in"),
        ({"randint(100)": "randint(99)"}, "skips-last-row", "k ="),
        ({"np.random.randint(100)": "t % 100"}, "rows-in-order", None),
    ],
)
def test_a_top_level_loop_is_checked_exactly(grader_for, tmp_path, edits, code, line):
    loop = edited(LOOP, edits).replace("# %%\n", "")
    result = grader_for(LINEAR).grade(save(tmp_path, edited(solution(LINEAR), {CALL: loop})))
    findings = task(result, "sgd_run").findings
    assert lost(result) == ({"sgd_run": "failed"} if code else {})
    assert [finding.code for finding in findings[:1]] == ([code] if code else [])
    assert not line or line_of(findings[0]).startswith(line)


def test_a_loop_on_rows_of_its_own_passes_and_a_typed_theta_does_not(grader_for, tmp_path):
    loop = LOOP.replace("X_b", "rows").replace("for t", "rows = np.c_[np.ones(100), X]\nfor t")
    grader = grader_for(LINEAR, Settings(secret="tests", search=False))
    verdict = task(grader.grade(save(tmp_path, edited(solution(LINEAR), {CALL: loop}))), "sgd_run")
    assert (verdict.status, [finding.code for finding in verdict.findings]) == ("passed", [])
    typed = task(grader.grade(save(tmp_path, edited(solution(LINEAR), {CALL: "theta_sgd = [2.19, 1.80]"}))), "sgd_run")
    assert (typed.score, typed.findings[0].code) == (0, "not-a-descent")
