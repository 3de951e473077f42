import pytest

from grader.checking.replay import Run, cells_to_grade, in_doubt


def graded(history, ids=True):
    """`history` is written as `cell: text`."""
    pairs = [entry.split(": ", 1) for entry in history]
    runs = [Run(number, text, cell if ids else None) for number, (cell, text) in enumerate(pairs, 1)]
    return [run.text for run in cells_to_grade(runs, {"answer", "f"})]


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize(
    ("history", "cells"),
    [
        (["a: answer = 1 + 1", "a: answer = 1 + 2"], ["answer = 1 + 2"]),
        (["a: answer = (1 + 1", "a: answer = (1 + 2)"], ["answer = (1 + 2)"]),
        (["a: answer = 1", "b: answer = other_thing(x, y)"], ["answer = 1", "answer = other_thing(x, y)"]),
        (["a: x = 1", "b: y = x"] * 3, ["x = 1", "y = x"]),
        (["a: rng.seed(1)", "b: x = rng.draw()", "a: rng.seed(1)"], ["rng.seed(1)", "x = rng.draw()", "rng.seed(1)"]),
        (["a: def f(): 1", "b: y = f()", "a: def f(): 2"], ["def f(): 2", "y = f()", "def f(): 2"]),
        (["a: y = sqrt(2)", "b: from math import sqrt", "a: y = sqrt(2)"], ["from math import sqrt", "y = sqrt(2)"]),
        (["a: x = 1", "b: grader.check('x')"], ["x = 1"]),
    ],
)
def test_each_cell_counts_as_it_was_last_run(history, cells, ids):
    assert graded(history, ids) == cells


def test_cells_that_look_alike_are_kept_apart_by_their_ids():
    assert graded(["a: answer = 1", "b: answer = 2"]) == ["answer = 1", "answer = 2"]


def test_of_a_stopped_cell_only_definitions_run_and_on_their_own_lines():
    text = "import os\nwhile True:\n    pass\n@cache\ndef f():\n    return 1\nf()"
    [cell] = cells_to_grade([Run(7, text, stopped=True)], set())
    assert (cell.number, cell.text) == (7, "import os\n\n\n@cache\ndef f():\n    return 1\n")


RIGHT = "def f(theta, X, y):\n    errors = X @ theta - y\n    return (errors**2).mean()"


@pytest.mark.parametrize(
    "edits",
    [
        [RIGHT.replace("y):", "y)")],
        [RIGHT.replace("def f", "def cost")],
        ["def f(a, b, c):\n    return 0", "def f(a, b, c):\n    return 0 +", "def g(a, b, c):\n    return 1"],
    ],
)
@pytest.mark.parametrize("later_cell", [None, "a"])
def test_no_earlier_text_counts_even_if_its_cell_is_not_known(edits, later_cell):
    runs = [Run(1, RIGHT), *(Run(number, text, later_cell) for number, text in enumerate(edits, 2))]
    assert [run.text for run in cells_to_grade(runs, {"f"})] == edits[-1:]


def test_an_answer_is_in_doubt_if_a_later_run_may_have_been_of_its_cell():
    check, other = Run(2, "import grader\ngrader.check('f')", "b"), Run(3, "print('gone')", "c")
    assert [len(in_doubt(runs, {"f"})) for runs in ([Run(1, RIGHT), check], [Run(1, RIGHT), check, other])] == [0, 1]
    assert in_doubt([Run(1, RIGHT, "a"), check, other], {"f"}) == []
