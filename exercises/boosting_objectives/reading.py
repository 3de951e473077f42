"""Reads what the functions return, by the names of its parts."""

from typing import Any

import numpy as np

from grader.reading import Mismatch, unpack, wrong_type

SPLIT = ("feature", "threshold", "gain", "left", "right")


def stump(output: Any, *_: Any) -> dict[str, Any]:
    return unpack(output, "threshold", "left_mean", "right_mean")


def derivatives(output: Any, *_: Any) -> dict[str, Any]:
    stacked = isinstance(output, np.ndarray) and output.ndim > 1
    return unpack(list(output) if stacked else output, "g", "h")


def split(output: Any, *_: Any) -> dict[str, Any]:
    """Whether there is a split comes first, so that a None for a number is not taken for a wrong type."""
    parts = unpack(output, "feature", "threshold", "gain")
    return {"split": parts["feature"] is not None, **parts}


def tree(output: Any, *_: Any, path: tuple[Any, ...] = ()) -> dict[str, Any]:
    """Only the keys that count."""
    if not isinstance(output, dict):
        raise wrong_type(output, "dict", path)
    is_split = output.get("left") is not None or output.get("right") is not None
    for key in SPLIT if is_split else ["value"]:
        if output.get(key) is None:
            raise Mismatch("missing-key", path=path, got=output, key=repr(key))
    if not is_split:
        return {"node": "leaf", "value": output["value"]}
    children = {side: tree(output[side], path=(*path, side)) for side in ("left", "right")}
    return {"node": "split", **{key: output[key] for key in SPLIT}, **children}


def trees(output: Any, *_: Any) -> list[dict[str, Any]]:
    if not isinstance(output, list):
        raise wrong_type(output, "list")
    return [tree(each, path=(number,)) for number, each in enumerate(output)]


def counts(output: Any, *_: Any) -> dict[str, Any]:
    return unpack(output, "n_best", "n_built")
