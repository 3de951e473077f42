"""Each dialect's questions, points and tests, and what its starter shows."""

import nbformat
import pytest

from grader.core.errors import ExerciseError
from grader.dialects.markers import split
from grader.dialects.prose import headings
from grader.dialects.reader import read_solution_notebook
from grader.exercise.derived.data import data_of
from grader.exercise.derived.parts import asked_in
from tests.notebooks import NBGRADER, OTTER, write_notebook

PLAIN = '''
# %% [markdown]
# Means (9 points)
# %%
import math

def show(x):
    print(x)
# %% [markdown]
## 1. A running mean (3 points)
Write `Mean(start)` with `add(start)`. It keeps the count in `n`.
# %%
class Mean:
    def __init__(self, start=0):
        self.start = start

    def add(self, start):
        """Take one more in."""
        # the trick
        self.n = 41 + 1
# %% [markdown]
## 2. Use it [2 pts]
For each `k` up to 3, with `rate = 2`, store the roots in `roots`.
# %%
rate = 2
roots = []
for k in range(3):
    roots.append(math.sqrt(k * rate))
# %% [markdown]
**Question 3** (4 points) Why?

**Answer:** because of Welford.
'''


def read(tmp_path, text, edits=()):
    return read_solution_notebook(write_notebook(tmp_path / "hw.ipynb", text, edits))


def starter(notebook):
    return "\n".join(cell.starter or "" for cell in notebook.cells)


def summary(notebook):
    return [(q.id, q.points, q.manual, [test.points for test in q.tests]) for q in notebook.questions]


def test_an_nbgrader_answer_is_worth_its_test_cells(tmp_path):
    notebook = read(tmp_path, NBGRADER)
    assert summary(notebook) == [("evens", 4, False, [3, 1]), ("total", 2, False, [2]), ("part-c", 1.5, True, [])]
    assert "assert evens(2)" in starter(notebook)
    assert [text for text in ("2 * i", "114", "Every term", "BEGIN") if text in starter(notebook)] == []
    assert notebook.questions[2].scheme == "Every term is."


def test_otter_shares_the_points_that_no_test_claims(tmp_path):
    notebook = read(tmp_path, OTTER)
    assert summary(notebook) == [("q1", 4, False, [1, 2, 1]), ("q2", 1, True, [])]
    assert [test.has_hidden_lines for test in notebook.questions[0].tests] == [False, False, True]
    assert "def cube(x):\n    ...\n" in starter(notebook)
    assert [text for text in ("x * x", "5.25", "is odd", "QUESTION") if text in starter(notebook)] == []


def test_without_markers_headings_say_what_is_an_answer(tmp_path):
    notebook = read(tmp_path, PLAIN)
    assert [(q.points, q.manual) for q in notebook.questions] == [(3, False), (2, False), (4, True)]
    assert all(text in starter(notebook) for text in ("print(x)", "self.start = start", "Take one more in."))
    assert [text for text in ("41", "the trick", "sqrt", "Welford") if text in starter(notebook)] == []
    running, use, _ = asked_in(notebook)
    assert (list(running.definitions), running.attributes & {"n", "start"}) == (["Mean"], {"n"})
    assert use.variables == ["roots"]


@pytest.mark.parametrize(
    ("solved", "given"),
    [
        ("a, b = f(x=1) # SOLUTION", "a, b = ..."),
        ("if a == 1:\n    g(a == 1)  #SOLUTION", "if a == 1:\n    ..."),
        ("np.random.seed(1) # SEED\nx = 1", "x = 1"),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n""" # BEGIN PROMPT\nx = ...\n"""; # END PROMPT',
            "x = ...",
        ),
        ("# begin solution\nx = 1\n# end solution", "# YOUR CODE HERE\nraise NotImplementedError"),
    ],
)
def test_a_marked_solution_is_cut_out(solved, given):
    assert split(solved).text == given


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("## Tarea 2 (1,5 puntos)", [("Tarea 2", 1.5)]),
        ("### Fit - 3 marks", [("Fit", 3)]),
        ("## Fit\nUse 20 points of the grid.", [("Fit", None)]),
        ("## Fit\nDo it. **[4 points]**", [("Fit", 4)]),
        ("```python\n# not a heading (2 points)\n```", []),
    ],
)
def test_points_are_read_as_teachers_write_them(text, found):
    assert headings(text) == found


