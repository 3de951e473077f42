import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from grader.core.settings import LANGUAGES
from grader.reports.overview import FIRST_ROWS, class_page
from grader.reports.page import report_page
from tests.reports.samples import OUTLINE, factor_finding, hostile_result, mixed_result, result_of, task

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
ODD_NAME = "Núñez 李 #1 50%25 & <b>"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, "--disable-gpu", "--no-first-run"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page offline at a phone's width, and fails if it logs an error or asks for anything but a page."""
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def open_page(html):
        (tmp_path / "index.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "index.html").as_uri())
        return page

    yield open_page
    page.close()
    assert problems == []


@pytest.mark.parametrize("result", [*map(mixed_result, LANGUAGES), hostile_result("W" * 150)])
def test_pages_fit_a_phone(visit, result):
    for html in (report_page(result, OUTLINE), class_page([result], OUTLINE, [])):
        assert visit(html).evaluate("document.documentElement.scrollWidth") == 360


def test_the_table_sorts_searches_and_links(visit, tmp_path):
    odd = result_of(task("data", "failed", 0.5, findings=[factor_finding()]), student=ODD_NAME)
    others = [result_of(task("data", "failed", 1 + n / 50), student=f"s{n}") for n in range(FIRST_ROWS + 20)]
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "Núñez #1 50%25.html").write_text("<title>found</title>")
    linked = result_of(task("data", "failed", 2), student="Núñez #1 50%25")
    page = visit(class_page([odd, linked, *others], OUTLINE, []))
    names = page.locator("tbody th:visible")

    expect(names).to_have_count(FIRST_ROWS)
    page.get_by_role("button", name="Score").click()
    expect(names.first).to_have_text(ODD_NAME)
    page.get_by_role("button", name="Score").click()
    expect(names.first).to_have_text(others[-1].student)
    page.get_by_role("searchbox").fill("factor")
    expect(names).to_have_text([ODD_NAME])
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Show all").click()
    expect(names).to_have_count(len(others) + 2)
    page.get_by_role("searchbox").fill("NUNEZ")
    expect(names).to_have_count(2)
    names.first.get_by_role("link").click()
    expect(page).to_have_title("found")


def test_absent_students_have_rows_and_back_keeps_the_search(visit, tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports" / "team_7.html").write_text("<title>found</title>")
    results = [result_of(task("data", "failed", 2), student=name) for name in ("team_7", "s02")]
    page = visit(class_page(results, OUTLINE, [], names={"team_7": ["José Núñez"]}, absent=["Única, Sé"]))
    rows = page.locator("tbody tr")
    expect(rows).to_contain_text(["s02", "team_7", "no hand-in"])
    page.get_by_role("searchbox").fill("se unica")
    expect(rows).to_contain_text(["Única, Sé"])
    page.get_by_role("searchbox").fill("nunez, jose")
    rows.get_by_role("link").click()
    expect(page).to_have_title("found")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("nunez, jose")
    expect(rows).to_have_text([re.compile("team_7")])
