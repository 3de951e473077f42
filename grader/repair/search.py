"""Looks for the edits that mend a wrong answer. Its budgets count tries, so it finds the same on any machine."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, zip_longest
from typing import Any

import numpy as np

from grader.core.observations import Failure
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict
from grader.repair.function_trials import SuspectFunction
from grader.repair.readings import leaves, signature
from grader.repair.repairs import Repair, idiom_gained, likeliest_lines, plainest
from grader.repair.trials import Suspect
from grader.repair.variable_trials import SuspectVariables
from grader.runner.protocol import Patch

LEADS_FOLLOWED = 3
FIRST_EDITS, FIRST_EDITS_IN_DEPTH = 12, 4  # of a pair
PLAIN = 3  # the last tier whose edits are trusted as one of two


@dataclass
class Mend:
    repair: Repair
    mistake: Variation | None  # None for an unlisted one
    suspect: Suspect  # the code that it was tried on


@dataclass
class Search:
    """Each part is worked out when marking or the report first asks for it."""

    suspect: Suspect
    _single: dict[int, Mend | None] = field(default_factory=dict)

    def mend_of(self, at: int) -> Mend | None:
        """The one edit that takes away the verdict's known mistake at this index, or else its unlisted one."""
        if at not in self._single:
            known = self.suspect.verdict.mistakes
            self._single[at] = _one_edit(
                self.suspect, self.suspect.repairs, known[at] if known else None, known[:at] + known[at + 1 :]
            )
        return self._single[at]

    @cached_property
    def whole(self) -> Mend | None:
        """The one edit that takes two known mistakes away, which were then a single slip."""
        if len(self.suspect.verdict.mistakes) != 2:
            return None
        repairs, first, second = self.suspect.repairs, self.mend_of(0), self.mend_of(1)
        if first and second:
            repairs = [each for each in repairs if each.place == first.repair.place == second.repair.place]
        return _one_edit(self.suspect, repairs, None, [])

    @cached_property
    def with_a_known_mistake(self) -> list[Mend]:
        """Two edits: one leaves just a known mistake, which the other takes away."""
        suspect = self.suspect
        if not isinstance(suspect, SuspectFunction) or len(suspect.verdict.mistakes) > 1 or self.mend_of(0):
            return []
        named = next(iter(suspect.verdict.mistakes), None)
        for first, mistake in () if suspect.attempt.met_a_limit else _leads(suspect):
            rest = suspect.after(first)
            second = _one_edit(rest, [each for each in rest.repairs if each.edit.tier <= PLAIN], mistake, [])
            if second and _was_there(suspect, second, named):
                return [Mend(first, None if mistake is named else named, suspect), second]
        return []

    @cached_property
    def pair(self) -> list[Mend]:
        """Two slips, or one mistake that takes two edits. For a known one, they must be on neighbouring lines."""
        suspect, known = self.suspect, self.suspect.verdict.mistakes
        if not isinstance(suspect, SuspectFunction) or len(known) > 1 or suspect.attempt.met_a_limit:
            return []
        mistake = next(iter(known), None)
        tries = suspect.tries // (4 if known else 1)  # a known mistake has its words already
        for rank, first in enumerate(_promising(suspect)):
            rest, depth = suspect.after(first), int(rank < FIRST_EDITS_IN_DEPTH)
            near, elsewhere = PLAIN if depth else 1, -1 if known else 1 + depth
            repairs = [each for each in rest.repairs if each.edit.tier <= (near if _near(first, each) else elsewhere)]
            if second := _one_edit(rest, repairs, mistake, []):
                return sorted([Mend(first, mistake, suspect), second], key=lambda mend: mend.repair.place)
            if (tries := tries - len(repairs)) < 0:
                break
        return []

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
    if verdict.search is None:
        verdict.search = Search(
            SuspectFunction(evidence, task, verdict, _mended_helpers(evidence, task, verdict))
            if task.called
            else SuspectVariables(evidence, task, verdict)
        )
    search: Search = verdict.search
    return search


def _was_there(suspect: SuspectFunction, second: Mend, named: Variation | None) -> bool:
    """The known mistake is the student's, and not the first edit's: its mend alone changes what the code gives."""
    if named and second.mistake is not named:
        return bool(suspect.mending([second.repair], [named]))
    return second.repair.edit.kind != "unshuffled"


def _mended_helpers(evidence: Evidence, task: Task, verdict: Verdict) -> list[Patch]:
    """Repairs of the earlier tasks' wrong functions that this one calls."""
    touched = {name for outcome in verdict.lead.outcomes for name in outcome.touched}
    patches: list[Patch] = []
    for helper in evidence.key.tasks.values():
        if helper.id == task.id:
            break
        if touched & set(helper.names) and (wrong := evidence.verdicts.get(helper.id)) and wrong.lead:
            patches += _together([mend.repair for mend in search_for(evidence, helper, wrong).mends])
    return patches


