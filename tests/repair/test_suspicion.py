"""Values traced beside a right solution's say which line is in doubt, whatever the names and the style."""

import numpy as np
import pytest

from grader.core.observations import Place
from grader.edits.tracing import events_of, traced
from grader.observer.trail import TRACE, Trail, summary_of
from grader.repair.blame import chances
from grader.repair.comparison import Comparison
from grader.repair.counterparts import Counterparts
from grader.repair.suspicion import Suspicion

SOLUTION = """import numpy as np
def spread(values, weight):
    gaps = np.array(values) - np.mean(values)
    return np.sqrt(np.mean(gaps**2)) * weight"""
LOOPS = """def spread(xs, w):
    centre = sum(xs) / len(xs)
    total = 0
    for x in xs:
        total += (x - centre) ** 2
    root = (total / len(xs)) ** 0.5
    return w * root"""
CLASS = """class Spread:
    def fit(self, xs):
        self.centre = sum(xs) / (len(xs) + 1)
        self.squares = [(x - self.centre) ** 2 for x in xs]
        return self
def spread(xs, w):
    return w * (sum(Spread().fit(xs).squares) / len(xs)) ** 0.5"""
ARGUMENTS = [1.3, 7.7, 2.9, 4.6], 1.7


def run(source):
    sites, trail = [], Trail(24)
    exec(traced(source, sites), names := {TRACE: trail.note})
    return names["spread"](*ARGUMENTS), events_of(trail.take(), sites)


def compared(source, mistaken=None):
    return Comparison(0, run(source)[1], Counterparts(run(SOLUTION)[1]), mistaken and Counterparts(run(mistaken)[1]))


@pytest.mark.parametrize("source", [SOLUTION, LOOPS, CLASS])
def test_tracing_changes_no_result(source):
    exec(source, names := {})
    assert run(source)[0] == names["spread"](*ARGUMENTS)


def test_another_way_to_the_same_end_is_in_no_doubt():
    suspicion = Suspicion([compared(LOOPS)])
    assert suspicion.suspects == [] and {2, 5, 6} <= {place.line for place in suspicion.sound}


@pytest.mark.parametrize(
    ("source", "line"),
    [(LOOPS.replace("sum(xs) /", "max(xs) /"), 2), (CLASS, 3)],
)
def test_the_first_value_that_nothing_vouches_for_is_the_suspect(source, line):
    likelihood = chances(Suspicion([compared(source)]), "", {Place("", each) for each in range(9)})
    assert next(iter(likelihood)).line == line and sum(likelihood.values()) == pytest.approx(1)


def test_words_are_traced_too():
    assert summary_of(["ab", "cd"]) == summary_of(np.array(["cd", "ab"])) != summary_of(["ab", "ce"])


def test_a_known_mistake_is_where_its_values_first_appear():
    own = compared(LOOPS.replace("** 0.5", "** 2"), SOLUTION.replace("np.sqrt", "np.square"))
    assert Suspicion([own]).tainted.line == 6


def test_a_mend_that_spoils_a_right_value_only_offsets_the_slip():
    wrong = LOOPS.replace("w * root", "2 * w * root")
    suspicion = Suspicion([compared(wrong)])
    assert suspicion.is_offset(Place("", 6), [compared(wrong.replace("root = (", "root = 0.5 * ("))])
    assert not suspicion.is_offset(Place("", 7), [compared(LOOPS)])


def test_the_first_of_two_mends_makes_progress_and_another_edit_does_not():
    second = LOOPS.replace("w * root", "w + root")
    suspicion = Suspicion([compared(both := second.replace("x - centre", "x + centre"))])
    assert suspicion.progress([compared(second)]) > 0 >= suspicion.progress([compared(both.replace("** 2", "** 3"))])


def test_what_a_kernel_reports_may_be_anything():
    traced("a = b", sites := [])
    entries = [None, [9, ["", [1.0]]], [0, "text"], [0, ["", [2.0, "x"]]]]
    assert events_of(entries, sites) == [(sites[0], [2.0])]
