"""What every kind of task can do."""

from collections.abc import Iterator

from grader.exercise.task import Task
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.runner.protocol import Watch


class Kind:
    """As it stands, a written answer: it has no code, and a person marks it."""

    def watch(self, task: Task, watch: Watch) -> None:
        """Add what the observer must report of the answer."""

    def judge(self, evidence: Evidence, task: Task) -> Verdict:
        """The verdict on the answer that bears the statement's names."""
        return Verdict("manual")

    def bind(self, evidence: Evidence, task: Task, named: Verdict) -> Iterator[Verdict]:
        """The verdicts on other code that may answer the task, where the `named` answer lost points."""
        return iter(())

    def stub(self, task: Task, note: str) -> str | None:
        """The starter's cell. `note` is the comment that says where to write."""
        return None
