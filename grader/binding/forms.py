"""The shapes and containers in which a function is given its arguments."""

from itertools import chain, repeat
from typing import Any

import numpy as np

from grader.exercise.task import Task
from grader.observer.invoke import is_session

Form = tuple[str, ...]  # for each parameter, such as `array column`; `other` leaves it as the probe has it
ARRAYS = "arrays"
FORMS_TRIED = 6


def forms_for(task: Task, seen: list[list[str]]) -> list[Form]:
    """The forms that the notebook itself passes. An answer is right if it is right in any of them."""
    count = len(task.parameters)
    own = [tuple(form[:count]) for form in seen if len(form) >= count]

    def with_form(form: str, names: list[str]) -> Form:
        return tuple(form if parameter in names else "other" for parameter in task.parameters)

    def as_arrays(form: Form) -> Form:
        pairs = zip(task.parameters, form, strict=True)
        return tuple(f"array {each.split()[-1]}" if name in task.vectors else "other" for name, each in pairs)

    def relevant(form: Form) -> Form:
        """A notebook's table may happen to have one row or column; the probe's keeps its own shape."""
        pairs = zip(task.parameters, form, strict=True)
        return tuple(each if name in task.vectors or each == "other" else each.split()[0] for name, each in pairs)

    def only_arrays(at: int) -> bool:
        return bool(own) and not task.derived and all(form[at].startswith("array") for form in own)

    if task.vectors:
        usual = [*map(as_arrays, own)] or [with_form(f"array {way}", task.vectors) for way in ("column", "flat")]
    else:
        # Lists excuse nothing where the notebook itself passes only arrays.
        lists = [name for at, name in enumerate(task.parameters) if name in task.lists and not only_arrays(at)]
        usual = [with_form("other", []), with_form("list", lists[:1]), with_form("list", lists)]
    unusual = [relevant(form) for form in own if any(not each.startswith(("array", "other")) for each in form)]
    # A solution may happen to pass tables or lists where its question speaks of arrays.
    usual += [with_form(ARRAYS, task.parameters)] if task.derived else []
    return list(dict.fromkeys([*usual, *unusual]))[:FORMS_TRIED]


def in_form(args: tuple[Any, ...], form: Form) -> list[Any]:
    return [*map(_in_form, args, chain(form, repeat("other")))]  # a probe may leave defaults out, or end with a seed


def _as_array(arg: Any) -> Any:
    if is_session(arg):
        steps = [
            {**step, "args": list(map(_as_array, step["args"]))} if "args" in step else step for step in arg["steps"]
        ]
        return {**arg, "steps": steps}
    flat = isinstance(arg, list) and arg and all(type(item) in (int, float) for item in arg)
    return np.array(arg) if flat or hasattr(arg, "to_numpy") else arg


def _in_form(arg: Any, form: str) -> Any:
    if form == ARRAYS:
        return _as_array(arg)
    if not isinstance(arg, np.ndarray):
        return arg
    container, _, way = form.partition(" ")
    arg = arg.reshape({"column": (-1, 1), "row": (1, -1), "flat": (-1,)}.get(way, arg.shape))
    if container in ("series", "frame"):
        import pandas as pd

        return pd.Series(arg) if container == "series" and arg.ndim == 1 else pd.DataFrame(arg)
    return arg.tolist() if container == "list" else arg