@pytest.mark.parametrize(
    ("text", "edits", "message"),
    [
        (NBGRADER, {"### END HIDDEN TESTS\n": ""}, "cell 3, line 2: the region that begins here never ends"),
        (NBGRADER, {"sum(evens(n))": "sum(evens(n)"}, "cell 6, line 3: SyntaxError"),
        (OTTER, {"name: q1\n": ""}, "cell 1: the question has no `name`"),
        (OTTER, {"points: 4": "points: 1"}, "have more points than the question"),
    ],
)
def test_a_fault_is_told_with_its_cell(tmp_path, text, edits, message):
    with pytest.raises(ExerciseError, match=message):
        read(tmp_path, text, edits)


def test_students_get_only_the_data_that_they_need(tmp_path):
    for name in "data/rows.csv", "key.csv", "out.csv", "grades.csv", "tools.py":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1")
    edits = {
        "    if n < 1:": "    import tools; open('data/rows.csv'); open('out.csv', 'w')\n    if n < 1:",
        "== 114": "== 114 and open('key.csv')",
    }
    data = data_of(read(tmp_path, NBGRADER, edits))
    assert (sorted(data.files), data.private) == (["data/rows.csv", "key.csv", "tools.py"], {"key.csv", "tools.py"})


@pytest.mark.parametrize(
    ("words", "given"),
    [
        ("For each of `sizes`, find the mean.", True),
        ("Store the three best in `sizes`, and find their mean.", False),
        ("Define `sizes` as 5, 10 and 20.", False),
    ],
)
def test_values_that_the_words_take_as_known_are_handed_out(tmp_path, words, given):
    text = f"# %% [markdown]\n## Sizes (2 points)\n{words}\n# %%\nsizes = [5, 10, 20]\n# %%\nmean = sum(sizes) / 3\n"
    starter = "\n".join(cell.starter for cell in read(tmp_path, text).cells)
    assert ("[5, 10, 20]" in starter, "sum(sizes)" in starter) == (given, False)


def test_a_marked_cell_of_an_otter_question_is_an_answer_without_a_solution_block(tmp_path):
    cells = ["[raw]\n# # BEGIN QUESTION\n# name: q1", "[markdown]\nWrite `half`.", "[raw]\n# # END QUESTION"]
    cells.insert(2, "\ndef half(x):\n    return x / 2  # SOLUTION")
    notebook = read(tmp_path, "".join(f"# %% {cell}\n".replace("%% \n", "%%\n") for cell in cells))
    assert [list(each.definitions) for each in asked_in(notebook)] == [["half"]]


def test_a_task_cell_does_not_inherit_the_mark_scheme_above_it(tmp_path):
    def cell(text, **flags):
        return nbformat.v4.new_markdown_cell(text, metadata={"nbgrader": flags})

    scheme = "\n=== BEGIN MARK SCHEME ===\n{}\n=== END MARK SCHEME ==="
    cells = [
        cell("## Why\nWhy scale?" + scheme.format("speed")),
        cell("It converges.", grade=True, solution=True, grade_id="why", points=2),
        cell("Comment your code." + scheme.format("tidy"), task=True, grade_id="style", points=1),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "hw.ipynb")
    why, style = read_solution_notebook(tmp_path / "hw.ipynb").questions
    assert ("speed" in why.scheme, style.scheme, style.prose) == (True, "tidy", "Comment your code.")


@pytest.mark.parametrize("words", ["Add them up and store that in `total`.", "What is their sum? Store it in `total`."])
def test_an_answer_that_the_words_ask_for_is_withheld_though_no_heading_has_points(tmp_path, words):
    notebook = read(tmp_path, f"# %%\nsizes = [5, 10]\n# %% [markdown]\n## Sum\n{words}\n# %%\ntotal = sum(sizes)\n")
    assert ("[5, 10]" in starter(notebook), "sum(sizes)" in starter(notebook)) == (True, False)
