"""The probes are fair for any course secret, and the statement's own examples hold."""

import re
import textwrap
from pathlib import Path

import numpy as np
import pytest

from grader.core.compare import same
from grader.exercise.key import Key, draw_probes, read
from grader.exercise.loading import load_exercise
from grader.pictures import Chart
from reference_solutions.boosting_objectives import solution
from tests import answers

EXERCISE = load_exercise("boosting-objectives")
TASKS = {task.id: task for task in EXERCISE.tasks}
SECRETS = [f"course {number}" for number in range(3)]

# Other right answers: the opposite side of every choice that the statement leaves open, and sums with other rounding.
OTHERWISE = {
    "np.argmin(errors)": "len(errors) - 1 - np.argmin(errors[::-1])",
    "in enumerate(X.T)": "in reversed(list(enumerate(X.T)))",
    "for threshold in (values[:-1] + values[1:]) / 2": "for threshold in ((values[:-1] + values[1:]) / 2)[::-1]",
    "h[side].sum() >=": "h.sum() - h[~side].sum() >=",
    "g[side].sum()": "g.sum() - g[~side].sum()",
    "gain < gamma": "gain <= gamma",
    '] < tree["threshold"]': '] <= tree["threshold"]',
}


def otherwise():
    text, names = Path(solution.__file__).read_text("utf-8"), {}
    for old, new in OTHERWISE.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    exec(text, names)
    return names


@pytest.fixture(scope="module", params=SECRETS)
def key(request):
    """Of the secret probes alone."""
    probes = {id: [p for p in draw_probes(task, request.param) if p.secret] for id, task in TASKS.items()}
    return Key(EXERCISE.tasks, probes, EXERCISE.reference)


def test_no_probe_hangs_on_a_choice_that_is_left_open(key):
    other = otherwise()
    for task in EXERCISE.tasks:
        for case, probe in enumerate(key.probes[task.id]):
            assert same(read(task, probe, other[task.id](*probe.args)), key.expected(task, (), case)), (task.id, case)


def test_the_secret_probes_alone_expose_every_mistake(key):
    for task in EXERCISE.tasks:
        cases = range(len(key.probes[task.id]))
        for mistake in task.mistakes:
            alike = (same(key.expected(task, (mistake.id,), case), key.expected(task, (), case)) for case in cases)
            assert not all(alike), mistake.id


@pytest.mark.parametrize("task", [task for task in EXERCISE.tasks if task.picture], ids=lambda task: task.id)
def test_a_mistake_is_drawn_with_words_in_every_language(task):
    key, drawn = Key([task], {task.id: draw_probes(task, None)}, EXERCISE.reference), []
    for case, probe in enumerate(key.probes[task.id]):
        got, want = key.expected(task, (task.mistakes[0].id,), case), key.expected(task, (), case)
        drawn += [] if same(got, want) else task.picture(got, want, *probe.args)
    assert drawn
    labels = {picture.title for picture in drawn}
    for chart in (picture for picture in drawn if isinstance(picture, Chart)):
        assert {"student", "reference"} <= {series.role for series in chart.series}
        labels |= {label for label in (chart.x_label, chart.y_label) if label.startswith("picture.")}
    for lang in "en", "es", "it":
        assert labels <= EXERCISE.outline.words[lang].keys()


@pytest.mark.parametrize("lang", ["en", "es", "it"])
@pytest.mark.parametrize("answer", [vars(solution), otherwise()], ids=["solution", "otherwise"])
def test_the_statement_shows_agreement_with_the_library(lang, answer, capsys):
    blocks = re.findall(r"^    (?:params =|import xgboost)(?:.*\n(?=\n?    )\n?)*.*", _text(lang, "train"), re.M)
    exec(textwrap.dedent("\n".join(blocks)), dict(answer))
    assert float(capsys.readouterr().out.split()[0]) < 1e-5


def _text(lang, task):
    return EXERCISE.statements[lang].sections[task][1]


def test_the_statements_figures():
    assert np.array(solution.fair(np.zeros(2), np.array([1.0, 0.0]))).tolist() == [[0.5, 0], [0.25, 1]]
    assert solution.early_stopping([5, 3, 4, 3, 1], 2) == (2, 4)


WALK = """
def walk(tree, row):
    if "left" not in tree:
        return tree["value"]
    return walk(tree["left" if row[tree["feature"]] > tree["threshold"] else "right"], row)
"""
BOTH_WALK = {
    "output(tree, row) for": "walk(tree, row) for",
    'predict_margin([tree], X, 0, params["eta"])': 'params["eta"] * np.array([walk(tree, row) for row in X])',
}


@pytest.mark.parametrize(
    ("edits", "lost"),
    [
        (BOTH_WALK, {"predict_margin"}),
        ({**BOTH_WALK, "(logistic, 0.0)": "(logistic, 0.5)"}, {"predict_margin", "train"}),
    ],
)
def test_a_mistake_in_a_shared_helper_costs_once_and_hides_no_other(edits, lost, grader_for, tmp_path):
    text = answers.edited(answers.solution(EXERCISE.name), edits, before=WALK)
    assert set(answers.lost(grader_for(EXERCISE.name).grade(answers.save(tmp_path, text)))) == lost


@pytest.mark.parametrize(
    "edits",
    [
        {"return base + eta * totals": "out = np.full(len(X), base)\n    out[:] = out + eta * totals\n    return out"},
        {'while tree.get("left")': 'while not tree.get("value")'},
    ],
)
def test_an_integer_base_and_a_leaf_of_0_are_charged_where_they_go_wrong(edits, grader_for, tmp_path):
    text = answers.edited(answers.solution(EXERCISE.name), edits)
    assert list(answers.lost(grader_for(EXERCISE.name).grade(answers.save(tmp_path, text)))) == ["predict_margin"]


def test_a_teacher_sees_a_mend_with_the_librarys_usual_name(grader_for, tmp_path):
    text = answers.edited(answers.solution(EXERCISE.name), {"np.exp(": "math.exp("}, before="import math")
    [finding, *_] = answers.task(grader_for(EXERCISE.name).grade(answers.save(tmp_path, text)), "sigmoid").findings
    assert "np.exp(" in finding.repair
