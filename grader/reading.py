"""What an exercise's `reading.py` is written with: the public code that reads answers, and holds no solution.

A view or a match raises `Mismatch` where the answer is wrong. Any other exception is the exercise's fault, and
leaves the task ungraded.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, compare, numbers, same, wrong_type
from grader.core.observations import Call, Figure, Mark, Panel, Place
from grader.observer.values import Estimator

__all__ = [
    "Answer",
    "Call",
    "Estimator",
    "Figure",
    "Mark",
    "Mismatch",
    "Panel",
    "Right",
    "check_settings",
    "compare",
    "finite",
    "fitted",
    "numbers",
    "same",
    "same_points",
    "unpack",
    "wrong_type",
]


@dataclass
class Answer:
    """The student's variables at one moment, and what else was seen. `answer["name"]` is one of them."""

    values: dict[str, Any]
    history: dict[str, list[Any]] = field(default_factory=dict)  # every value that each variable had
    calls: list[Call] = field(default_factory=list)  # from the notebook to the tasks' functions
    figures: list[Figure] = field(default_factory=list)
    wrong: frozenset[str] = frozenset()  # the earlier tasks that were answered, and did not pass
    places: dict[str, Place | None] = field(default_factory=dict)  # where the task's variables were assigned
    # Runs the code that made the task's variables again, with some earlier variables replaced. None if it fails.
    rerun: Callable[..., dict[str, Any] | None] = lambda **inputs: None
    loops: Callable[[], bool] = lambda: False  # whether that code has a loop in it

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name)

    def panels(self) -> Iterator[tuple[Figure, Panel]]:
        return ((figure, panel) for figure in self.figures for panel in figure.panels)


@dataclass
class Right:
    """What a match may return about a right answer."""

    follows: str | None = None  # the earlier task whose value or function it rests on
    note: str | None = None  # the code of a remark that costs nothing
    params: dict[str, object] = field(default_factory=dict)  # of that remark
    figure: Figure | None = None
    aside: bool = False  # the remark casts no doubt on the answer

    @property
    def certain(self) -> bool:
        return self.aside or not self.note


def unpack(value: Any, *names: str) -> dict[str, Any]:
    """A returned tuple, by the names of its parts."""
    if isinstance(value, np.ndarray) and value.shape == (len(names),):
        value = list(value)
    if not isinstance(value, list | tuple) or len(value) != len(names):
        raise wrong_type(value, f"({', '.join(names)})")
    return dict(zip(names, value, strict=True))


def finite(value: Any, *args: Any) -> np.ndarray:
    """A view that keeps only a result's shape, and whether each number in it is finite."""
    return np.where(np.isfinite(array := numbers(value)), 0.0, array)


def fitted(value: Any, kind: str) -> Estimator:
    """The value as a fitted estimator of that class."""
    if not isinstance(value, Estimator) or value.kind != kind:
        raise wrong_type(value, kind)
    if not value.fitted:
        raise Mismatch("not-fitted", credit=0.3, kind=kind)
    return value


def check_settings(given: dict[str, Any], asked: dict[str, Any], call: Call | None = None) -> None:
    """Hold a call's arguments, or an estimator's parameters, to what the task asks for."""
    wrong = [name for name, value in asked.items() if not same(given.get(name), value, rtol=1e-9, atol=0)]
    if wrong:
        name, place = wrong[0], call.place if call else None
        credit = 0.5 if len(wrong) <= 2 else 0.0
        if np.ndim(asked[name]):
            raise Mismatch("wrong-argument", credit=credit, place=place, setting=name)
        shown = {"given": str(given.get(name))[:40], "asked": asked[name]}
        shown["other_values"] = " ".join(str(each) for each in asked.values() if isinstance(each, int | float))
        raise Mismatch("wrong-setting", credit=credit, place=place, setting=name, **shown)


def same_points(mark: Mark, x: Any, y: Any) -> bool:
    """Whether the mark draws just these points, in any order."""
    x, y = np.ravel(x), np.ravel(y)
    if not len(mark.x) == len(x) == len(y):
        return False
    drawn, asked = np.lexsort((mark.y, mark.x)), np.lexsort((y, x))
    return same(mark.x[drawn], x[asked]) and same(mark.y[drawn], y[asked])
