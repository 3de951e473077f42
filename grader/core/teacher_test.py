"""A test cell of a teacher's notebook, and what running it showed."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from grader.core.observations import Failure


@dataclass
class TeacherTest:
    id: str
    source: str
    public: str  # the source with its hidden lines left blank
    points: float | None = None  # None where the notebook gives its tests no points
    # What its last expression means: nothing, a value to equal the solution's (otter), or points earned (nbgrader).
    ending: Literal["ignored", "compared", "points"] = "ignored"
    cell: int = 0
    setup: str = ""  # the imports, given definitions and earlier tests' lines that it needs
    public_setup: str = ""
    message: str = ""  # the teacher's words on a failure
    expected: Any = None  # its last value and printed words on the solution, as JSON data
    withheld: bool = False  # a kit's copy, which lacks hidden lines

    @property
    def has_hidden_lines(self) -> bool:
        return self.source != self.public

    def for_students(self) -> "TeacherTest":
        if not self.has_hidden_lines:
            return replace(self, setup=self.public_setup)
        return TeacherTest(self.id, self.public, self.public, self.points, setup=self.public_setup, withheld=True)


@dataclass
class CellOutcome:
    value: Any  # of its last expression, and the words that it printed
    failure: Failure | None
    line: int  # of the statement that it reached
