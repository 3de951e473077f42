"""The calls that have been noted, and the objects that they were made on."""

from collections import defaultdict, deque
from typing import Any

import numpy as np

from ..invoke import TAG

OBJECTS_KEPT = 12

calls: dict[str, list[dict[str, Any]]] = {}
runs: dict[str, list[dict[str, Any]]] = {}  # for each class, the first calls to each object, none left out
objects: dict[str, list[Any]] = defaultdict(list)  # by class; held, so that each keeps its number
newest: deque[tuple[Any, dict[str, str], dict[str, Any]]] = deque(maxlen=OBJECTS_KEPT)  # past those: state, arguments
last_given: dict[str, Any] = {}  # what each parameter was last given


def number_of(name: str, owner: Any) -> int:
    """Its own, or else the next."""
    return next((at for at, each in enumerate(objects[name]) if each is owner), len(objects[name]))


def state_of(owner: Any) -> dict[str, str]:
    with np.printoptions(precision=17):
        return {key: repr(value) for key, value in getattr(owner, "__dict__", {}).items()}


def as_made(value: Any) -> dict[str, Any] | None:
    """An object of a class that students write, as the calls that made it: theirs may keep other attributes."""
    for each, state, arguments in newest:
        if each is value and state == state_of(value):
            return {TAG: "made", "source": type(value).__name__, "calls": {"0 __init__": arguments}}
    name = type(value).__name__
    number = number_of(name, value)
    own = [each for each in calls.get(name, []) if each["object"] == number]
    steps = [each for each in own if not each["inner"] and (each.get("changed") or each["method"] == "__init__")]
    if not own or own[0]["nested"] or not all("arguments" in each for each in steps):
        return None
    passed = {f"{at} {each['method']}": _as_passed(each) for at, each in enumerate(steps)}
    return {TAG: "made", "source": type(value).__name__, "calls": passed}


def _as_passed(record: dict[str, Any]) -> dict[str, Any]:
    last = max((at for at, name in enumerate(record["arguments"]) if name in record["passed"]), default=-1)
    return dict([*record["arguments"].items()][: last + 1])
