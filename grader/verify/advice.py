"""What `verify` tells a teacher: the tasks that it found, and the few things worth doing."""

from collections.abc import Iterator
from itertools import groupby

from grader.exercise.derived.model import NotebookExercise
from grader.exercise.derived.tasks import Placed
from grader.exercise.model import Exercise
from grader.exercise.task import Task

LINES_SHOWN = 3
TROUBLES = {
    "never-called": "The notebook never calls `{name}`. Add one example call in a cell below it",
    "arguments": "`{name}` is only called with arguments that cannot be copied. Add one example call on plain values",
    "fails": "`{name}` gives no steady result on inputs like the notebook's. Add one example call on a small input",
    "random": "{name} comes out differently on each run. Give the question a seed to use",
    "unreadable": "{name} is not plain data, or is too large. Name in the question the attributes or values to compare",
    "no-result": "`{name}` returns nothing, and printed text is not compared. Ask for a result that it returns",
    "unnamed": "The question names no function, class or variable that its answer sets. Name one, in `backticks`",
    "unread-figure": "Only lines, points, bars and images are compared, and a histogram whose bins the question gives",
}
FORGIVEN = {"divides": "n or n - 1", "other": "either side of a tie", "ranks": "the first or last of equals"}


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def listing(exercise: Exercise) -> Iterator[str]:
    dialect = f" ({exercise.notebook.dialect})" if isinstance(exercise, NotebookExercise) else ""
    points = sum(task.points for task in exercise.tasks)
    yield f"{exercise.name}{dialect}: {_count(len(exercise.tasks), 'task')}, {points:g} points"
    probes, width = exercise.key().probes, max(len(task.id) for task in exercise.tasks)
    for task in exercise.tasks:
        yield f"  {task.id:<{width}}  {task.points:>4g}  {'; '.join(_facts(task, len(probes[task.id])))}"
    if isinstance(exercise, NotebookExercise) and exercise.files:
        names = [name + " (not for students)" * (name in exercise.private_files) for name in exercise.files]
        yield f"Data: {', '.join(names[:8])}{', ...' * (len(names) > 8)}"


def _facts(task: Task, probes: int) -> Iterator[str]:
    if task.manual:
        yield "marked by a person"
        return
    yield f"{task.kind} {', '.join(task.names)}".strip() if task.kind != "tested" else ", ".join(task.names)
    if probes:
        yield _count(probes, "probe")
    if task.tests:
        hidden = sum(test.has_hidden_lines for test in task.tests)
        yield _count(len(task.tests), "test") + f" ({hidden} hidden)" * bool(hidden) + " only" * (task.kind == "tested")
    forgiven = {FORGIVEN[each.group or ""] for each in task.variations if each.noted}
    if forgiven or task.free_signs:
        yield "accepts " + ", ".join([*sorted(forgiven), *["either sign of an eigenvector"] * task.free_signs])


def advice(exercise: Exercise, mutants: bool = True) -> Iterator[str]:
    if not isinstance(exercise, NotebookExercise):
        return
    for each in exercise.placed:
        yield from (f"{each.task.id}: {text}" for text in _on_task(each))
    for cell in exercise.unsteady_tests:
        yield f"The test in cell {cell} passes only with some random draws, so it is not run. Seed what it tests."
    if any(not each.task.points for each in exercise.placed):
        ids = ", ".join(each.task.id for each in exercise.placed if not each.task.points)
        yield f"{ids}: worth no points. Give it a test cell, or mark it as graded by hand."
    given = [cell.number for cell in exercise.notebook.cells if cell.statements and cell.role == "given"]
    if exercise.notebook.dialect == "no markers" and given:
        yield (
            f"Students get these cells whole: {', '.join(map(str, given))}. If one holds an answer, give"
            " its heading points, as in `## Scale the data (2 points)`."
        )
    if mutants:
        yield from _on_survivors(exercise.placed)


def _on_task(placed: Placed) -> Iterator[str]:
    part = placed.part
    names = part.names[0] if part.kind in ("function", "class") else "`" + "`, `".join(part.names) + "`"
    if part.trouble:
        meanwhile = "your tests alone judge it" if placed.task.tests else "a person marks it"
        name = "Its figure" if part.kind == "figure" else names
        yield f"{TROUBLES[part.trouble].format(name=name)}. Until then, {meanwhile}."
    elif part.guessed:
        meanwhile = "its probes come from the question's examples, or from values with its parameters' names"
        yield f"{TROUBLES['never-called'].format(name=names)}. Until then, {meanwhile}."
    elif part.kind == "figure" and placed.asked.definitions:
        yield "It is judged by what the notebook's own calls draw. Call the function in two ways to try its arguments."
    judge = "your tests" if placed.task.tests else "a person, as `ungraded`"
    if placed.task.unseeded:
        yield f"It is random. An answer that draws in another way than yours is left to {judge}."
    elif placed.task.free_draws:
        yield (
            f"It draws with `{'`, `'.join(placed.unspoken_draws)}`. Name that in the question. Until"
            f" then, an answer with other numbers that no small edit mends is left to {judge}."
        )
    if placed.task.many_results:
        yield "The question allows many results, or names no seed. Another that fails no test is left to a person."
    for name, trouble in part.left_out.items():
        yield f"{TROUBLES[trouble].format(name=f'`{name}`')}. Until then, it is not compared."


def _on_survivors(placed: list[Placed]) -> Iterator[str]:
    """One thing to do for each task, however many small edits of its lines went unnoticed."""
    for each in (each for each in placed if each.part.survivors):
        ordered = sorted(each.part.survivors, key=lambda survivor: survivor.line)
        lines = [next(group) for _, group in groupby(ordered, lambda survivor: survivor.line)]
        shown = "".join(
            f"\n    cell {one.cell}, line {one.line}: {one.text.splitlines()[0]}" for one in lines[:LINES_SHOWN]
        )
        yield (
            f"{each.task.id}: no probe notices these edits. If one is a mistake, add a call that tells it apart."
            f"{shown}{f'{chr(10)}    and {len(lines) - LINES_SHOWN} more lines' * (len(lines) > LINES_SHOWN)}"
        )
