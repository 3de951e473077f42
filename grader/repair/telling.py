"""Puts each finding on the line that its mend changes, and words an unlisted mistake from that mend."""

import ast

from grader.core.model import Finding
from grader.core.observations import Place
from grader.edits.idiom import tokens_of
from grader.exercise.task import Task, Variation
from grader.judging.evidence import Evidence
from grader.judging.verdict import Verdict, findings_of, put_at
from grader.observer.syntax import called_name
from grader.repair.effects import effect_of, shortened, subject_of
from grader.repair.function_trials import SuspectFunction
from grader.repair.search import Mend, search_for
from grader.repair.trials import Suspect

# These change which lines run, or what a name refers to, so the line's own values do not show the mistake.
WITHOUT_EFFECT = (
    "indent",
    "sequence",
    "state",
    "once",
    "global",
    "stuck",
    "not-reset",
    "not-carried",
    "extra-line",
    "unused",
    "copy",
    "target",
)
BACKSTOP_SECONDS = 120  # for one task's lines, on which no mark depends
EVERYWHERE = ("len", "range", "list", "float", "int", "array", "append", "sum", "mean")  # calls that single no line out


def tell(evidence: Evidence, task: Task, verdict: Verdict) -> None:
    evidence.runner.set_backstop(BACKSTOP_SECONDS)
    search = search_for(evidence, task, verdict)
    mends, first = search.mends or search.pair, verdict.findings[0]
    listed = dict(zip((mistake.id for mistake in verdict.mistakes), verdict.findings, strict=False))
    # An exercise's own reading may name a known mistake, where no variation of the solution fits.
    named = next(
        (each for each in [*task.mistakes, *evidence.key.variations.values()] if each.code == first.code), None
    )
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
            added.append(finding := _finding_of(mend, task))
        put_at(finding, mend.repair.place, search.suspect.evidence.texts)
        finding.repair = mend.repair.edit.new_lines(mend.repair.statement.source)
    behind: list[Variation | None] = [*verdict.mistakes] or [named]
    for mistake, finding in zip(behind, verdict.findings, strict=False):
        if finding.cause and not (finding.repair or finding.traceback or added or finding.code == "wrong-signature"):
            put_at(finding, _evident_place(search.suspect, mistake, bool(finding.line)), evidence.texts)
    if verdict.mistakes or first.repair:
        verdict.findings += added
    elif added:
        _put_first(added, verdict)
    elif isinstance(search.suspect, SuspectFunction) and not first.traceback:
        verdict.findings[:0] = _without_a_mend(search.suspect, first)


def _finding_of(mend: Mend, task: Task) -> Finding:
    """It costs nothing: the marks are already fixed."""
    if mend.mistake:
        finding = findings_of([mend.mistake], task)[0]
        finding.credit = None
        return finding
    edit = mend.repair.edit
    effect = {} if edit.kind in WITHOUT_EFFECT else effect_of(mend.suspect, mend.repair)
    params = {"what": subject_of(mend.repair), "part": shortened(edit.part), **effect}
    return Finding(code=f"slip-{edit.kind}", cause=True, params=params)


def _put_first(causes: list[Finding], verdict: Verdict) -> None:
    """What was seen of the answer comes after its causes. An exception on the same line says the most itself."""
    seen, place = verdict.findings[0], (causes[0].file, causes[0].cell, causes[0].line)
    if (seen.traceback or seen.code == "wrong-signature") and (seen.file, seen.cell, seen.line) == place:
        causes[0].excerpt = None
        verdict.findings[1:1] = causes
        return
    if seen.code != "fails-further-probe":  # where it was raised is a right line; the traceback still shows it
        (seen.file, seen.cell, seen.line), seen.excerpt = place, None
    verdict.findings[:0] = causes


def _definition(suspect: Suspect) -> tuple[str, ast.FunctionDef] | None:
    """The answer's own `def`, if it has one with the task's parameters."""
    match suspect.statements[:1]:
        case [first] if isinstance(first.node, ast.FunctionDef) and [first.node.name] == suspect.task.names:
            return first.origin, first.node
    return None


def _without_a_mend(suspect: SuspectFunction, seen: Finding) -> list[Finding]:
    found, texts = _definition(suspect), suspect.evidence.texts
    if not suspect.attempt.met_a_limit and suspect.keeps_state:
        return [Finding(code="keeps-state", cause=True, params={"what": suspect.task.names[0]})]
    if not found or seen.cause:
        return []
    origin, definition = found
    used = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    unused = [arg.arg for arg in definition.args.args[: len(suspect.task.parameters)] if arg.arg not in used]
    findings = [Finding(code="parameter-unused", cause=True, params={"name": name}) for name in unused[:1]]
    return [put_at(each, Place(origin, definition.lineno), texts) for each in findings]


def _evident_place(suspect: Suspect, mistake: Variation | None, has_line: bool) -> Place | None:
    """With no mend: the only line of the kind that the mistake names, or else the only one that computes anything."""
    nodes = [(each.origin, node) for each in suspect.statements for node in ast.walk(each.node)]
    work = [(origin, node) for origin, node in nodes if isinstance(node, ast.BinOp | ast.Compare | ast.Call)]
    calls = [(Place(origin, node.lineno), called_name(node)) for origin, node in work if isinstance(node, ast.Call)]
    working = {Place(origin, node.lineno) for origin, node in work}
    choices = []
    for word in (mistake.at or "").split() if mistake else []:
        if word == "return":
            choices.append(working & {Place(origin, n.lineno) for origin, n in nodes if isinstance(n, ast.Return)})
        elif word == "[]=":
            items = ((o, n) for o, n in nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store))
            choices.append(working & {Place(origin, node.lineno) for origin, node in items})
        elif own := dict(zip(suspect.task.parameters, suspect.parameters, strict=False)).get(word):
            users = (each for each in work if not isinstance(each[1], ast.Call))
            choices.append(
                {
                    Place(o, n.lineno)
                    for o, n in users
                    if any(getattr(p, "id", "") == own for p in ast.iter_child_nodes(n))
                }
            )
        else:
            numbers = {Place(o, n.lineno) for o, n in nodes if isinstance(n, ast.Constant) and str(n.value) == word}
            choices.append(numbers | {place for place, name in calls if name == word})
    if mistake and not has_line:
        known = set(mistake.tokens)
        choices.append({place for place, name in calls if name not in EVERYWHERE and tokens_of(name) & known})
    # A mistake may take two lines in a row.
    together = (lines for lines in choices if lines and max(lines) <= Place(min(lines).origin, min(lines).line + 1))
    return min(next(together, working if len(working) == 1 and not has_line else set()), default=None)