def _together(repairs: list[Repair]) -> list[Patch]:
    if len(set(repairs)) == 2 and repairs[0].statement is repairs[1].statement:
        both = repairs[0].edit.joined(repairs[1].edit)
        return [(repairs[0].statement.origin, both.source)] if both else []
    return [repair.patch for repair in repairs]


def _one_edit(suspect: Suspect, repairs: list[Repair], mistake: Variation | None, left: list[Variation]) -> Mend | None:
    shared = suspect.verdict.shared_statement if len(suspect.verdict.mistakes) < 2 else None
    repairs = [each for each in repairs if each.statement.place == shared] or repairs
    likeliest = likeliest_lines(repairs, mistake)

    def round_of(repair: Repair) -> float:
        """Where tries are dear, the search goes deep into the likeliest lines before it looks at the others."""
        tier = max(repair.edit.tier, 1)
        return tier + (0.0 if repair.line in likeliest else 1.5 if suspect.dear else 0.5 * (tier > 1))

    for _, group in groupby(sorted(repairs, key=round_of)[: suspect.tries], round_of):
        if found := suspect.mending(list(group), left):
            return Mend(plainest(found, suspect.task, likeliest), mistake, suspect)
    return None


def _plain_readings(suspect: SuspectFunction) -> tuple[int, dict[str, tuple[Any, list[Repair]]]]:
    """A probe that fails, and by its signature each other reading that edits give there."""
    case = suspect.telling(suspect.goals([]))
    repairs = sorted(suspect.repairs, key=lambda each: each.edit.tier)[: suspect.tries]
    repairs = [each for each in repairs if each.edit.tier <= PLAIN]
    found: dict[str, tuple[Any, list[Repair]]] = {}
    for repair, reading in zip(repairs, suspect.screened(repairs, case, suspect.goals([])), strict=True):
        if not isinstance(reading, Failure):
            found.setdefault(signature(reading), (reading, []))[1].append(repair)
    return case, found


def _leads(suspect: SuspectFunction) -> Iterator[tuple[Repair, Variation]]:
    """Edits that leave the answer with one known mistake and no other."""
    key, (case, readings) = suspect.evidence.key, _plain_readings(suspect)
    unchanged, hopeful = signature(suspect.readings[case]), dict[str, list[Repair]]()
    for variant in key.variants(suspect.task, 1):
        if (seen := signature(suspect.matcher.want(variant, case))) in readings:
            # If this probe shows the known mistake alone, the edits that it does not notice go on to the next.
            repairs = [each for each in readings[seen][1] if seen != unchanged or each.edit.tier < PLAIN]
            hopeful.setdefault(key.mistakes_in(variant)[0].id, []).extend(repairs)
    leads = []
    for id, repairs in hopeful.items():
        for _, group in groupby(sorted(dict.fromkeys(repairs), key=_tier), _tier):
            if found := suspect.mending(list(group), [key.variations[id]]):
                leads.append((plainest(found, suspect.task), key.variations[id]))
                break
    yield from sorted(leads, key=lambda lead: _tier(lead[0]))[:LEADS_FOLLOWED]


def _near(one: Repair, other: Repair) -> bool:
    return one.place.origin == other.place.origin and abs(one.place.line - other.place.line) <= 1


def _tier(repair: Repair) -> int:
    return max(repair.edit.tier, 1)


def _promising(suspect: SuspectFunction) -> list[Repair]:
    """First edits of a pair: in turn, the nearest to a right reading, and the one most like the solution."""
    case, readings = _plain_readings(suspect)
    readings.pop(signature(suspect.readings[case]), None)
    wanted = [list(leaves(suspect.matcher.want(goal, case))) for goal in suspect.goals([])]
    ranked = sorted(readings.values(), key=lambda each: min(_distance(list(leaves(each[0])), want) for want in wanted))
    nearest = [
        plainest([each for each in repairs if _tier(each) == _tier(repairs[0])], suspect.task)
        for _, repairs in ranked[:FIRST_EDITS]
    ]
    small = [each for _, repairs in ranked for each in repairs if _tier(each) == 1]
    likest = sorted(small, key=lambda each: -idiom_gained(each, suspect.task))[:FIRST_EDITS]
    return list(dict.fromkeys(each for both in zip_longest(nearest, likest) for each in both if each))


def _distance(got: list[Any], want: list[Any]) -> float:
    """A part that differs counts from ½ to 1, by how far off it is; one of another shape or kind counts 2."""
    total = 2.0 * abs(len(got) - len(want))
    for one, other in zip(got, want, strict=False):
        if isinstance(one, str) or isinstance(other, str) or one.shape != other.shape:
            total += 2 * (not (isinstance(one, str) and isinstance(other, str) and one == other))
        elif one.size:
            gaps = np.nan_to_num(np.abs(one - other) / (np.abs(one) + np.abs(other) + 1e-9), nan=1)
            total += float(np.mean((gaps > 1e-6) + gaps)) / 2
    return total
