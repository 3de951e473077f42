"""A task that a function answers."""

from collections.abc import Iterator

from grader.exercise.task import Task
from grader.judging.bound_functions import bound_verdicts
from grader.judging.evidence import Evidence
from grader.judging.functions import judge_function
from grader.judging.verdict import Verdict
from grader.kinds.base import Kind
from grader.runner.protocol import Watch


class FunctionKind(Kind):
    def watch(self, task: Task, watch: Watch) -> None:
        watch.functions += task.names

    def judge(self, evidence: Evidence, task: Task) -> Verdict:
        return judge_function(evidence, task)

    def bind(self, evidence: Evidence, task: Task, named: Verdict) -> Iterator[Verdict]:
        return bound_verdicts(evidence, task, named)

    def stub(self, task: Task, note: str) -> str:
        return f"def {task.names[0]}({', '.join(task.parameters)}):\n    {note}\n    raise NotImplementedError"
