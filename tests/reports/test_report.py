import pytest

from grader.core.model import Finding, Frame
from grader.reports.report import Report, first_to_fix
from tests.reports.samples import OUTLINE, factor_finding, mixed_result, result_of, task

CAUSE = [factor_finding()]


@pytest.mark.parametrize(
    ("tasks", "first"),
    [
        ([task("a", "missing"), task("b", "failed", findings=CAUSE)], "b"),
        ([task("a", "missing"), task("b", "error")], "a"),
        ([task("a", "failed", findings=CAUSE, root="b"), task("b", "error")], "b"),
        ([task("a", "ungraded", None), task("b", "error", root="a")], "b"),
        ([task("a", "failed", 10, findings=CAUSE), task("b", "missing")], "b"),
        ([task("a", "follow_through", 10), task("b", "manual", 2), task("c", "ungraded", None)], None),
    ],
)
def test_the_first_thing_to_fix(tasks, first):
    assert getattr(first_to_fix(result_of(*tasks)), "id", None) == first


def test_the_score_is_explained_in_the_result_s_language():
    report = Report(mixed_result("es"), OUTLINE)
    assert (report.out_of(report.result), report.score_caveats()) == ("24,5 / 80", ["incompleta"])
    assert [figure for _, figure in report.score_parts()] == ["26,5 / 60", "10", "10", "−2"]


@pytest.mark.parametrize(
    ("other", "praised"),
    [
        (task("why", "manual", None), True),
        (task("run", "ungraded", None), False),
        (task("run", "follow_through", 10, provisional=True), False),
        (task("run", "missing"), False),
    ],
)
def test_praise_needs_every_automatic_task_to_be_right(other, praised):
    assert bool(Report(result_of(task("data", "passed", 10), other), OUTLINE).praise()) == praised


def test_a_run_of_unanswered_tasks_never_hides_a_cause():
    tasks = [task(name, "missing", findings=CAUSE if name in "ae" else []) for name in "abcdefg"]
    runs = Report(result_of(*tasks), OUTLINE).runs()
    assert ["".join(each.id for each in run) for run in runs] == ["a", "bcd", "e", "f", "g"]


def test_a_long_traceback_keeps_both_ends():
    finding = Finding(code="deep", traceback=[Frame(None, line, "f", f"call {line}") for line in range(1, 101)])
    frames = Report(result_of(), OUTLINE).frames(finding)
    assert (frames[0], frames[4], frames[-1], len(frames)) == (
        ("line 1, in f", "call 1"),
        ("… 92 more calls …", ""),
        ("line 100, in f", "call 100"),
        9,
    )
