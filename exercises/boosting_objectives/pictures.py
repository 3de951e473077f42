"""Draws a wrong answer beside the right one. Each function takes the two, and then the call's arguments."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np

from grader.pictures import Box, Chart, Diagram, Role, Series
from grader.reading import numbers, same

Style = Literal["line", "points", "path"]
Node = dict[str, Any]


def _series(x: Any, y: Any, role: Role, style: Style) -> Series:
    x, y = np.broadcast_arrays(np.ravel(numbers(x)), np.ravel(numbers(y)))
    return Series(x.tolist(), y.tolist(), role, style, f"picture.{role}")


def _both(got: Any, want: Any, points_of: Callable[[Any], tuple[Any, Any]], style: Style) -> list[Series]:
    return [_series(*points_of(want), "reference", style), _series(*points_of(got), "student", style)]


def _along(x: np.ndarray, got: Any, want: Any, style: Style = "path") -> list[Series]:
    """One value for each row, in the order of x."""
    order = np.argsort(x)
    return _both(got, want, lambda values: (x[order], np.broadcast_to(numbers(values), x.shape)[order]), style)


def stump(got: Node, want: Node, x: np.ndarray, residuals: np.ndarray) -> Iterator[Chart]:
    def step(own: Node) -> tuple[list[Any], list[Any]]:
        return [x.min(), *[own["threshold"]] * 2, x.max()], [own["left_mean"]] * 2 + [own["right_mean"]] * 2

    data = _series(x, residuals, "data", "points")
    yield Chart("picture.stump", [data, *_both(got, want, step, "line")], "x", "picture.residual")


def fit(got: Any, want: Any, x: np.ndarray, y: np.ndarray, *_: Any) -> Iterator[Chart]:
    yield Chart("picture.fit", [_series(x, y, "data", "points"), *_along(x, got, want)], "x", "y")


def derivatives(got: Node, want: Node, y: np.ndarray, margin: np.ndarray) -> Iterator[Chart]:
    style: Style = "path" if len(np.unique(y)) == 1 else "points"  # rows with different y lie on different curves
    for part, title in ("g", "picture.gradient"), ("h", "picture.hessian"):
        if not same(got[part], want[part]):
            yield Chart(title, _along(margin, got[part], want[part], style), "picture.margin", part)


def probabilities(got: Any, want: Any, margin: np.ndarray) -> Iterator[Chart]:
    yield Chart("picture.probability", _along(margin, got, want), "picture.margin", "p")


def split(got: Node, want: Node, X: np.ndarray, g: np.ndarray, *_: Any) -> Iterator[Chart]:
    """Two cuts of one feature are drawn over the gradients; cuts of two features, in the plane of those two."""
    if not (got["split"] and want["split"]) or all(same(got[key], want[key]) for key in ("feature", "threshold")):
        return
    own, right = int(got["feature"]), int(want["feature"])
    across, up = X[:, right], g if own == right else X[:, own]
    height, width = [up.min(), up.max()], [across.min(), across.max()]
    own_cut = (got["threshold"], height) if own == right else (width, got["threshold"])
    cuts = [_series(want["threshold"], height, "reference", "line"), _series(*own_cut, "student", "line")]
    data = _series(across, up, "data", "points")
    yield Chart("picture.split", [data, *cuts], f"X[:, {right}]", "g" if own == right else f"X[:, {own}]")


def _wrong_node(own: Node, right: Node) -> tuple[Node, Node] | None:
    """The first node that differs, and its counterpart."""
    if not all(same(own.get(key), right[key]) for key in right.keys() - {"left", "right"}):
        return own, right
    if right["node"] == "leaf":
        return None
    return _wrong_node(own["left"], right["left"]) or _wrong_node(own["right"], right["right"])


def _box(node: Node, marked: Node) -> Box:
    def number(key: str) -> str:
        return f"{float(numbers(node[key])) + 0.0:.4g}"  # adding zero turns −0 into 0

    if node["node"] == "leaf":
        return Box([number("value")], marked=node is marked)
    lines = [f"x[{number('feature')}] < {number('threshold')}", f"gain {number('gain')}"]
    return Box(lines, [_box(node["left"], marked), _box(node["right"], marked)], node is marked)


def _diagrams(title: str, own: Node, right: Node) -> list[Diagram]:
    wrong = _wrong_node(own, right)
    return [Diagram(title, _box(own, wrong[0]), _box(right, wrong[1]))] if wrong else []


def tree(got: Node, want: Node, *_: Any) -> list[Diagram]:
    return _diagrams("picture.tree", got, want)


def trees(got: list[Node], want: list[Node], *_: Any) -> list[Diagram]:
    pairs = zip(got, want, strict=False)
    return [diagram for own, right in pairs for diagram in _diagrams("picture.first_wrong_tree", own, right)][:1]


def _by_trees(losses: Any) -> tuple[np.ndarray, Any]:
    return np.arange(np.size(losses)) + 1, losses


def losses(got: Any, want: Any, *_: Any) -> Iterator[Chart]:
    yield Chart("picture.losses", _both(got, want, _by_trees, "path"), "picture.trees", "picture.loss")


def stopping(got: Node, want: Node, losses: list[float], *_: Any) -> Iterator[Chart]:
    def chart(part: str) -> Chart:
        marks = _both(got, want, lambda own: (own[part], [min(losses), max(losses)]), "line")
        data = _series(*_by_trees(losses), "data", "path")
        return Chart(f"picture.{part}", [data, *marks], "picture.trees", "picture.loss")

    yield from (chart(part) for part in want if not same(got[part], want[part]))
