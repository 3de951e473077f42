"""A probe of a class: an object is made, its methods are called in turn, and its attributes are read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from grader.observer.invoke import TAG

CONSTRUCTOR = "__init__"


@dataclass
class Action:
    name: str
    args: list[Any] | None = None  # None for an attribute
    keywords: dict[str, Any] = field(default_factory=dict)
    compared: bool = True


def session(actions: Iterable[Action]) -> dict[str, Any]:
    """As plain data. What is compared gets a label that names its method, such as `fit() › w_`."""
    steps, calls, method = [], Counter[str](), ""
    for action in actions:
        if action.args is None:
            steps.append({"name": action.name, "label": f"{method} › {action.name}"})
            continue
        calls[action.name] += 1
        method = f"{action.name}()" + (f" #{calls[action.name]}" if calls[action.name] > 1 else "")
        call: dict[str, Any] = {"name": action.name, "args": list(action.args), "keywords": action.keywords}
        steps.append({**call, "label": method if action.compared else ""})
    return {TAG: "session", "steps": steps}
