"""A task, its probes, and the variations of its right answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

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
    kind: Literal["function", "variables", "figure", "prose"]
    names: list[str]
    points: float
    manual: bool = False
    writing: bool = False  # it takes an answer in words
    variations: list[Variation] = field(default_factory=list)
    view: Hook | None = None
    match: Hook | None = None
    picture: Hook | None = None
    find: Hook | None = None  # looks for the answer in code of any form
    rtol: float = 1e-5
    atol: float = 1e-7
    vectors: list[str] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)  # earlier tasks, in their order
    rewrites: list[Rewrite] = field(default_factory=list)  # edits of the subject's own, for the search to try
    # Read off the solution:
    parameters: list[str] = field(default_factory=list)
    constants: list[float] = field(default_factory=list)  # the numbers that the search for the line tries first
    idiom: list[int] = field(default_factory=list)  # breaks ties between repairs; see edits.idiom
    # The teacher's alone:
    probes: Hook | None = None
    fresh: Hook | None = None  # probes of other sizes and magnitudes, on which a mend must hold too
    expect: Hook | None = None
    clues: Hook | None = None  # what `find` is told of the solution, as plain data
    equivalent: dict[str, str] = field(default_factory=dict)
    written_at: str = ""

    @property
    def called(self) -> bool:
        """Its answer is called on probes, as against read off the notebook's run."""
        return self.kind == "function"

    @property
    def has_code(self) -> bool:
        return self.kind != "prose"

    @property
    def variables(self) -> list[str]:
        return [] if self.called else self.names

    @property
    def mistakes(self) -> list[Variation]:
        return [variation for variation in self.variations if variation.kind == "mistake"]
