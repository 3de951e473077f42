"""A task as a kit holds it. Only the fields named here reach students, whatever `Task` gains later."""

from typing import Any

from msgspec import Struct, structs

from grader.core.teacher_test import TeacherTest
from grader.edits.rewrites import Rewrite
from grader.exercise.kit_hooks import KitHooks, lacking
from grader.exercise.public_code import PublicCode
from grader.exercise.task import Probe, Task, Variation
from grader.observer.values import decode, encode

HOOKS = ("view", "match", "picture", "find", "layouts")


class PublicVariation(Struct, kw_only=True):
    kind: str
    code: str
    task: str
    group: str | None = None
    credit: float = 0.5
    raises: str | None = None
    at: str | None = None
    noted: bool = False
    tokens: list[int] = []


class PublicTask(Struct, kw_only=True):
    """A field that an older kit lacks needs a default. Hooks are named as `module:function`."""

    id: str
    kind: str
    names: list[str]
    points: float
    manual: bool = False
    writing: bool = False
    variations: list[PublicVariation] = []
    probes: list[tuple[Any, str | None]] = []  # the encoded arguments, and the view
    view: str | None = None
    match: str | None = None
    picture: str | None = None
    find: str | None = None
    layouts: str | None = None
    solvers: list[str] = []
    rtol: float = Task.rtol
    atol: float = Task.atol
    vectors: list[str] = []
    lists: list[str] = []
    needs: list[str] = []
    rewrites: list[Rewrite] = []
    tests: list[TeacherTest] = []
    derived: bool = False
    attributes: list[str] = []
    free_signs: bool = False
    free_order: bool = False
    free_labels: bool = False
    free_columns: bool = False
    free_layout: bool = False
    free_rounding: bool = False
    free_calendar: bool = False
    sorted_rows: bool = False
    keeps_index: bool = False
    between: tuple[str, str] | None = None
    given_lines: list[str] = []
    free_names: bool = False
    free_draws: bool = False
    unseeded: bool = False
    many_results: bool = False
    in_doubt: bool = False
    guard: float | None = None
    parameters: list[str] = []
    constants: list[int | float] = []
    idiom: list[int] = []

    def for_judging(self, hooks: KitHooks) -> Task:
        fields: dict[str, Any] = structs.asdict(self) | {"probes": None}
        fields.update({role: hooks.named(getattr(self, role)) for role in HOOKS})
        fields.update({role: None for role in HOOKS if role not in ("view", "match") and fields[role] is lacking})
        # A `match` of the first release may since have left part of its work to a `find`, which it then names.
        fields["find"] = fields["find"] or getattr(fields["match"], "find", None)
        fields["variations"] = [Variation(**structs.asdict(variation)) for variation in self.variations]
        return Task(**fields)


def decoded_probes(probes: list[tuple[Any, str | None]], hooks: KitHooks) -> list[Probe]:
    return [Probe(tuple(decode(args)), hooks.named(view)) for args, view in probes]


def public_task(task: Task, probes: list[Probe], code: PublicCode) -> PublicTask:
    """Refuses a hook that students may not see."""
    fields = _fields(task, PublicTask)
    fields.update({role: code.name_of(getattr(task, role), task.written_at) for role in HOOKS})
    fields["variations"] = [
        PublicVariation(**_fields(v, PublicVariation)) for v in task.variations if v.kind != "style"
    ]
    fields["probes"] = [(encode(p.args), code.name_of(p.view, task.written_at)) for p in probes if not p.secret]
    fields["tests"] = [test.for_students() for test in task.tests]
    return PublicTask(**fields)


def _fields(private: object, public: type[Struct]) -> dict[str, Any]:
    return {name: getattr(private, name) for name in public.__struct_fields__}
