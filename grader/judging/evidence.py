"""Everything that the judges of one submission share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from grader.binding.bound_runner import BoundRunner
from grader.binding.work import Workspace
from grader.core.model import Finding
from grader.core.observations import Failure, Function, Observations
from grader.exercise.key import PublicKey
from grader.exercise.task import Task
from grader.judging.failures import Failures
from grader.judging.verdict import Verdict, pointing_at
from grader.pictures import Picture
from grader.runner.protocol import Runner


@dataclass
class Evidence:
    key: PublicKey
    runner: Runner
    seen: Observations
    functions: dict[str, Function]
    failures: Failures
    supplied: list[str]  # the variables that the starter came with
    judge: Callable[["Evidence", Task], Verdict]
    workspace: Workspace
    bound: BoundRunner  # the same as `runner`
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    pending: set[str] = field(default_factory=set)

    @property
    def texts(self) -> dict[str, str]:
        return self.runner.submission.texts

    @cached_property
    def owners(self) -> dict[str, Task]:
        return {name: task for task in self.key.tasks.values() for name in task.names}

    def verdict(self, task: Task) -> Verdict:
        """Each task is judged once, after those that it turns out to rest on."""
        if task.id not in self.verdicts:
            self.pending.add(task.id)
            self.verdicts[task.id] = self.judge(self, task)
            self.pending.discard(task.id)
        return self.verdicts[task.id]

    def called_from_above(self, task: Task) -> bool:
        """An earlier task waits for this one's verdict."""
        order = list(self.key.tasks)
        return not self.pending.isdisjoint(order[: order.index(task.id)])

    def not_passed(self, names: list[str]) -> list[Task]:
        """The tasks of these names that did not pass, leaving out any that is being judged."""
        tasks = [task for task in self.key.tasks.values() if set(task.names) & set(names)]
        return [task for task in tasks if task.id not in self.pending and self.verdict(task).status != "passed"]

    def resting_on(self, task: Task, code: str, status: Any, provisional: bool = False) -> Verdict:
        """A verdict that points at this task, or at the one that it inherits its own from."""
        return pointing_at(self.verdict(task).root or task.id, code, status, provisional)

    def unknown_with(self, earlier: Task) -> Verdict | None:
        """If that task is ungraded, the verdict on one that rests on it."""
        if (verdict := self.verdict(earlier)).status != "ungraded":
            return None
        lacking = [each for each in verdict.findings if each.code == "library-missing"]
        return Verdict("ungraded", lacking or [Finding(code="grader-fault")], root=earlier.id)

    def blocked(self, task: Task, failure: Failure) -> Verdict | None:
        """The failure is an earlier task's: its name is not there, or its function raised."""
        names = [failure.name or "", *(function for _, _, function in reversed(failure.frames))]
        if "ellipsis" in failure.message:  # the starter's `...` was used as a value
            blank = self.not_passed([name for id in task.needs for name in self.key.tasks[id].variables])
            for earlier in (each for each in blank if self.verdict(each).status == "missing"):
                return self.resting_on(earlier, "needs-task", "error")
        for earlier in self.not_passed(names):
            if earlier is not task and (failure.name in earlier.names or self.verdict(earlier).status != "failed"):
                return self.unknown_with(earlier) or self.resting_on(earlier, "needs-task", "error")
        return None

    def stopped(self, task: Task, found: tuple[int, Failure]) -> Verdict:
        """The verdict on a task that a failing cell kept from being answered."""
        unit, failure = found
        while True:  # a name may be missing because an earlier cell failed in turn
            if blocked := self.blocked(task, failure):
                self.failures.told.append(failure)
                return blocked
            earlier = self.failures.behind([failure.name]) if failure.name else None
            if not earlier or earlier[0] >= unit:
                break
            self.failures.told.append(failure)
            unit, failure = earlier
        self.failures.told.append(failure)
        return self.failures.verdict(task, failure, self.failures.place_of(unit, failure))


def not_answered(names: list[str]) -> Verdict:
    return Verdict("missing", [Finding(code="missing", params={"what": ", ".join(names)}, credit=0.0)])


def drawn(task: Task, *args: Any) -> list[Picture]:
    """A picture only explains a mark, so one that cannot be made from a strange answer is left out."""
    if task.picture:
        with suppress(Exception):
            return list(task.picture(*args))
    return []
