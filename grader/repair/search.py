"""Looks for the edits that mend a wrong answer. Its budgets count tries, so it finds the same on any machine."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from grader.core.observations import Failure, Place
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.symptoms import CREDIT_FOR_A_SLIP
from grader.judging.verdict import Verdict
from grader.repair.borrowing import borrowed_in_kind
from grader.repair.function_trials import SuspectFunction
from grader.repair.pairs import (
    FIRST_EDITS_IN_DEPTH,
    advancing,
    by_progress,
    leads_of,
    partial_mends,
    promising,
    two_edits,
)
from grader.repair.placing import chances_of
from grader.repair.repairs import Repair
from grader.repair.single_edits import (
    TRIES_FOR_A_LINE,
    Mend,
    first_of_two,
    latest_line,
    one_borrowed,
    one_edit,
    one_undone,
    only_plain,
)
from grader.repair.trials import Suspect
from grader.repair.variable_trials import SuspectVariables
from grader.runner.protocol import Patch

LEADS_FOLLOWED = 4


@dataclass
class Search:
    """Each part is worked out when marking or the report first asks for it."""

    suspect: Suspect
    calls_an_unmended_function: bool = False
    _first: dict[int, Mend | None] = field(default_factory=dict)
    _single: dict[int, Mend | None] = field(default_factory=dict)

    def _parted(self, at: int) -> tuple[Variation | None, list[Variation]]:
        known = self.suspect.verdict.mistakes
        return known[at] if known else None, known[:at] + known[at + 1 :]

    def _in_the_first_round(self, at: int) -> Mend | None:
        if at not in self._first:
            mend = one_edit(self.suspect, self.suspect.first_repairs, *self._parted(at))
            self._first[at] = mend if mend and not mend.offsets else None
        return self._first[at]

    def mend_of(self, at: int) -> Mend | None:
        """The one edit that takes away the verdict's known mistake at this index, or else its unlisted one."""
        if at not in self._single:
            quick = None if self.suspect.dear else self._in_the_first_round(at)
            self._single[at] = quick or self._in_depth(*self._parted(at))
        return self._single[at]

    def _in_depth(self, mistake: Variation | None, left: list[Variation]) -> Mend | None:
        repairs, tries = self.suspect.repairs, None
        if mistake and mistake.credit >= CREDIT_FOR_A_SLIP:  # only its line is wanted
            guided = self.suspect.suspicion.suspects
            repairs, tries = (repairs, TRIES_FOR_A_LINE) if guided else (only_plain(repairs), None)
        return one_edit(self.suspect, repairs, mistake, left, tries)

    @cached_property
    def whole(self) -> Mend | None:
        """The one edit that takes two known mistakes away, which were then a single slip."""
        if len(self.suspect.verdict.mistakes) != 2:
            return None
        repairs, first, second = self.suspect.repairs, self.mend_of(0), self.mend_of(1)
        if first and second:
            repairs = [each for each in repairs if each.place == first.repair.place == second.repair.place]
        return one_edit(self.suspect, repairs, None, [], None if first and second else TRIES_FOR_A_LINE)

    @cached_property
    def leads(self) -> list[tuple[Repair, Variation]]:
        """Edits that leave the answer with one known mistake and no other."""
        suspect = self.suspect
        if not isinstance(suspect, SuspectFunction) or suspect.verdict.mistakes or self.mend_of(0):
            return []
        return [] if suspect.met_a_limit else leads_of(suspect)[:LEADS_FOLLOWED]

    @cached_property
    def with_a_known_mistake(self) -> list[Mend]:
        """Two edits: one leaves just a known mistake, which the other takes away."""
        suspect = self.suspect
        for first, mistake in self.leads:
            rest = suspect.after(first)
            second = one_edit(rest, only_plain(rest.repairs), mistake, [], 2 * TRIES_FOR_A_LINE)
            if second and second.repair.edit.kind != "unshuffled":  # else the first edit made the known mistake
                return [first_of_two(suspect, first, None, second), second]
        return []

    @cached_property
    def lead(self) -> tuple[Repair, Variation] | None:
        """An edit that ends an exception or brings the values nearer, and leaves a known mistake that none mends."""
        firsts = [each for each, _ in self.leads]
        raises = bool(firsts) and isinstance(self.suspect.readings[-1], Failure)
        ahead = [each for each in firsts if raises and each.edit.tier < 2] or by_progress(self.suspect, firsts)
        return next((each for each in self.leads if each[0] in ahead), None)

    @property
    def known_beside(self) -> Variation | None:
        """The known mistake that stands beside an unlisted one."""
        return self.with_a_known_mistake[1].mistake if self.with_a_known_mistake else self.lead and self.lead[1]

    @cached_property
    def pair(self) -> list[Mend]:
        """Two slips, or one mistake that takes two edits."""
        return two_edits(self.suspect, self._firsts, borrowing=False)

    @cached_property
    def _firsts(self) -> list[Repair]:
        suspect = self.suspect
        known = suspect.verdict.mistakes
        if len(known) > 1 or suspect.met_a_limit or suspect.is_beyond_two_edits:
            return []
        return advancing(suspect) if known else [*dict.fromkeys([*self._partial[:2], *promising(suspect)])]

    @cached_property
    def _partial(self) -> list[Repair]:
        return partial_mends(self.suspect)

    @property
    def in_part(self) -> Place | None:
        """The one line at which an edit, though no mend, puts the most probes right."""
        found = self._partial if self._firsts and not self.suspect.verdict.mistakes else []
        found = [each for each in found if each.place not in self.suspect.suspicion.sound]
        return found[0].place if len(found) == 1 else None

    @property
    def nearly(self) -> Place | None:
        """The line in doubt at which an edit, though no mend, takes the run furthest."""
        ahead = by_progress(self.suspect, self._firsts)[:1]
        return next((each.place for each in ahead if each.place in self.suspect.suspicion.suspected), None)

    @cached_property
    def latest_line(self) -> Place | None:
        """It borrows from the solution, so the marks must be fixed."""
        return latest_line(self.suspect) if self.suspect.task.derived and not self.suspect.met_a_limit else None

    @cached_property
    def told(self) -> list[Mend]:
        """The mends to report. It may borrow from the solution, so the marks must be fixed."""
        suspect, known = self.suspect, self.suspect.verdict.mistakes
        unsought = len(known) == 1 and not (suspect.dear or 0 in self._single or self._in_the_first_round(0))
        if unsought and (undone := one_undone(suspect, known[0], [])):
            return [undone]
        found = [mend for mend in self.mends if not mend.offsets]
        for at, mistake in enumerate(known or [None]):
            if len(found) < len(known or [None]) and not any(mend.mistake is mistake for mend in found):
                found += filter(None, [one_borrowed(suspect, mistake, known[:at] + known[at + 1 :])])
        explained = suspect.dear and suspect.verdict.findings[0].cause and suspect.verdict.share >= CREDIT_FOR_A_SLIP
        if found or self.mends or len(known) > 1 or suspect.met_a_limit or explained:
            return found
        if self.pair or known:
            return self.pair
        if self.lead:
            second = one_borrowed(suspect.after(self.lead[0]), self.lead[1], [])
            return [Mend(self.lead[0], None, suspect), *filter(None, [second])]
        if self.latest_line:  # two borrowed edits would only take the same way round in two steps
            return []
        firsts = [*self._firsts, *borrowed_in_kind(suspect)[: suspect.tries]]
        firsts = by_progress(suspect, firsts)[:FIRST_EDITS_IN_DEPTH]
        # With a whole expression to hand, a second edit can make up for a first that was beside the point.
        both = two_edits(suspect, firsts, borrowing=True)
        chance = chances_of(suspect) if both else {}
        both.sort(key=lambda mend: -chance.get(mend.repair.place, 0))
        return both[:1] + [mend for mend in both[1:] if mend.repair.place in suspect.suspicion.suspected]

    @property
    def mends(self) -> list[Mend]:
        """All that were found, short of a search through pairs."""
        known = self.suspect.verdict.mistakes
        singles = [self.mend_of(at) for at in range(len(known) or 1)]
        if not all(singles) and self.whole:
            return [replace(self.whole, mistake=mistake) for mistake in known]
        return [mend for mend in singles if mend] or self.with_a_known_mistake


