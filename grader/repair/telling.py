"""Puts each finding on the line that its mend changes, and words an unlisted mistake from that mend."""

import ast
from dataclasses import replace
from math import prod

from msgspec import structs

from grader.core.model import Finding
from grader.core.observations import Place
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict, findings_of, put_at
from grader.repair.borrowing import goes_round_a_line
from grader.repair.effects import chooser_around, effect_of, formula_at, shortened, subject_of, value_around
from grader.repair.function_trials import SuspectFunction
from grader.repair.pairs import by_progress
from grader.repair.placing import (
    astray,
    column_behind,
    of_a_special_case,
    only_call_of,
    place_without_a_mend,
    rests_on_other_lines,
)
from grader.repair.repairs import idiom_gained
from grader.repair.search import Search, search_for
from grader.repair.single_edits import Mend
from grader.repair.trials import Suspect

# These change which lines run, or what a name refers to, so the line's own values do not show the mistake.
WITHOUT_EFFECT = (
    "indent",
    "skip",
    "sequence",
    "start",
    "state",
    "anew",
    "once",
    "global",
    "stuck",
    "stale",
    "unstarted",
    "unguarded",
    "unflushed",
    "repeats-unskipped",
    "special-case",
    "carried-over",
    "not-reset",
    "not-restarted",
    "not-carried",
    "compounded",
    "not-stored",
    "rebound",
    "short-circuit",
    "no-return",
    "unreturned",
    "extra-line",
    "unused",
    "in-place",
    "copy",
    "target",
)
# The sentences which say that the mistake may be in another line.
UNPROVED, RIVALLED, LIKELY_HERE = "shows", "rival", "likely-here"
ROUNDABOUT = ("order", "sequence", "extra-call", "extra-line", "target")
PICKING = ("order", "index", "target", "argument")
RIVALS_NAMED = 3
BACKSTOP_SECONDS = 120  # for one task's lines, on which no mark depends
# Any of these within a `range` or an index may be only one of several ways to put that right.
ARITHMETIC = ("constant", "off-by-one", "operator", "term", "factor", "extra-term", "extra-factor", "sign")


def tell(evidence: Evidence, task: Task, verdict: Verdict) -> None:
    evidence.runner.set_backstop(BACKSTOP_SECONDS)
    search = search_for(evidence, task, verdict)
    mends, first, suspect = search.told, verdict.findings[0], search.suspect
    if len(mends) == 2 and mends[0].repair is mends[1].repair and mends[0].repair.edit.kind in PICKING:
        verdict.findings[:2] = [_in_place_of(verdict.findings[:2], mends[0])]
        return
    listed = dict(zip((mistake.id for mistake in verdict.mistakes), verdict.findings, strict=False))
    # An exercise's own reading may name a known mistake, where no variation of the solution fits.
    named = next(
        (each for each in [*task.mistakes, *evidence.key.variations.values()] if each.code == first.code), None
    )
    left = search.lead[1] if len(mends) == 1 and not (verdict.mistakes or search.mends) and search.lead else None
    several = len(mends) > 1 or bool(left) or any(each.is_one_of_two for each in mends)
    mends, left = _as_one(mends, left)
    added: list[Finding] = []
    for mend in mends:
        if mend.mistake and mend.mistake.id in listed:
            finding = listed[mend.mistake.id]
            if finding.repair:  # the second line of one mistake
                continue
        elif named and not verdict.mistakes and not mend.mistake:
            if (finding := first).repair:
                continue
        else:
            added.append(finding := _known(mend.mistake, task) if mend.mistake else _slip(mend, several))
        if mend.mistake and goes_round_a_line(mend.repair):
            _hedge(finding, UNPROVED)
        elif (mend.mistake or finding is first) and mend.rival_lines:
            _hedge(finding, RIVALLED, others=_rivals_of(mend))
        put_at(finding, mend.repair.place, evidence.texts)
        finding.repair = mend.repair.new_lines
    added += [_known(left, task)] if left else []
    behind: list[Variation | None] = [*verdict.mistakes] or [named]
    for mistake, finding in zip(behind, verdict.findings, strict=False):
        if finding.cause and not (finding.repair or finding.traceback or added or finding.code == "wrong-signature"):
            place = place_without_a_mend(suspect, mistake, bool(finding.line))
            put_at(finding, place or (search.nearly if verdict.mistakes and not finding.line else None), evidence.texts)
            put_at(finding, column_behind(suspect, finding), evidence.texts)
            if rests_on_other_lines(suspect, finding):
                _hedge(finding, UNPROVED)
    if verdict.mistakes or first.repair:
        verdict.findings += added
    elif added:
        _put_first(added, verdict)
    elif not (first.traceback or search.calls_an_unmended_function):  # whose values would lead the trace astray
        verdict.findings[:0] = _without_a_mend(search, first)


