"""A task whose values cannot be held to the solution's, so that the teacher's own tests alone judge it."""

from grader.exercise.task import Task
from grader.judging.evidence import Evidence, not_answered
from grader.judging.verdict import Verdict
from grader.kinds.base import Kind
from grader.runner.protocol import Watch


class TestedKind(Kind):
    def watch(self, task: Task, watch: Watch) -> None:
        watch.variables += task.names

    def judge(self, evidence: Evidence, task: Task) -> Verdict:
        """Whether there is an answer to test. The tests run after every other trial."""
        missing = [name for name in task.names if name not in evidence.seen.history]
        if not missing:
            return Verdict("passed")
        found = evidence.failures.behind(missing)
        return evidence.stopped(task, found) if found else not_answered(missing)
