"""A typo stops the code, and so hides whether the rest is right. One that a small edit mends costs half of one task."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice

from msgspec import structs

from grader.core.model import FULL_MARKS, POINTS_LOST, Finding, Result, TaskResult, score_of
from grader.core.observations import Place
from grader.grading.guess import Cost, Guess
from grader.grading.typo_guesses import Guesser
from grader.judging.symptoms import CREDIT_FOR_A_SLIP
from grader.judging.verdict import place_of
from grader.observer.syntax import bound_names
from grader.submission.reader import Submission

TYPOS_MENDED = 10
OF_TYPOS = ("syntax-error", "misspelt", "misspelt-word", "not-imported", "self-missing", "reserved-name")
OF_MISHAPS = (
    "wrong-import",
    "shadowed",
    "set-again",
    "placeholder-left",
    "second-name",
    "list-used-as-array",
    "cells-out-of-order",
)

Grade = Callable[[Submission], Result]


@dataclass
class Typos:
    guesser: Guesser
    grade: Grade
    quickly: Grade  # need only get the statuses right

    def credited(self, submission: Submission, left: int = TYPOS_MENDED) -> Result:
        """Code that is suspect on its face is not searched until that is known to be needed."""
        graded = None if self.guesser.suspects(submission) else self.grade(submission)
        first = graded or self.quickly(submission)
        before = cache(lambda: max(self.quickly(submission), first, key=_count_wrong) if graded else first)
        for guess in islice(self.guesser(first, submission), TYPOS_MENDED if left else 0):
            mended, typo, after = self._best(guess)
            helps = guess.sure or _count_wrong(after) < _count_wrong(before())
            helps = helps and _statuses(after, guess.spares) == _statuses(before(), guess.spares)
            if helps and (payer := self._payer(before(), after, mended, place_of(typo), guess.seen_at)):
                again = self.credited(mended, left - 1)
                if guess.cost is Cost.NOTHING or typo.code == "cells-out-of-order":
                    again.findings.insert(0, structs.replace(typo, credit=None))
                if guess.cost is Cost.HALF_A_TASK:
                    _charge(first, again, payer, typo)
                elif guess.cost is Cost.ITS_ANSWERS:
                    _leave_unanswered(first, again, payer, self._holding(mended, place_of(typo)))
                if again.add_up().score >= first.add_up().score:
                    return again
            if guess.unsearched:
                return self.credited(
                    replace(submission, spelt_as_meant=submission.spelt_as_meant | {guess.unsearched}), left
                )
        return graded or self.grade(submission)

    def _best(self, guess: Guess) -> tuple[Submission, Finding, Result]:
        """The mend that leaves the fewest tasks wrong, with its result."""
        tried = []
        for form, typo in guess.mends:
            tried.append((form, typo, result := self.quickly(form)))
            passed = {each.id for each in result.with_status("passed")}
            if not _count_wrong(result) or self._holding(form, place_of(typo)) & passed:
                break
        return min(tried, key=lambda each: _count_wrong(each[2]))

    def _holding(self, mended: Submission, place: Place) -> set[str]:
        """The tasks whose answers that line is a part of. Line 0 stands for a whole cell."""
        statements = (each for unit in mended.units if unit.origin == place.origin for each in unit.statements)
        around = (each for each in statements if not place.line or each.lineno <= place.line <= (each.end_lineno or 0))
        names = set[str]().union(*map(bound_names, around))
        return {task.id for task in self.guesser.exercise.tasks if names & {*task.names}}

    def _payer(
        self, before: Result, after: Result, mended: Submission, place: Place, seen_at: Place | None
    ) -> str | None:
        """Of the tasks that the mend bears on: the one that holds the typo, or else the first that it stopped."""
        pairs = zip(before.tasks, after.tasks, strict=True)
        changed = [
            old
            for old, new in pairs
            if old.status in POINTS_LOST and new.score is not None and _gist(old) != _gist(new)
        ]
        holding = self._holding(mended, place)
        own = (each for each in changed if each.id in holding)
        stopped = (each for each in changed if any(place_of(finding) == seen_at for finding in each.findings))
        return next((each.id for each in chain(own, stopped, changed)), None)


def _gist(task: TaskResult) -> object:
    return task.status, [(each.code, place_of(each)) for each in task.findings]


def _statuses(result: Result, tasks: frozenset[str]) -> list[str]:
    return [each.status for each in result.tasks if each.id in tasks]


def _count_wrong(result: Result) -> int:
    return len(result.with_status(*POINTS_LOST, "ungraded"))


def _charge(first: Result, again: Result, payer: str, typo: Finding) -> None:
    for old, new in zip(first.tasks, again.tasks, strict=True):
        if new.id == payer and new.score is not None:
            _pay(new, typo, (old.score or 0) / (old.max_score or 1))
    _follow(first, again, payer)


def _leave_unanswered(first: Result, again: Result, payer: str, held: set[str]) -> None:
    again.tasks = [old if old.id in {payer, *held} else new for old, new in zip(first.tasks, again.tasks, strict=True)]
    _follow(first, again, payer)


def _follow(first: Result, again: Result, payer: str) -> None:
    for old, new in zip(first.tasks, again.tasks, strict=True):
        if new.status == "passed" and (new.score or 0) > (old.score or 0):
            new.status, new.root = "follow_through", payer
            new.findings.insert(0, Finding(code="follows", params={"task": payer}))


def _pay(task: TaskResult, typo: Finding, had: float) -> None:
    """What is still wrong on a line that Python could not read may be the doing of the mend, so it is not told."""
    others = [] if task.status in FULL_MARKS else task.findings
    typo = structs.replace(typo, credit=CREDIT_FOR_A_SLIP if others else max(CREDIT_FOR_A_SLIP, round(had, 4)))
    guessed = (
        typo.code == "syntax-error" and typo.params["kind"] == "SyntaxError" and "outside" not in typo.params["message"]
    )
    if guessed and any(
        each.traceback or place_of(each) == place_of(typo) for each in others if each.code not in OF_TYPOS + OF_MISHAPS
    ):
        typo.credit, others = score_of(CREDIT_FOR_A_SLIP, others), []
    task.status, task.root, task.pictures = "error", None, []
    task.findings = [typo, *others]
    task.score = score_of(task.max_score, task.findings)
