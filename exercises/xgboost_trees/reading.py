"""Reads splits and trees, and draws a wrong one beside the right one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.pictures import Box, Chart, Diagram, Series
from grader.reading import Answer, Mismatch, numbers, same, unpack, wrong_type

SPLIT = ("threshold", "gain", "left", "right")


def split(output: Any, *_: Any) -> dict[str, Any]:
    return unpack(output, "threshold", "gain")


def tree(output: Any, *_: Any, path: tuple[Any, ...] = ()) -> dict[str, Any]:
    """Only the keys that count, with each leaf's residuals sorted."""
    if not isinstance(output, dict):
        raise wrong_type(output, "dict", path)
    is_split = output.get("left") is not None or output.get("right") is not None
    for key in SPLIT if is_split else ["residuals"]:
        if output.get(key) is None:
            raise Mismatch("missing-key", path=path, got=output, key=repr(key))
    if not is_split:
        return {"node": "leaf", "residuals": np.sort(np.ravel(numbers(output["residuals"], (*path, "residuals"))))}
    children = {side: tree(output[side], path=(*path, side)) for side in ("left", "right")}
    return {"node": "split", "threshold": output["threshold"], "gain": output["gain"], **children}


def trees(output: Any, *_: Any) -> list[dict[str, Any]]:
    if not isinstance(output, list):
        raise wrong_type(output, "list")
    return [tree(each, path=(number,)) for number, each in enumerate(output)]


def update(leaf_values: Any, new_predictions: Any, new_residuals: Any) -> dict[str, Any]:
    if isinstance(leaf_values, dict) and set(leaf_values) == {"left", "right"}:
        leaf_values = [leaf_values["left"], leaf_values["right"]]
    return {"leaf_values": leaf_values, "new_predictions": new_predictions, "new_residuals": new_residuals}


def _first_wrong(own: dict[str, Any], right: dict[str, Any]) -> dict[str, Any] | None:
    if not all(same(own.get(key), value) for key, value in right.items() if key not in ("left", "right")):
        return own
    wrong = (_first_wrong(own[side], right[side]) for side in ("left", "right") if side in right)
    return next(filter(None, wrong), None)


def _box(node: dict[str, Any], marked: dict[str, Any] | None = None) -> Box:
    if node["node"] == "leaf":
        values = [f"{value:.3g}" for value in node["residuals"]]
        lines = [", ".join(values[at : at + 2]) for at in range(0, len(values), 2)]
        return Box(lines if len(lines) <= 4 else [*lines[:3], "…"], marked=node is marked)
    lines = [f"x < {float(numbers(node['threshold'])):.4g}", f"gain {float(numbers(node['gain'])):.4g}"]
    return Box(lines, [_box(node["left"], marked), _box(node["right"], marked)], node is marked)


def tree_pictures(got: Any, want: Any, *_: Any) -> Iterator[Diagram]:
    """The first tree that differs."""
    pairs = zip(got, want, strict=False) if isinstance(want, list) else [(got, want)]
    for own, right in pairs:
        if wrong := _first_wrong(own, right):
            yield Diagram("picture.tree", _box(own, wrong), _box(right))
            return


def gain_pictures(answer: Answer, want: dict[str, Any]) -> Iterator[Chart]:
    curves = []
    for gains, role in (want["gains"], "reference"), (answer["gains"], "student"):
        x, y = np.array(sorted((float(key), float(numbers(value))) for key, value in gains.items())).T
        curves.append(Series(x.tolist(), y.tolist(), role, "path", f"picture.{role}"))
    yield Chart("picture.gains", curves, "picture.threshold", "picture.gain")


def split_pictures(got: Any, want: Any, x: np.ndarray, residuals: np.ndarray, *_: Any) -> Iterator[Chart]:
    if not same(got["threshold"], want["threshold"]):
        height = [float(residuals.min()), float(residuals.max())]
        both = (want, "reference"), (got, "student")
        cuts = [
            Series([float(numbers(each["threshold"]))] * 2, height, role, "line", f"picture.{role}")
            for each, role in both
        ]
        data = Series(x.astype(float).tolist(), residuals.tolist(), "data", "points", "picture.data")
        yield Chart("picture.split", [data, *cuts], "x", "picture.residual")
