"""What running a solution notebook showed, as data that can be kept between commands."""

from typing import Any

from msgspec import Struct


class Survivor(Struct):
    cell: int
    line: int
    text: str


class Forgiven(Struct):
    code: str
    edits: dict[str, str]


class DerivedPart(Struct, kw_only=True):
    """One thing that a question asks for. Values and probes are encoded."""

    question: int
    part: str
    kind: str
    names: list[str] = []
    parameters: list[str] = []
    attributes: list[str] = []
    free_signs: bool = False
    probes: list[tuple[Any, bool]] = []  # the arguments, and whether the result need only be finite
    spare_probes: list[Any] = []
    doubtful_probes: list[Any] = []
    borderline_probes: list[Any] = []
    hidden_probes: list[Any] = []  # the calls that hidden tests make
    scale: float = 1.0  # of the largest result, if that is below 1
    expected: Any = None  # of variables and figures
    forgiven: list[Forgiven] = []
    trouble: str = ""  # why its values cannot be compared with the solution's
    unseeded: bool = False  # it draws from the global generators, which each probe seeds
    guessed: bool = False  # the notebook never calls it, so its probes come from a call that was made up
    left_out: dict[str, str] = {}  # variables that are not compared, and the trouble with each
    mutants: int = 0
    survivors: list[Survivor] = []


class Derivation(Struct):
    parts: list[DerivedPart]
    test_values: dict[int, Any]  # by cell
    unsteady_tests: list[int]  # the cells of those that pass only with some random draws
