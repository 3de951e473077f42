"""A task, its probes, and the variations of its right answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from grader.core.teacher_test import TeacherTest
from grader.edits.rewrites import Rewrite

Hook = Callable[..., Any]


@dataclass
class Variation:
    """A small edit of the solution. Edits that touch different text compose."""

    kind: Literal["convention", "style", "mistake"]
    code: str
    edits: dict[str, str] = field(default_factory=dict)
    group: str | None = None  # variations of one group exclude each other
    credit: float = 0.5
    says: str = ""
    hint: str = ""
    raises: str | None = None
    at: str | None = None
    noted: bool = False  # a convention that the report remarks on, as `finding.<code>`
    task: str = ""
    tokens: list[int] = field(default_factory=list)  # of the solution's line that it edits; see edits.idiom
    written_at: str = ""  # the author's file and line

    @property
    def id(self) -> str:
        return f"{self.task}/{self.code}"


@dataclass
class OwnData:
    """What `own_data(options)` in `checks.py` returns, for an exercise that can run on a teacher's own data."""

    files: dict[str, bytes]  # in place of the exercise's data files
    replace: dict[str, str] = field(default_factory=dict)  # old and new text, in the statements and the given cells


@dataclass
class Probe:
    args: tuple[Any, ...]
    view: Hook | None = None
    secret: bool = False


@dataclass
class Task:
    id: str
    kind: Literal["function", "class", "variables", "figure", "tested", "prose"]
    names: list[str]
    points: float
    manual: bool = False
    writing: bool = False  # it takes an answer in words
    variations: list[Variation] = field(default_factory=list)
    view: Hook | None = None
    match: Hook | None = None
    picture: Hook | None = None
    find: Hook | None = None  # looks for the answer in code of any form
    layouts: Hook | None = None  # gives other sets of inputs that say the same as a probe's arguments
    solvers: list[str] = field(default_factory=list)  # libraries that would do the task's work for the student
    rtol: float = 1e-5
    atol: float = 1e-7
    vectors: list[str] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)  # earlier tasks, in their order
    rewrites: list[Rewrite] = field(default_factory=list)  # edits of the subject's own, for the search to try
    tests: list[TeacherTest] = field(default_factory=list)
    derived: bool = False  # it comes from a solution notebook, so no author has said how to read its values
    attributes: list[str] = field(default_factory=list)  # those of an object that are compared
    free_signs: bool = False  # it rests on eigenvectors, which may point either way
    free_order: bool = False  # its items may come in any order
    free_labels: bool = False  # clusters may be numbered in any way
    free_columns: bool = False  # no columns are picked from a table, so further ones do no harm
    free_layout: bool = False  # the question does not say what holds its values, nor which way a table lies
    free_rounding: bool = False  # the question does not say how exact its numbers must be
    free_calendar: bool = False  # months and weekdays may go by their names or their numbers
    sorted_rows: bool = False  # so rows in the order of their labels stand so on purpose
    keeps_index: bool = False  # a table's rows must bear the solution's labels
    between: tuple[str, str] | None = None  # the given cells around a written answer
    given_lines: list[str] = field(default_factory=list)  # that the starter came with, and so are right
    free_names: bool = False  # the question does not say what to call its variables
    free_draws: bool = False  # it draws from a seed, in a way that the question does not spell out
    unseeded: bool = False  # only its probes seed it, so no more than its results' distribution is asked for
    many_results: bool = False  # the question allows others than the solution's
    in_doubt: bool = False  # the teacher has `doubtful` or `borderline` probes for it
    guard: float | None = None  # a student's guarding epsilon is forgiven if the answer is right with this one
    # Read off the solution:
    parameters: list[str] = field(default_factory=list)
    constants: list[float] = field(default_factory=list)  # the numbers that the search for the line tries first
    idiom: list[int] = field(default_factory=list)  # breaks ties between repairs; see edits.idiom
    # The teacher's alone:
    probes: Hook | None = None
    further: Hook | None = None  # the probes that a course secret adds, if `probes` cannot draw them
    skeleton: str = ""  # the starter's code, where the solution says what it is
    fresh: Hook | None = None  # probes of other sizes and magnitudes, on which a mend must hold too
    doubtful: Hook | None = None  # the probes, and some that a right answer might not expect
    borderline: Hook | None = None  # probes on which a value just meets a limit, unless rounding moves it
    expect: Hook | None = None
    clues: Hook | None = None  # what `find` is told of the solution, as plain data
    equivalent: dict[str, str] = field(default_factory=dict)
    written_at: str = ""

    @property
    def called(self) -> bool:
        """Its answer is called on probes, as against read off the notebook's run."""
        return self.kind in ("function", "class")

    @property
    def has_code(self) -> bool:
        return self.kind != "prose"

    @property
    def variables(self) -> list[str]:
        return [] if self.called else self.names

    @property
    def mistakes(self) -> list[Variation]:
        return [variation for variation in self.variations if variation.kind == "mistake"]


@dataclass
class Additions:
    """What an author adds to a task that is read off a solution notebook."""

    id: str
    variations: list[Variation]
    strict: bool
    fields: dict[str, Any]
    written_at: str

    def applied_to(self, task: Task) -> Task:
        own = [replace(variation, task=self.id) for variation in self.variations]
        task = replace(task, variations=own if self.strict else [*task.variations, *own], written_at=self.written_at)
        if "probes" in self.fields:
            task = replace(task, further=None, fresh=None, doubtful=None, borderline=None, in_doubt=False)
        return replace(task, guard=None if self.strict else task.guard, **self.fields)
