"""Shows whether code is right apart from the wrong functions that it calls.

The code is run again, and each call of a wrong function returns the right value instead. The kernel says with which
arguments it called, and the reference is run on those, outside. A function's own verdict is final before any value of
its goes in, so nothing that a submission learns here can earn it a mark.
"""

from collections.abc import Iterable
from typing import Any

from grader.core.model import Finding
from grader.core.observations import Call
from grader.exercise.reference import SolutionStopped
from grader.exercise.task import Task
from grader.judging.evidence import Evidence

ROUNDS = 100  # a call may hang on the right value of the one before it


def wrong_helpers(evidence: Evidence, task: Task, touched: Iterable[str]) -> list[Task]:
    """A later task's function must be a real attempt, or a stub of it would lend this task a whole algorithm."""
    order = list(evidence.key.tasks)
    return [
        helper
        for helper in evidence.not_passed(sorted(touched))
        if (verdict := evidence.verdict(helper)).wrong_in_itself
        if order.index(helper.id) < order.index(task.id) or verdict.lends
    ]


def shows_no_work(findings: list[Finding]) -> bool:
    """It was stopped at a limit, or always gives the same. The solution's code is not put in for such an answer."""
    codes = {each.code for each in findings} - {"limit-input"}
    return "ignores-input" in codes or any(code.startswith("limit-") for code in codes)


def is_graded_again(evidence: Evidence, task: Task, helpers: list[Task]) -> bool:
    """A solution notebook's later tasks are, with its functions put in, which is quicker than stand-ins."""
    order = list(evidence.key.tasks)
    earlier = all(each.derived and order.index(each.id) < order.index(task.id) for each in helpers)
    return earlier and not any(shows_no_work(evidence.verdict(each).findings) for each in helpers)


class StandIns:
    def __init__(self, evidence: Evidence, helpers: list[Task]) -> None:
        self.key = evidence.key
        self.helpers = {helper.names[0]: helper for helper in helpers}
        self.tables: dict[str, dict[str, Any]] = {name: {} for name in self.helpers}

    def supply(self, unanswered: list[Call]) -> bool:
        """Work out the values that a run went without. False if there was none to give."""
        supplied = False
        for call in unanswered:
            try:
                if call.result not in (table := self.tables[call.function]):
                    table[call.result] = self.key.right_result(self.helpers[call.function], call.args)
                supplied = True
            except SolutionStopped:
                raise
            except Exception:  # arguments that the reference cannot take: the student's own function keeps answering
                continue
        return supplied
