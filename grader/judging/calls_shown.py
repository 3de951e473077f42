"""A probe as the code that a student would type to repeat it."""

from collections.abc import Sequence
from typing import Any

from grader.exercise.task import Task
from grader.judging.verdict import shown
from grader.observer.invoke import TAG, is_a_rest, is_session, seed_of


def call_shown(task: Task, args: Sequence[Any], as_far_as: object = None) -> str:
    """A session with an object stops at the step labelled `as_far_as`."""
    seeding = "" if (seed := seed_of(args)) is None else f"np.random.seed({seed})\n"
    return seeding + _call(task, args, as_far_as)


def _call(task: Task, args: Sequence[Any], as_far_as: object) -> str:
    if not (args and is_session(args[0])):
        return f"{task.names[0]}(\n" + "".join(f"    {each},\n" for each in _arguments(task, args)) + ")"
    lines: list[str] = []
    for step in args[0]["steps"]:
        if "args" in step:
            given = [f"{arg['name']} := {shown(arg)}" if _is_reused(arg) else shown(arg) for arg in step["args"]]
            given += [f"{name}={shown(arg)}" for name, arg in step["keywords"].items()]
            inside = ", ".join(given) if sum(map(len, given)) < 60 else "\n" + "".join(f"    {g},\n" for g in given)
            lines.append(f"it.{step['name']}({inside})" if lines else f"it = {task.names[0]}({inside})")
            lines += [f"{arg['name']}[...] = 0" for arg in filter(_is_reused, step["args"])]
        if as_far_as and step["label"] == as_far_as:
            return "\n".join([*lines, *([] if "args" in step else [f"it.{step['name']}"])])
    return "\n".join(lines)


def _arguments(task: Task, args: Sequence[Any]) -> list[str]:
    if not (args and is_a_rest(rest := args[-1])):
        return [f"{name}={shown(arg)}" for name, arg in zip(task.parameters, args, strict=False)]
    named = (f"{name}={shown(arg)}" for name, arg in rest["keywords"].items())
    return [*map(shown, [*args[:-1], *rest["further"]]), *named]


def _is_reused(arg: Any) -> bool:
    return isinstance(arg, dict) and TAG in arg and "reused" in arg
