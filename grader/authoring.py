"""What an exercise's `checks.py` is written with.

The solution is the reference. A convention or a mistake is an edit of it, `{"old text": "new text"}`, in the cell of
its task; the old text must occur there once. `view`, `match` and `picture` are functions of the exercise's
`reading.py`, which students' kits hold too. `probes` and `expect` stay with the teacher.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from grader.binding.variables import outline_of
from grader.core.errors import ExerciseError
from grader.edits.rewrites import Rewrite
from grader.exercise.session import CONSTRUCTOR, Action, session
from grader.exercise.task import Additions, Hook, OwnData, Probe, Task, Variation

__all__ = [
    "attribute",
    "call",
    "class_",
    "derived",
    "new",
    "result",
    "Forms",
    "OwnData",
    "in_any_form",
    "convention",
    "figure",
    "function",
    "mistake",
    "probe",
    "prose",
    "rewrite",
    "style",
    "variables",
]


@dataclass
class Forms:
    """How to look for a task's answer in code that ignores the template. See `grader.finders`."""

    layouts: Hook | None = None  # `layouts(*args)` yields lists of roles that say the same as a probe's arguments
    find: Hook | None = None  # `find(work)` yields claims. Without `layouts`, it alone looks for a function
    clues: Hook | None = None  # `clues(solution)` gives a dict of plain data, which `find` gets as `work.clues`
    solvers: Sequence[str] = ()  # the full names of library code that would do the task's work, or how they start


def in_any_form(tasks: list[Task], forms: dict[str, Forms]) -> list[Task]:
    """The tasks, with further ways to find the answers to those that `forms` names."""
    if unknown := forms.keys() - {task.id for task in tasks}:
        raise ExerciseError(f"{_caller()}: there is no task '{min(unknown)}'.")
    return [_with_forms(task, forms[task.id]) if task.id in forms else task for task in tasks]


def _with_forms(task: Task, forms: Forms) -> Task:
    hooks = [hook for hook in (task.clues, forms.clues) if hook]

    def clues(solution: Any) -> dict[str, Any]:
        return {name: clue for hook in hooks for name, clue in hook(solution).items()}

    return replace(
        task, layouts=forms.layouts, find=forms.find, solvers=list(forms.solvers), clues=clues if hooks else None
    )


def _outlines(names: list[str], solution: Any) -> dict[str, Any]:
    return {"outlines": {name: outline_of(getattr(solution, name)) for name in names}}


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
    small edit mends it: `return`, the parameter whose use is wrong, or functions and numbers
    that the line would hold, with spaces between them.
    """
    return Variation("mistake", code, edits, group, credit, says, hint, raises, at, written_at=_caller())


def rewrite(kind: str, old: str, new: str, *, tier: int = Rewrite.tier) -> Rewrite:
    """An edit of the student's code for the search to try, written as `grader.edits.rewrites` says.

    Kits hold it, so write it as a correction of what matched, and not as the solution's line. The finding `slip-<kind>`
    words an unlisted mistake that it mends.
    """
    return Rewrite(kind, old, new, tier)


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
    fresh: Hook | None = None,
    rewrites: Sequence[Rewrite] = (),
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
    survive `verify`, a pattern of the mutated line and the reason. An edit counts as a mend only if it also passes
    `fresh(rng)`, which yields probes of other sizes and magnitudes; by default, those of `probes` drawn anew.
    """
    hooks = {"probes": probes, "fresh": fresh, "view": view, "picture": picture, "equivalent": equivalent or {}}
    shapes = {"vectors": list(vectors), "lists": list(lists), "rewrites": list(rewrites)}
    return _task("function", id, [name], points, variations, rtol=rtol, atol=atol, **hooks, **shapes)


def new(*args: Any, **keywords: Any) -> Action:
    """The first step of a class's probe: the object is made."""
    return Action(CONSTRUCTOR, list(args), keywords, compared=False)


def call(method: str, *args: Any, **keywords: Any) -> Action:
    """A method is called for its effect, and may return anything."""
    return Action(method, list(args), keywords, compared=False)


def result(method: str, *args: Any, **keywords: Any) -> Action:
    """A method is called, and what it returns is compared."""
    return Action(method, list(args), keywords)


def attribute(name: str) -> Action:
    """An attribute is compared, as the steps so far have left it."""
    return Action(name)


def class_(
    id: str,
    name: str,
    points: float,
    probes: Hook,
    variations: Iterable[Variation] = (),
    *,
    rtol: float = Task.rtol,
    atol: float = Task.atol,
    equivalent: dict[str, str] | None = None,
) -> Task:
    """A class. `probes(rng)` yields lists of steps: `new`, then any of `call`, `result` and `attribute`."""

    def sessions(rng: object) -> Iterator[tuple[Any]]:
        for steps in probes(rng):
            if not all(isinstance(step, Action) for step in steps) or [*steps][0].name != CONSTRUCTOR:
                raise TypeError("a probe of a class is a list of steps, of which the first is new(...)")
            yield (session(steps),)

    return _task(
        "class", id, [name], points, variations, probes=sessions, rtol=rtol, atol=atol, equivalent=equivalent or {}
    )


def derived(
    id: str,
    points: float | None = None,
    variations: Iterable[Variation] = (),
    *,
    strict: bool = False,
    probes: Hook | None = None,
    view: Hook | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> Additions:
    """A task of the folder's solution.ipynb, with what you add to it. `strict` forgives no divisor, guard or tie."""
    fields = {"points": points and float(points), "probes": probes, "view": view, "rtol": rtol, "atol": atol}
    return Additions(id, list(variations), strict, {k: v for k, v in fields.items() if v is not None}, _caller())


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
    rewrites: Sequence[Rewrite] = (),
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
    return _task(
        "variables",
        id,
        names.split(),
        points,
        variations,
        clues=partial(_outlines, names.split()),
        needs=list(needs),
        rewrites=list(rewrites),
        rtol=rtol,
        atol=atol,
        **hooks,
    )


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
