"""A submission with the solution's answers to some tasks put in after the student's own.

What passes then, and failed before, is right but for those tasks. This follows a mistake through anything: objects,
tables, plots and the teacher's tests.
"""

import ast
import inspect
from dataclasses import dataclass, replace
from typing import Any

from grader.exercise.derived.model import statements_behind
from grader.exercise.reference import Reference
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.failures import seems_to_set
from grader.observer.syntax import bound_names, changed_names
from grader.repair.repairs import Repair
from grader.submission.reader import Submission
from grader.submission.units import Unit, first_line_of

ORIGIN = "<correction>"
ROUNDING_ERRORS = "_errors = (1 + 1e-14 * (turn * 7 % 11 - 5) for turn in __import__('itertools').count())"


@dataclass(frozen=True)
class Correction:
    origin: str
    after_line: int
    source: str


def _correct(name: str, task: str, source: str, names: dict[str, Any]) -> None:
    """Runs in the student's kernel. The value comes in the container that their later code expects."""
    import functools
    import random

    import numpy as np

    if task not in names:
        states = np.random.get_state(), random.getstate()
        exec(source, names.setdefault(task, {"__name__": "__main__"}))
        np.random.set_state(states[0])
        random.setstate(states[1])
    own: Any = names.get(name)
    right = names[task][name]
    kinds = [type(each).__name__ for each in (own, right)]
    if kinds[0] != kinds[1] and {*kinds} <= {"ndarray", "list", "Series", "DataFrame"}:
        values, alike = np.asarray(right), np.shape(own) == np.shape(right)
        if kinds[0] in ("Series", "DataFrame") and alike:
            right = type(own)(values, *own.axes)
        else:
            right = values if kinds[0] == "ndarray" else values.tolist() if kinds[0] == "list" else right
    if isinstance(own, np.ndarray) and isinstance(right, np.ndarray) and own.squeeze().shape == right.squeeze().shape:
        right = right.reshape(own.shape)

    @functools.wraps(right)
    def given_arrays_if_need_be(*args: Any, **kwargs: Any) -> Any:
        try:
            return right(*args, **kwargs)
        except (TypeError, AttributeError):  # the student's own version took lists
            return right(*(np.asarray(each) if isinstance(each, list) else each for each in args), **kwargs)

    names[name] = given_arrays_if_need_be if kinds[1] == "function" else right


class _RoundingOtherwise(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return (
            ast.BinOp(node, ast.Mult(), ast.parse("next(_errors)", mode="eval").body)
            if isinstance(node.op, ast.Div)
            else node
        )


def corrections_of(evidence: Evidence, reference: Reference, task: Task, nudged: bool = False) -> list[Correction]:
    """If `nudged`, each of the solution's quotients is off by a rounding error."""
    cells = reference.edited(_conventions_before(evidence, task)) or reference.cells
    statements = [statement for _, statement in statements_behind(cells, task.names, task.id)]
    solution = "\n".join(ast.unparse(_RoundingOtherwise().visit(each) if nudged else each) for each in statements)
    solution = f"{ROUNDING_ERRORS}\n{solution}" if nudged else solution
    helper = f"from __future__ import annotations\n{inspect.getsource(_correct)}"
    return [
        Correction(
            unit.origin,
            line,
            f"exec({helper!r}, _correcting := {{}})\n"
            f"_correcting['_correct']({name!r}, {f'<{task.id}>'!r}, {solution!r}, globals())",
        )
        for name in task.names
        for unit, line in _ends(evidence, task, name)
    ]


def with_its_inputs(evidence: Evidence, reference: Reference, task: Task, own: list[Correction]) -> list[Correction]:
    """The solution's values of the variables that the task rests on, put in where its `own` corrections end."""
    last = own[-1]
    inputs = (evidence.key.tasks[id] for id in task.needs if evidence.key.tasks[id].variables)
    return [replace(last, source=each.source) for one in inputs for each in corrections_of(evidence, reference, one)]


def _conventions_before(evidence: Evidence, task: Task) -> list[Variation]:
    """The answer that is put in must go with the student's right variables, which may be in per cent, say."""
    right = {id: each for id in task.needs if (each := evidence.verdicts.get(id)) and each.status == "passed"}
    own = (each for id, verdict in right.items() for each in verdict.conventions if each.task == id)
    return [each for each in own if not each.noted]  # a noted one is itself corrected


def _ends(evidence: Evidence, task: Task, name: str) -> list[tuple[Unit, int]]:
    """Where the student is done with the name: after each definition, or after the making of the judged value."""
    units = evidence.runner.submission.units
    places = [(at, each) for at, unit in enumerate(units) for each in unit.statements if name in changed_names(each)]
    if not places:  # it may stand in code that Python cannot read
        unreadable = (each for each in units if not each.statements and seems_to_set(each, [name]))
        return [(each, each.first_line + each.source.count("\n")) for each in unreadable]
    judged = evidence.verdict(task).values.get(name)
    made_in = [each.unit for each in evidence.seen.history.get(name, []) if each.value is judged]
    if task.called:
        places = [(at, each) for at, each in places if name in bound_names(each)]
    elif made_in:
        places = [(at, each) for at, each in places if at <= made_in[0]][-1:]
    else:
        places = [(at, each) for at, each in places if name in bound_names(each)][-1:]
    return [(units[at], each.end_lineno or each.lineno) for at, each in places]


def mended(submission: Submission, repair: Repair) -> Submission:
    """With the edit made, unless it would move the lines below it."""
    units = list(submission.units)
    for each in repair, *repair.also:
        old, new = each.statement, each.edit.source
        for at, unit in enumerate(units):
            lines, start = unit.source.split("\n"), old.first_line - unit.first_line
            if unit.origin == old.origin and 0 <= start < len(lines) and new.count("\n") == old.source.count("\n"):
                rest = "\n".join(lines[start:]).replace(old.source, new, 1)
                units[at] = replace(unit, source="\n".join([*lines[:start], rest]))
    return replace(submission, units=units)


def corrected(submission: Submission, corrections: list[Correction]) -> Submission:
    """Cells are cut where a correction goes in, and keep their line numbers."""
    units = []
    for unit in submission.units:
        lines, start = unit.source.split("\n"), unit.first_line
        own = [each for each in corrections if each.origin == unit.origin and 0 <= each.after_line - start < len(lines)]
        for each in sorted(own, key=lambda each: each.after_line):
            if each.after_line >= start:
                text = "\n".join(lines[start - unit.first_line : each.after_line - unit.first_line + 1])
                units.append(replace(unit, first_line=start, source=text))
            units.append(Unit(ORIGIN, 1, each.source))
            start = each.after_line + 1
        if not own or any(first_line_of(statement) >= start for statement in unit.statements):
            units.append(replace(unit, first_line=start, source="\n".join(lines[start - unit.first_line :])))
    return replace(submission, units=units)
