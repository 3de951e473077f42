"""What a question's words rule out, and what counts as a guard."""

import pytest

from grader.dialects.prose import as_read
from grader.dialects.vocabulary import DIVISOR, TIE
from grader.edits.guards import with_guards
from grader.exercise.derived.leniency import allowed_negative, fixes_guard, settles, speaks_of_an_edge
from grader.exercise.derived.ties import other_sorts


@pytest.mark.parametrize(
    ("topic", "prose", "settled"),
    [
        (DIVISOR, "Standardise each column.", False),
        (DIVISOR, "Use the population standard deviation. Any library will do.", True),
        (DIVISOR, "Either ddof is fine.", False),
        (TIE, "Ties go to the smallest label.", True),
        (DIVISOR, "Scale both columns by the population standard deviation.", True),
        (DIVISOR, "Usa la varianza che divide per il numero di righe.", True),
        (TIE, "You may assume that there are no ties.", False),
        (TIE, "Assume that no distances tie. En caso de empate, gana la menor etiqueta.", True),
        (TIE, "Break ties arbitrarily.", False),
    ],
)
def test_a_difference_is_forgiven_unless_ruled_out(topic, prose, settled):
    assert settles(topic, prose) == settled


@pytest.mark.parametrize(
    ("prose", "spoken_of"),
    [
        ("A centre without points stays where it is.", True),
        ("Return 0 if either has norm 0.", True),
        ("Assume that the list is not empty.", False),
        ("Se la colonna è costante, restituisci zero.", True),
        ("Count from 0, without loops.", False),
    ],
)
def test_an_edge_is_probed_only_where_it_is_spoken_of(prose, spoken_of):
    assert speaks_of_an_edge(prose) == spoken_of


def test_only_a_stated_guard_is_fixed():
    assert fixes_guard("Add 1e-9 to each variance.")
    assert not fixes_guard("Add a small number, such as 1e-9.")


def test_a_rate_or_a_tolerance_is_no_guard():
    cells = ["eps = 1e-6\nrate = 1e-6", "y = log(p + eps) * rate / clip(q, 1e-8, 1) if gap < 1e-7 else 0"]
    assert with_guards(cells, 1e-30) == ["eps = 1e-30\nrate = 1e-6", cells[1].replace("1e-8", "1e-30")]


@pytest.mark.parametrize(
    ("prose", "names"),
    [
        ("The values may be negative.", ["y", "v"]),
        ("`y` can be negative.", ["y"]),
        ("Neither can be negative: both are then 0.", []),
        ("The result `tau` may be negative.", []),
    ],
)
def test_only_what_the_question_allows_is_made_negative(prose, names):
    assert allowed_negative(prose, ["y", "v"]) == names


@pytest.mark.parametrize(
    "words", ["the maximum\n  likelihood variance", "**divide** by $n_c$", "the *sample* variance"]
)
def test_a_phrase_is_read_across_lines_and_emphasis(words):
    assert settles(DIVISOR, as_read(f"Use {words}."))


@pytest.mark.parametrize(
    ("code", "left_open"),
    [
        ("np.bincount(y[np.argsort(d)[:k]]).argmax()", True),
        ("np.bincount(y[np.argsort(d, kind='stable')[:k]]).argmax()", False),
        ("np.argsort(d)[:k]", False),
    ],
)
def test_a_rule_for_a_tied_vote_settles_no_tie_in_the_ranking_before_it(code, left_open):
    assert (other_sorts(code) != code) == left_open
