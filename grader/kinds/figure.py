"""A task that a plot answers."""

from grader.exercise.task import Task
from grader.judging.evidence import Evidence
from grader.judging.variables import judge_variables
from grader.judging.verdict import Verdict
from grader.kinds.base import Kind
from grader.runner.protocol import Watch


class FigureKind(Kind):
    def watch(self, task: Task, watch: Watch) -> None:
        watch.figures = True

    def judge(self, evidence: Evidence, task: Task) -> Verdict:
        return judge_variables(evidence, task)

    def stub(self, task: Task, note: str) -> str:
        return note
