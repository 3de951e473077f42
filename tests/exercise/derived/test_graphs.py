"""An undirected graph is drawn afresh with its build kept."""

import numpy as np
import pytest

from grader.exercise.derived.graphs import varied_graph
from grader.observer.invoke import revived
from grader.observer.recording.arguments import plain

ROADS = {"a": {"b": 4, "c": 9}, "b": {"a": 4, "c": 2, "d": 7}, "c": {"a": 9, "b": 2}, "d": {"b": 7}, "e": {}}
FORMS = [dict, list, set, lambda roads: list(roads.items())]


def drawn(graph, seed):
    return revived(varied_graph(plain(graph), np.random.default_rng(seed)), globals().get)


@pytest.mark.parametrize("form", FORMS)
def test_it_keeps_its_form_its_degrees_and_its_symmetry(form):
    graph = {town: form(roads) for town, roads in ROADS.items()}
    others = [drawn(graph, seed) for seed in range(6)]
    assert any(each != graph for each in others)
    for other in others:
        assert [*other] == [*graph] and {*map(type, other.values())} == {type(graph["a"])}
        assert sorted(map(len, other.values())) == [0, 1, 2, 2, 3]
        roads = {town: dict.fromkeys(each) if form in (list, set) else dict(each) for town, each in other.items()}
        assert all(roads[to][town] == length for town in roads for to, length in roads[town].items())


def test_a_directed_one_stays_as_it_is():
    steps = {0: [1, 2], 1: [2], 2: []}
    assert all(drawn(steps, seed) == steps for seed in range(6))
