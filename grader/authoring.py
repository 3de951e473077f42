"""What an exercise's `checks.py` is written with.

The solution is the reference. A convention or a mistake is an edit of it, `{"old text": "new text"}`, in the cell of
its task; the old text must occur there once. `view`, `match` and `picture` are functions of the exercise's
`reading.py`, which students' kits hold too. `probes` and `expect` stay with the teacher.
"""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from grader.exercise.task import Hook, OwnData, Probe, Task, Variation

__all__ = ["OwnData", "convention", "figure", "function", "mistake", "probe", "prose", "style", "variables"]


def _caller() -> str:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def convention(code: str, edits: dict[str, str], *, group: str | None = None) -> Variation:
    """A right answer that gives other values. Later tasks accept it too."""
    return Variation("convention", code, edits, group, written_at=_caller())


def style(code: str, edits: dict[str, str]) -> Variation:
    """A right answer that needs no values of its own. `verify` proves that it passes."""
    return Variation("style", code, edits, written_at=_caller())


def mistake(
    code: str,
    edits: dict[str, str],
    says: str = "",
    hint: str = "",
    *,
    credit: float = 0.5,
    group: str | None = None,
    raises: str | None = None,
    at: str | None = None,
) -> Variation:
    """A known mistake, which keeps the share `credit` of the points. Tasks that share a code word it once.

    `raises` is a pattern of `Type: message`, for a mistake that shows as an exception. `at` is where to point when no
    small edit mends it: `return`, or the parameter whose use is wrong.
    """
    return Variation("mistake", code, edits, group, credit, says, hint, raises, at, written_at=_caller())


def probe(*args: Any, view: Hook | None = None) -> Probe:
    """One call's arguments, read by another view than the task's. A plain tuple will do otherwise."""
    return Probe(args, view)


def _task(kind: Any, id: str, names: Sequence[str], points: float, accept: Iterable[Variation], **more: Any) -> Task:
    variations = [replace(variation, task=id) for variation in accept]
    return Task(id, kind, list(names), float(points), variations=variations, written_at=_caller(), **more)


def function(
    id: str,
    name: str,
    points: float,
    probes: Hook,
    variations: Iterable[Variation] = (),
    *,
    view: Hook | None = None,
    picture: Hook | None = None,
    vectors: Sequence[str] = (),
    lists: Sequence[str] = (),
    rtol: float = Task.rtol,
    atol: float = Task.atol,
    equivalent: dict[str, str] | None = None,
) -> Task:
    """A function, called on the argument tuples that `probes(rng)` yields, the smallest first.

    `view(output, *args)` turns an output, the student's or the solution's, into what is compared.
    `picture(got, want, *args)` draws a failed probe. Parameters in `vectors` are passed as the notebook passes them,
    or else as columns or flat; those in `lists` as arrays, or else as lists. `equivalent` gives, for the mutants that
    survive `verify`, a pattern of the mutated line and the reason.
    """
    hooks = {"probes": probes, "view": view, "picture": picture, "equivalent": equivalent or {}}
    shapes = {"vectors": list(vectors), "lists": list(lists)}
    return _task("function", id, [name], points, variations, rtol=rtol, atol=atol, **hooks, **shapes)


def variables(
    id: str,
    names: str,
    points: float,
    variations: Iterable[Variation] = (),
    *,
    view: Hook | None = None,
    expect: Hook | None = None,
    match: Hook | None = None,
    picture: Hook | None = None,
    needs: Sequence[str] = (),
    rtol: float = Task.rtol,
    atol: float = Task.atol,
    equivalent: dict[str, str] | None = None,
) -> Task:
    """Variables, named with spaces between them. They are compared with the solution's, through `view(*values)`.

    Where many answers are right, `expect(solution)` gives plain data from the solution's names, and
    `match(answer, want)` holds a `grader.reading.Answer` to it. `picture(answer, want)` draws a wrong one.
    `needs` adds earlier tasks to those that the solution's cell uses.
    """
    hooks = {"view": view, "expect": expect, "match": match, "picture": picture, "equivalent": equivalent or {}}
    return _task("variables", id, names.split(), points, variations, needs=list(needs), rtol=rtol, atol=atol, **hooks)


def figure(
    id: str,
    points: float,
    match: Hook,
    variations: Iterable[Variation] = (),
    *,
    expect: Hook | None = None,
    needs: Sequence[str] = (),
    equivalent: dict[str, str] | None = None,
) -> Task:
    """A plot, which `match(answer, want)` looks for among `answer.figures`."""
    hooks = {"match": match, "expect": expect, "equivalent": equivalent or {}}
    return _task("figure", id, [], points, variations, needs=list(needs), **hooks)


def prose(id: str, points: float, *, beside: Task | None = None, writing: bool = True) -> Task:
    """An answer that a person marks. The verdict on a task `beside` it is shown as advice, and earns nothing."""
    task = beside or _task("prose", id, [], points, ())
    return replace(task, id=id, points=float(points), manual=True, writing=writing)