def _in_place_of(known: list[Finding], mend: Mend) -> Finding:
    """A line takes the wrong thing, which only by chance looks like two known mistakes together."""
    slip = _slip(mend, False)
    credit = prod(each.credit for each in known if each.credit is not None)
    told = structs.replace(known[0], code=slip.code, params=slip.params, credit=credit, repair=mend.repair.new_lines)
    return put_at(told, mend.repair.place, mend.suspect.evidence.texts)


def _hedge(finding: Finding, sentence: str, **params: str) -> Finding:
    finding.params = {**finding.params, "effect": sentence, **params}
    return finding


def _rivals_of(mend: Mend) -> str:
    return " / ".join(f"`{shortened(line)}`" for line in mend.rival_lines[:RIVALS_NAMED])


def _goes_astray_elsewhere(mend: Mend) -> bool:
    """With the edit made. Only then is there room for a second mistake."""
    return bool(mend.suspect.after(mend.repair).suspicion.suspected - {mend.repair.place})


def _only_undoes_the_first(first: Mend, second: Mend | None = None) -> bool:
    """It is a roundabout edit, which by itself brings no value nearer the solution's."""
    suspect = first.suspect
    traced = len(suspect.traceable) == len(suspect.readings)
    if not (second and second.mistake and second.repair.edit.tier > 2 and traced):
        return False
    return not by_progress(suspect, [second.repair])


def _as_one(mends: list[Mend], left: Variation | None) -> tuple[list[Mend], Variation | None]:
    """Two edits may be a long way round to one. Then all that is sure is that the first one's line is wrong.

    That is so if they share a line, or if the first may have made the known mistake that it leaves.
    """
    if not mends or mends[0].mistake:
        return mends, left
    one, others = mends[0].repair, [each.repair for each in mends[1:]]
    both = one.edit.joined(others[0].edit) if others and one.place == others[0].place else None
    removes = one.edit.kind.startswith("extra-") and (left or mends[-1].mistake)
    removes = removes or one.edit.kind in ("condition", "comparison") and left  # it may switch a right test off
    if both or removes or left and not _goes_astray_elsewhere(mends[0]) or _only_undoes_the_first(*mends[:2]):
        edit = replace(both or one.edit, kind="formula", part=formula_at(one.statement, one.edit.line))
        return [replace(mends[0], repair=replace(one, edit=edit))], None
    return mends, left


def _known(mistake: Variation, task: Task) -> Finding:
    """It costs nothing: the marks are already fixed."""
    return structs.replace(findings_of([mistake], task)[0], credit=None)


def _slip(mend: Mend, beside_another: bool) -> Finding:
    kind, part = mend.repair.edit.kind, mend.repair.edit.part
    what = subject_of(mend.repair.statement, mend.repair.edit.line)
    # Two edits can take a long way round a mistake that neither of them undoes.
    if beside_another and (mend.repair.edit.tier > 2 or kind in ROUNDABOUT):
        return Finding(code="mended-in-part", cause=True, params={"what": what})
    if kind in ARITHMETIC and (around := chooser_around(mend.repair)):
        kind, part = around
    elif _may_only_make_up_for_it(mend) or mend.has_a_rival_name:
        kind, part = "formula", formula_at(mend.repair.statement, mend.repair.edit.line)
    elif kind == "condition" and part in mend.repair.edit.changes[0].text:  # the edit only adds to that part of it
        part = formula_at(mend.repair.statement, mend.repair.edit.line)
    part = value_around(mend.repair) if kind == "name" else part
    if mend.suspect.tells_little and _has_nothing_for_it(mend):
        part = shortened(formula_at(mend.repair.statement, mend.repair.edit.line))
        return _hedge(Finding(code="slip-formula", cause=True, params={"what": what, "part": part}), UNPROVED)
    if mend.rival_lines:
        return Finding(code="mended-here", cause=True, params={"others": _rivals_of(mend)})
    unsure = beside_another and kind == "formula"  # the edit may be only a part of the way to the right line
    effect = {} if kind in WITHOUT_EFFECT or unsure else effect_of(mend.suspect, mend.repair)
    if beside_another and effect.get("effect") in ("number", "size", "unless-zero"):  # it may be the other's doing
        effect = {}
    params = {"what": what, "part": shortened(part), **effect}
    return Finding(code=f"slip-{kind}", cause=True, params=params)


