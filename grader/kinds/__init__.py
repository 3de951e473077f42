"""The kinds of task. Each is one object, which says how its answer is watched, judged and stubbed."""

from grader.exercise.task import Task
from grader.kinds.base import Kind
from grader.kinds.classes import ClassKind
from grader.kinds.figure import FigureKind
from grader.kinds.function import FunctionKind
from grader.kinds.tested import TestedKind
from grader.kinds.variables import VariablesKind

KINDS: dict[str, Kind] = {
    "function": FunctionKind(),
    "class": ClassKind(),
    "tested": TestedKind(),
    "variables": VariablesKind(),
    "figure": FigureKind(),
    "prose": Kind(),
}


def kind_of(task: Task) -> Kind:
    return KINDS[task.kind]
