"""A graph that is written as a dict of each node's neighbours, and others of the same build."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.exercise.derived.shapes import arrays_in
from grader.observer.invoke import TAG

Graph = dict[Any, Any]
Edges = dict[tuple[Any, Any], Any]  # with each one's weight, or None
SPREAD = 8, 24  # whole weights grow by such a factor, so that two paths are seldom equally long


def is_graph(value: dict[Any, Any]) -> bool:
    """Its entries name its own keys, so what one holds may have to agree with another."""
    named = [array for item in value.values() for steps, array in arrays_in(item) if steps in ((), (0,), (("keys",),))]
    return bool(named) and all(array.ndim == 1 and set(array.tolist()) <= value.keys() for array in named)


def varied_graph(graph: Graph, rng: np.random.Generator) -> Graph:
    """An undirected one with its nodes renamed, and at times with other weights. Any other stays as it is."""
    edges: Edges = {(node, to): weight for node, entry in graph.items() for to, weight in _links(entry)}
    simple = len(edges) == sum(len(_links(entry)) for entry in graph.values())
    if not simple or any(edges.get((to, node), ...) != weight for (node, to), weight in edges.items()):
        return graph
    nodes = [*graph]
    former = dict(zip(nodes, (nodes[at] for at in rng.permutation(len(nodes))), strict=True))
    renamed = {old: new for new, old in former.items()}
    weights = _reweighted(edges, rng) if rng.integers(3) else edges
    in_order = all(_is_sorted([to for to, _ in _links(entry)]) for entry in graph.values())
    order: Callable[..., list[Any]] = sorted if in_order else list
    return {
        new: _like(graph[old], order((renamed[to], weights[old, to]) for to, _ in _links(graph[old])))
        for new, old in former.items()
    }


def _is_sorted(nodes: list[Any]) -> bool:
    return len({*map(type, nodes)}) < 2 and nodes == sorted(nodes)


def _reweighted(edges: Edges, rng: np.random.Generator) -> Edges:
    """Weights of at most 1 may be probabilities, which have sums to keep."""
    if not all(type(each) in (int, float) for each in edges.values()) or max(edges.values(), default=0) <= 1:
        return edges
    found: Edges = {}
    for (node, to), weight in edges.items():
        new = round(weight * rng.uniform(*SPREAD)) if type(weight) is int else round(weight * rng.uniform(0.5, 1.5), 3)
        found[node, to] = found.get((to, node), new)
    return found


def _links(entry: Any) -> list[tuple[Any, Any]]:
    """Each neighbour with its weight. An entry of another form leads nowhere."""
    match entry:
        case dict() if TAG not in entry:
            return [*entry.items()]
        case {"items": list(items)} | list(items) if all(isinstance(each, int | str) for each in items):
            return [(each, None) for each in items]
        case list() if all(isinstance(each, dict) and len(each.get("items", ())) == 2 for each in entry):
            return [(each["items"][0], each["items"][1]) for each in entry]
    return [(None, None)]


def _like(entry: Any, links: list[tuple[Any, Any]]) -> Any:
    if isinstance(entry, dict):
        return {**entry, "items": [to for to, _ in links]} if TAG in entry else dict(links)
    return [to if weight is None else {TAG: "tuple", "items": [to, weight]} for to, weight in links]
