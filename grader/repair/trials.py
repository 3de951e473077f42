"""The code behind a wrong answer, and the trial of whether an edit mends it."""

import ast
import builtins
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Set
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property, lru_cache
from typing import Any

from grader.core.observations import Failure, Outcome, Place
from grader.edits.tracing import Event, Expression, traced
from grader.exercise.key import PublicKey, Variant
from grader.exercise.matching import Matcher, Readings
from grader.exercise.reference import Given
from grader.exercise.solution_trail import solution_trail
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.observer.syntax import bound_names
from grader.repair.comparison import Comparison
from grader.repair.counterparts import Counterparts
from grader.repair.repairs import Repair
from grader.repair.suspicion import Suspicion
from grader.runner.protocol import Rerun
from grader.submission.slices import TopLevel

AMPLE_STEPS = 300_000  # for a right answer on any probe, however it is written
OWN_STEPS = 100_000_000  # for the code as it was written, which has already kept the limits of time

FAILURES_TRACED = 3
CONVENTIONS_TRACED = 9
MOST_WORK = 2**22  # steps and calls into libraries, for all the tries on one mistake

Notes = list[tuple[Any, Any]]


class Suspect(ABC):
    """The statements that a wrong answer comes from."""

    tries: int  # for each mistake
    dear: bool  # tries run on the lesson's full data
    statements: list[TopLevel]  # the likeliest first
    matcher: Matcher
    readings: Readings  # of the code as it stands, as far as its first exception
    met_a_limit = False
    innocent: Set[Place] = frozenset()  # lines that a right value rests on
    beside: Repair | None = None  # made already

    def __init__(self, evidence: Evidence, task: Task, verdict: Verdict) -> None:
        self.evidence, self.task, self.verdict = evidence, task, verdict
        self.tried_in_vain = set[frozenset[Place]]()  # groups of statements, no edit of which mends it
        self.spent = Counter[str]()  # shared with the searches for a second edit

    def spend(self, runs: Iterable[Outcome | Rerun]) -> None:
        self.spent.update(work=sum(each.steps + each.library_calls for each in runs))

    @property
    @abstractmethod
    def repairs(self) -> list[Repair]: ...

    @property
    def first_repairs(self) -> list[Repair]:
        """Those of the first round."""
        return [each for each in self.repairs if each.edit.tier < 2]

    @abstractmethod
    def after(self, repair: Repair) -> "Suspect":
        """The same code with this repair made."""

    @abstractmethod
    def distinct(self, repairs: list[Repair]) -> list[list[Repair]]:
        """Those that change the answer without raising, in groups that give the same one; the nearest first."""

    def gains(self, repairs: list[Repair]) -> dict[Repair, int]:
        """Those with which more probes pass and none is lost, each with how many more."""
        return {}

    def mending(self, repairs: list[Repair], left: list[Variation]) -> list[Repair]:
        """Those of the repairs that leave the answer with just these known mistakes."""
        return self.confirmed(self.hopeful(repairs, left), left)

    @abstractmethod
    def hopeful(self, repairs: list[Repair], left: list[Variation]) -> list[Repair]:
        """Those that pass a first trial."""

    def confirmed(self, hopeful: list[Repair], left: list[Variation]) -> list[Repair]:
        return hopeful

    @abstractmethod
    def notes(self, statement: TopLevel, source: str) -> list[Notes]:
        """What this text reports in the statement's place, on each public input."""

    @abstractmethod
    def trails(self, repairs: list[Repair | None], cases: list[int]) -> list[list[list[Event]]]:
        """With each repair made, the values that the code computes on each of these probes."""

    @property
    def traceable(self) -> list[int]:
        """The cases on which a run can be compared with the solution's."""
        return [0] if self.evidence.key.reference else []

    @property
    def given(self) -> Given | None:
        """The student's earlier answers that the solution is traced from."""
        return None

    @cached_property
    def suspicion(self) -> Suspicion:
        key, matcher, rights = self.evidence.key, self.matcher, self.goals([])
        passing = [case for case in self.traceable if self.agrees(self.readings[case], rights, case)]
        failing = [case for case in self.traceable if case not in passing]
        if self.task.derived and len(failing) > 1:  # its smallest probes may be a teacher's toy examples
            failing.sort(key=lambda case: not counterparts_of(key, self.task.id, (), case).tells_much)
        del failing[FAILURES_TRACED:]
        # A known mistake that only chance shows leaves the passing runs, by which names can still be matched.
        if not (cases := failing + passing[: 1 if failing else 2 * bool(self.verdict.mistakes)]):
            return Suspicion([])
        trails = self.trails([None], cases)[0]
        known = matcher.fit(self.readings, self.goals(self.verdict.mistakes)) if self.verdict.mistakes else None

        if given := self.given:  # the earlier tasks' conventions are in their values
            rights = [each for each in rights if all(key.variations[id].task == self.task.id for id in each)]

        def counterparts(variant: Variant, case: int) -> Counterparts:
            if given:
                return Counterparts(solution_trail(key, self.task, variant, case, given))
            return counterparts_of(key, self.task.id, variant, case)

        def shared(variant: Variant) -> int:
            return len(Comparison(cases[0], trails[0], counterparts(variant, cases[0])).confirmed)

        styles = [(each.id,) for each in self.task.variations if each.kind == "style"]
        own = [*rights[:CONVENTIONS_TRACED], *styles]
        likely = [each for each in rights if {*each} < {*known[0]}][-1:] if known else own
        right = max(likely, key=shared) if len(likely) > 1 else next(iter(likely), ())
        return Suspicion(
            [
                Comparison(
                    case, trail, counterparts(right, case), known and counterparts(known[0], case), case in failing
                )
                for case, trail in zip(cases, trails, strict=True)
            ],
            lambda case: (counterparts(each, case) for each in rights[:CONVENTIONS_TRACED]),
        )

    @property
    def is_beyond_two_edits(self) -> bool:
        return False

    @property
    def tells_little(self) -> bool:
        """What is wrong is only a word, which many an edit gets right by chance."""
        return False

    @property
    def listed(self) -> set[str]:
        """The codes of the exercise's known mistakes."""
        return {each.code for each in self.evidence.key.variations.values() if each.kind == "mistake"}

    def compared(self, repairs: list[Repair], count: int = 1) -> list[list[Comparison]]:
        """With each repair made, the runs on so many of the failing cases."""
        before = self.suspicion.failing[:count]
        runs = self.trails([*repairs], [each.case for each in before]) if before and repairs else [[] for _ in repairs]
        return [[Comparison(old.case, new, old.right) for old, new in zip(before, run, strict=True)] for run in runs]

    def was_supplied(self, statement: TopLevel) -> bool:
        """What the starter came with is the last thing to doubt."""
        if isinstance(statement.node, ast.FunctionDef):
            return ast.dump(statement.node) in self._given_statements
        return set() < bound_names(statement.node) <= set(self.evidence.supplied)

    @cached_property
    def _given_statements(self) -> set[str]:
        reference = self.evidence.key.reference
        cell = reference.cell_of("") if reference else None
        return {*map(ast.dump, cell.statements() if cell else [])}

    def agrees(self, reading: Any, goals: list[Variant], case: int) -> bool:
        return self.matcher.agrees(reading, goals, case)

    def source_with(self, repair: Repair) -> str | None:
        """Of its statement, with the repair that is made already; None if the two do not go together."""
        if not self.beside or self.beside.statement.place != repair.statement.place:
            return repair.edit.source
        both = repair.edit.joined(self.beside.edit)
        return both.source if both else None

    def goals(self, left: list[Variation]) -> list[Variant]:
        key = self.evidence.key
        return [variant for variant in key.variants(self.task, len(left)) if key.mistakes_in(variant) == left]

    def meant_by(self, failure: Failure | None) -> list[str]:
        """The names for which one that is not defined may be a misspelling."""
        if not failure or not failure.name:
            return []
        return get_close_matches(failure.name, sorted(set(dir(builtins)).union(*map(bound_names, self.all_statements))))

    @cached_property
    def all_statements(self) -> list[ast.stmt]:
        """At the top level of the whole submission."""
        return self.evidence.runner.submission.statements

    @property
    def parameters(self) -> list[str]:
        """The student's own names for the task's."""
        return []

    @property
    def functions(self) -> list[str]:
        """The earlier tasks' functions, one of which a call may have meant."""
        return [name for id in self.task.needs if (task := self.evidence.key.tasks[id]).called for name in task.names]


@lru_cache(maxsize=512)
def counterparts_of(key: PublicKey, task: str, variant: Variant, case: int) -> Counterparts:
    """A class's students share them."""
    return Counterparts(solution_trail(key, key.tasks[task], variant, case))


def traced_at(statement: TopLevel, source: str, sites: list[Expression]) -> str:
    """`source` is the statement's own, or an edit of it. Its sites get the lines that they have in the submission."""
    start = len(sites)
    try:
        text = traced(source, sites)
    except (SyntaxError, ValueError, RecursionError):  # not every edit is Python
        del sites[start:]
        return source
    old, new = ([line.strip() for line in each.split("\n")] for each in (statement.source, source))
    lines = {
        at + 1: old.index(new[at]) if kind != "equal" and new[at] in old else min(first + at - begin, len(old) - 1)
        for kind, first, _, begin, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        for at in range(begin, end)
    }
    for site in sites[start:]:
        site.origin, site.line = statement.origin, statement.first_line + lines[site.line]
    return text


def tries_for(work: int) -> int:
    """By powers of two, since a library's caches may save it a few calls."""
    return MOST_WORK >> (work // 2).bit_length()
