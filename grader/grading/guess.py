"""A guess at one small thing that spoils a submission. It counts if the submission does better without it."""

from dataclasses import dataclass
from enum import Enum, auto

from grader.core.model import Finding
from grader.core.observations import Place
from grader.judging.verdict import put_at
from grader.submission.reader import Submission


class Cost(Enum):
    NOTHING = auto()
    HALF_A_TASK = auto()
    ITS_ANSWERS = auto()  # those that the cell holds stay as they were marked


@dataclass
class Guess:
    mends: list[tuple[Submission, Finding]]  # each way to mend it, with the finding that would tell of it
    seen_at: Place | None = None  # by the finding that it takes the place of
    sure: bool = False  # it is a typo, even if the answer is wrong without it too
    unsearched: str = ""  # the missing name for whose sake the search was left out
    cost: Cost = Cost.HALF_A_TASK
    spares: frozenset[str] = frozenset()  # tasks that must fare as before, or the guess is wrong


def told(code: str, place: Place, submission: Submission, **params: str) -> Finding:
    return put_at(Finding(code=code, cause=True, params=params), place, submission.texts)
