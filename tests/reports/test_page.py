import re
from html import unescape

import pytest

from grader.core.model import Finding
from grader.core.settings import LANGUAGES
from grader.reports.page import report_page, task_fragment
from grader.reports.templating import asset
from tests.reports.samples import OUTLINE, REPAIR, TITLES, hostile_result, mixed_result, result_of, task


def text_of(html: str) -> str:
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", html, flags=re.DOTALL)).split())


@pytest.mark.parametrize(
    "part",
    [
        "Score incomplete 24.5 / 80",
        "Graded automatically: 26.5 / 60",
        "Late penalty: −2",
        "Fix this first ✗ Batch descent",
        "▸ 4 slope = 1 / m",
        "Expected[0.9, 2.3]",
        "return total / 0",
        "The cells were run out of order.",
        "Look at the right branch.",
        "Smaller steps settle down.",
        "This is not a zero",
        "✗ first wrong",
    ],
)
def test_the_page_tells(part):
    assert part in text_of(report_page(mixed_result(), OUTLINE))


def test_what_is_for_teachers_stays_out():
    result = mixed_result()
    for html in [report_page(result, OUTLINE), *(task_fragment(each, result, OUTLINE) for each in result.tasks)]:
        assert REPAIR.strip() not in html


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_key_shows_in_place_of_its_words(lang):
    html = report_page(mixed_result(lang), OUTLINE)
    assert f'<html lang="{lang}">' in html
    assert not re.search(r"\b(report|status|picture|task)\.\w|\{\w+\}", text_of(html))


@pytest.mark.parametrize("result", [mixed_result(), result_of(*(task(name, "missing") for name in TITLES))])
def test_every_task_has_one_anchor_and_every_link_leads_to_one(result):
    html = report_page(result, OUTLINE)
    anchors = re.findall(r' id="task-(\w+)"', html)
    assert sorted(anchors) == sorted(TITLES)
    assert set(re.findall(r'href="#task-(\w+)"', html)) <= set(anchors)


def test_a_follow_through_links_to_its_root():
    assert re.search(r'earlier mistake, from:\s*<a href="#task-descent">', report_page(mixed_result(), OUTLINE))


def test_a_provisional_score_says_what_it_waits_for():
    waiting = [Finding(code="fix-first", params={"task": "descent"})]
    result = result_of(
        task("descent", "failed"), task("run", "failed", root="descent", provisional=True, findings=waiting)
    )
    text = text_of(report_page(result, OUTLINE))
    assert "Score provisional" in text and "provisional until you fix: Batch descent" in text


def test_marked_prose_completes_the_score():
    text = text_of(report_page(result_of(task("why", "manual", 7, answer="Because.")), OUTLINE))
    assert "Marked by a person" in text and "incomplete" not in text


def test_an_unreadable_file_is_explained_once():
    result = result_of(task("data", "missing"), unreadable=Finding(code="own", message="This is a PDF."))
    text = text_of(report_page(result, OUTLINE))
    assert text.count("This is a PDF.") == 1 and "Not answered" not in text


def test_a_student_s_text_stays_text():
    result = hostile_result()
    for html in (report_page(result, OUTLINE), task_fragment(result.tasks[0], result, OUTLINE)):
        assert "<img" not in html and 'onerror="' not in html and html.count("</style>") == 1
        assert html.replace("\n", "").isprintable()
        assert '<img src=x onerror="alert(1)">' in text_of(html)


def test_a_fragment_styles_nothing_outside_itself():
    rules = re.sub(r"/\*.*?\*/|@media[^{]*\{", "", str(asset("task.css")))
    selectors = [selector.split()[0] for group in re.findall(r"([^{}]+)\{", rules) for selector in group.split(",")]
    assert set(selectors) == {".tc"}