def _has_nothing_for_it(mend: Mend) -> bool:
    """It brings neither the code nor the values on the way any nearer the solution's."""
    return idiom_gained(mend.repair, mend.suspect.task) <= 0 and not by_progress(mend.suspect, [mend.repair])


def _may_only_make_up_for_it(mend: Mend) -> bool:
    """A rare edit that is nothing like the solution: a further argument, or arithmetic that only one run has tested."""
    edit, task = mend.repair.edit, mend.suspect.task
    unproved = edit.kind == "argument" or edit.kind in ARITHMETIC and not task.called
    if not unproved or edit.tier < 3 or edit.part.partition("(")[0] in mend.suspect.functions:
        return False
    return idiom_gained(mend.repair, task) <= 0


def _put_first(causes: list[Finding], verdict: Verdict) -> None:
    """What was seen of the answer is then only a symptom. An unknown name or a signature says the most itself."""
    causes.sort(key=lambda each: each.code == "mended-in-part")  # of two edits, the surer is told first
    seen, place = verdict.findings[0], (causes[0].file, causes[0].cell, causes[0].line)
    same_line = (seen.file, seen.cell, seen.line) == place
    if seen.code == "wrong-signature" or (seen.code == "undefined-name" and same_line):
        causes[0].excerpt = None if same_line else causes[0].excerpt
        verdict.findings[1:1] = causes
        return
    if seen.code != "fails-further-probe":  # where it was raised is a right line; the traceback still shows it
        (seen.file, seen.cell, seen.line), seen.excerpt = place, None
    seen.cause = False
    verdict.findings[:0] = causes


def _definition(suspect: Suspect) -> tuple[str, ast.FunctionDef] | None:
    """The answer's own `def`, if it has one with the task's parameters."""
    match suspect.statements[:1]:
        case [first] if isinstance(first.node, ast.FunctionDef) and [first.node.name] == suspect.task.names:
            return first.origin, first.node
    return None


def _without_a_mend(search: Search, seen: Finding) -> list[Finding]:
    suspect, texts = search.suspect, search.suspect.evidence.texts
    steady = not (suspect.met_a_limit or suspect.task.unseeded)  # a generator of its own is state too
    if isinstance(suspect, SuspectFunction) and steady and suspect.keeps_state:
        return [Finding(code="keeps-state", cause=True, params={"what": suspect.task.names[0]})]
    if seen.cause or seen.code == "fails-further-probe":
        return []
    if found := _definition(suspect):
        origin, definition = found
        used = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}
        for unused in (arg.arg for arg in definition.args.args[: len(suspect.task.parameters)] if arg.arg not in used):
            finding = Finding(code="parameter-unused", cause=True, params={"name": unused})
            place = astray(suspect)
            finding = _hedge(finding, LIKELY_HERE) if place else finding
            return [put_at(finding, place or Place(origin, definition.lineno), texts)]
    code, place = "partly-mended", search.in_part
    if not place:
        code, place = "goes-astray", astray(suspect, search.latest_line)
    place = place or next((only_call_of(suspect, each.repair.statement.node) for each in search.mends), None)
    if not place and isinstance(suspect, SuspectFunction) and suspect.fails_in_a_special_case:
        code, place = "special-case", of_a_special_case(suspect)
    if not place:
        return []
    statement = max((each for each in suspect.statements if each.place <= place), key=lambda each: each.place)
    what = subject_of(statement, place.line - statement.first_line + 1)
    seen.excerpt = None
    return [put_at(Finding(code=code, cause=True, params={"what": what}), place, texts)]
