import io
import re

import pytest
from rich.console import Console

from grader.core.model import Finding
from grader.reports.terminal import show, task_text
from tests.reports.samples import OUTLINE, REPAIR, TITLES, hostile_result, mixed_result, result_of, task


def shown(result, **options) -> str:
    console = Console(file=io.StringIO(), **{"width": 100, "force_terminal": False, **options})
    show(result, OUTLINE, console)
    return console.file.getvalue()


def test_a_task_reads_like_a_compiler_s_message():
    result = mixed_result()
    expected = """\
✗ Batch descent (descent) · Not right · 4.5 / 10

  Each step of `descend` is half as long as it should be.
  --> cell 7, line 4
    2 |     for _ in range(steps):
    3 |         errors = X @ theta - y
  > 4 |         slope = 1 / m * errors.sum()
    5 |     return theta
  Call:     descend([[1, 2], [1, 3]], [4, 5], 0.1)
  Expected: [0.9, 2.3]
  Got:      [0.45, 1.15]
  Hint: Differentiate the square: what comes down in front?"""
    assert task_text(result.tasks[1], result, OUTLINE) == expected
    assert expected in shown(result)


def test_the_report_lists_every_task_and_ends_with_what_to_fix():
    text = shown(mixed_result())
    assert re.findall(r"^  \S (\w+) +\S+ / 10", text, re.MULTILINE) == list(TITLES)
    assert "Score: 24.5 / 80 · incomplete" in text
    assert "cell 8, line 2, in cost\n      return total / 0" in text
    assert text.splitlines()[-2] == "Fix this first: Batch descent (descent)"


def test_what_is_for_teachers_stays_out():
    text = shown(mixed_result())
    assert REPAIR.strip() not in text and "ADVICE" in text


def test_a_student_s_text_is_neither_markup_nor_an_escape():
    text = shown(hostile_result(), force_terminal=True, color_system="standard", width=300)
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", text)
    assert uncoloured.replace("\n", "").isprintable()
    assert r"[red]{number}\x1b[2J" in uncoloured


def test_an_untouched_starter_takes_a_few_lines():
    text = shown(result_of(*(task(f"t{index}", "missing") for index in range(30))))
    assert "29 tasks not answered: t1, t2" in text
    assert len(text.splitlines()) < 14


def test_an_unreadable_file_gets_its_sentence_alone():
    text = shown(result_of(task("data", "missing"), unreadable=Finding(code="own", message="This is a PDF.")))
    assert text == "Linear regression · s01.ipynb\n\n  This is a PDF.\n"


@pytest.mark.parametrize(("lang", "score"), [("es", "Puntuación: 24,5"), ("it", "Punteggio: 24,5")])
def test_a_narrow_terminal_in_another_language(lang, score):
    text = shown(mixed_result(lang), width=60)
    assert score in text
    assert max(map(len, text.splitlines())) <= 60


def test_output_that_is_not_utf_8():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    show(mixed_result("es"), OUTLINE, Console(file=stream))
    assert "Puntuación".encode("cp1252") in stream.buffer.getvalue()


def test_plain_output_tells_right_from_wrong():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    wrong = task("descent", "failed", findings=[Finding(code="own", message="θ → η²")])
    show(result_of(task("data", "passed", 10), wrong), OUTLINE, Console(file=stream))
    text = stream.buffer.getvalue().decode()
    assert "+ data" in text and "x descent" in text and "theta -> eta2" in text and "?" not in text


def test_a_cell_is_named_with_its_first_line():
    result = mixed_result()
    result.cell_starts = {7: "def descend(X, y):"}
    assert "cell 7, line 4 · the cell starts with `def descend(X, y):`" in shown(result)
