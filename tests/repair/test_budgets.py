"""Time decides no mark: not a slow helper's, not our own trials', and not the backstop's."""

from grader.core.settings import Limits, Settings
from grader.grading import marking
from grader.runner import client
from tests.answers import lost, task

SLIP = {"0.5 + eta * total": "0.5 + eta / total"}


def test_a_slow_helpers_mistake_costs_once_after_the_students_time_is_spent(grade_trees):
    helper = (
        "import time\ndef size(rows, lam):\n    time.sleep(0.002 * (len(rows) == 40))\n    return len(rows) - lam / 9"
    )
    edits = {
        "** 2 / (len(residuals) + lam)": "** 2 / size(residuals, 9 * lam)",
        "s) / (len(residuals) + lam)": "s) / size(residuals, 9 * lam)",
    }
    result = grade_trees(edits, Settings(limits=Limits(total_seconds=2)), before=helper, after="time.sleep(3)")
    assert (task(result, "leaf_value").status, task(result, "leaf_value").root) == ("follow_through", "similarity")


def test_a_probe_that_a_spent_total_cuts_short_names_the_total(grade_trees):
    edits = {"    total = sum(": "    time.sleep(2)\n    total = sum("}
    result = grade_trees(edits, Settings(limits=Limits(total_seconds=2)), after="import time\ntime.sleep(3)")
    assert task(result, "predict").findings[0].code == "limit-total-time"


def test_the_backstop_leaves_a_mark_that_needs_a_trial_ungraded(grade_trees, monkeypatch):
    monkeypatch.setattr(client, "BACKSTOP_SECONDS", 0)
    result = grade_trees(SLIP)
    assert (lost(result), task(result, "predict").findings[0].code) == ({"predict": "ungraded"}, "trials-cut-short")


def test_a_failure_of_the_search_is_reported_and_leaves_the_mark(grade_trees, monkeypatch):
    monkeypatch.setattr(marking, "tell", lambda *_: 1 / 0)
    graded = task(grade_trees(SLIP), "predict")
    assert (graded.score, graded.findings[-1].code) == (3, "search-failed")
    assert "ZeroDivisionError" in graded.findings[-1].repair
