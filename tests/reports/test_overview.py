import re

import pytest

from grader.core.model import Finding
from grader.reports import tally
from grader.reports.overview import class_page
from tests.reports.samples import (
    HOSTILE,
    OUTLINE,
    REPAIR,
    factor_finding,
    hostile_result,
    mixed_result,
    result_of,
    task,
)

PDF = result_of(task("data", "missing"), student="pdf", unreadable=Finding(code="own", message="This is a PDF."))


def section(html: str, name: str) -> str:
    return re.search(f'id="{name}">(.*?)</section>', html, re.DOTALL)[1]


def test_mistakes_count_each_student_once_and_only_where_points_were_lost():
    cause, symptom = factor_finding(), Finding(code="differs")
    unrepaired = Finding(code="factor", cause=True)
    results = [
        result_of(task("cost", "failed", findings=[cause]), task("run", "failed", findings=[unrepaired]), student="a"),
        result_of(task("run", "failed", 4, findings=[cause, cause, symptom]), student="b"),
        result_of(task("run", "passed", 10, findings=[cause]), task("cost", "failed", 10, findings=[cause])),
    ]
    assert [(each.tasks, each.students, each.sample.repair) for each in tally.mistakes(results)] == [
        ({"run": 2, "cost": 1}, ["a", "b"], REPAIR)
    ]


@pytest.mark.parametrize(
    ("names", "shown"), [(["t0"], "<code>t0</code>"), (["t0", "eta"], "<code>…</code>"), (["0.37"], "<code>…</code>")]
)
def test_a_row_holds_no_students_own_numbers(names, shown):
    findings = [Finding(code="factor", cause=True, params={"name": name}) for name in names]
    results = [result_of(task("run", "failed", findings=[finding])) for finding in findings]
    assert f"Each step of {shown} is half" in section(class_page(results, OUTLINE, []), "mistakes")


def test_the_distribution_puts_each_edge_in_the_bin_above():
    results = [result_of(task("data", "failed", score)) for score in (0, 0.99, 1, 7, 9, 10)]
    assert tally.distribution(results) == [2, 1, 0, 0, 0, 0, 0, 1, 0, 2]


def test_our_faults_and_unreadable_files_lower_no_figure():
    graded = [result_of(task("data", status)) for status in ("passed", "follow_through", "error", "missing")]
    results = [*graded, result_of(task("data", "ungraded", None)), PDF]
    assert tally.pass_rates(results, OUTLINE) == [("data", 2, 1, 1)]
    assert tally.fairly_scored(results) == graded


def test_what_needs_a_person():
    marked = result_of(task("why", "manual", 5), student="marked")
    attention = section(class_page([mixed_result(), PDF, marked], OUTLINE, ["s02 handed in twice."]), "attention")
    for part in ("Explain the schedule (1)", ">table<", "This is a PDF.", "s02 handed in twice."):
        assert part in attention
    assert "marked.html" not in attention


def test_the_teacher_sees_the_repair_in_the_results_language():
    mistakes = section(class_page([mixed_result("es")], OUTLINE, []), "mistakes")
    assert (
        f">{REPAIR.strip()}<" in mistakes and "Los errores de la clase" in mistakes and "reports/s01.html" in mistakes
    )


@pytest.mark.parametrize("results", [[], [PDF], [result_of()]])
def test_a_class_with_no_marks_still_has_a_page(results):
    assert f"<output>{len(results)}</output>" in class_page(results, OUTLINE, [])


def test_names_and_notices_stay_text():
    html = class_page([hostile_result()], OUTLINE, [HOSTILE])
    assert "<img" not in html and html.count("</script>") == 1
    assert html.replace("\n", "").isprintable()