def search_for(evidence: Evidence, task: Task, verdict: Verdict) -> Search:
    """The verdict must have a lead. It keeps its search, so that nothing is tried twice."""
    if verdict.search is None and task.called:
        helpers = _mends_of_helpers(evidence, task, {name for each in verdict.lead.outcomes for name in each.touched})
        verdict.search = Search(SuspectFunction(evidence, task, verdict, [*chain(*helpers)]), not all(helpers))
    elif verdict.search is None:
        helpers = [] if verdict.mistakes or task.derived else _mends_of_helpers(evidence, task, verdict.lead.touched)
        verdict.search = Search(SuspectVariables(evidence, task, verdict, [*chain(*helpers)] * all(helpers)))
    search: Search = verdict.search
    return search


def _mends_of_helpers(evidence: Evidence, task: Task, touched: set[str]) -> list[list[Patch]]:
    """For each of the earlier tasks' wrong functions that this one calls, its repairs."""
    patches: list[list[Patch]] = []
    for helper in evidence.key.tasks.values():
        if helper.id == task.id:
            break
        if touched & set(helper.names) and (wrong := evidence.verdicts.get(helper.id)) and wrong.lead:
            patches.append(_together([mend.repair for mend in search_for(evidence, helper, wrong).mends]))
    return patches


def _together(repairs: list[Repair]) -> list[Patch]:
    if len(set(repairs)) == 2 and repairs[0].statement is repairs[1].statement:
        both = repairs[0].edit.joined(repairs[1].edit)
        return [(repairs[0].statement.origin, both.source)] if both else []
    return [repair.patch for repair in repairs]
