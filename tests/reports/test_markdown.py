import re

import pytest

from grader.reports.markdown import safe_markdown
from grader.reports.page import report_page
from tests.reports.samples import OUTLINE, result_of, task


def test_an_answer_is_rendered_in_the_report():
    answer = "**Fast**\n\n| a | b |\n|-|-|\n| 1 | 2 |"
    page = report_page(result_of(task("why", "manual", None, answer=answer)), OUTLINE)
    assert "<strong>Fast</strong>" in page and "<td>2</td>" in page


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) ![a](pixel.png) <mailto:alert>",
        "[alert]: page.html",
        "$<b onclick=alert(1)>$\n\n$$<img src=alert>$$",
        '```"><img src=x>\nalert\n```',
    ],
)
def test_nothing_loads_links_or_runs_and_no_text_is_lost(text):
    html = safe_markdown(text)
    assert set(re.findall(r"<(\w+)", html)) <= {"p", "span", "div", "pre", "code"} and "alert" in html


def test_a_formula_keeps_its_stars():
    assert "2*x*y" in safe_markdown("so $2*x*y$ grows")
