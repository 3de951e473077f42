"""The verdict on variables and figures, from what each cell left behind."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from grader.compare import Mismatch, same
from grader.judging.evidence import Evidence, drawn, not_answered, under_another_name
from grader.judging.own_figure import charts_of
from grader.judging.scale import Readings, Scale
from grader.judging.symptoms import symptom
from grader.judging.verdict import Verdict, finding_of, put_at, what_is, with_values
from grader.key import read_variables
from grader.model import Finding
from grader.observations import Assignment
from grader.reading import Answer, Right
from grader.reference import Given
from grader.search.slices import TopLevel, slice_for
from grader.session import Statement
from grader.task import Task

MOMENTS_TRIED = 40


@dataclass
class Moment:
    """One value for each of a task's variables, and the other variables as they stood then."""

    unit: int
    own: dict[str, Assignment]
    answer: Answer
    readings: Readings


@dataclass
class Lead:
    scale: Scale
    moment: Moment
    mismatch: Mismatch


def readings_of(task: Task, answer: Answer) -> Readings:
    try:
        return [answer if task.match else read_variables(task, answer.values)]
    except Mismatch as mismatch:
        return [mismatch]


def making(evidence: Evidence, task: Task, unit: int) -> list[TopLevel]:
    """The student's statements that made the task's variables from the earlier tasks' answers."""
    return slice_for(task.names, evidence.session.submission.units[: unit + 1], set(evidence.owners))


def rerunner(evidence: Evidence, unit: int, statements: Callable[[], list[Statement]]) -> Callable[..., Any]:
    done: dict[bytes, dict[str, Any] | None] = {}

    def rerun(**inputs: Any) -> dict[str, Any] | None:
        asked = b"".join(name.encode() + value.tobytes() for name, value in inputs.items())
        if asked not in done:
            again = evidence.session.rerun(unit, statements(), inputs)
            done[asked] = again.values if again else None
        return done[asked]

    return rerun


def _moment(evidence: Evidence, task: Task, own: dict[str, Assignment], unit: int) -> Moment:
    seen = evidence.seen
    earlier = {id: evidence.verdict(evidence.key.tasks[id]) for id in task.needs}
    # These stand in for variables that were found under other names.
    judged = {name: value for verdict in earlier.values() for name, value in verdict.values.items()}
    history = {name: [each.value for each in values] for name, values in seen.history.items()}
    answer = Answer(
        {**judged, **{name: each.value for name, each in {**seen.at(unit), **own}.items()}},
        {**{name: [value] for name, value in judged.items()}, **history},
        seen.calls,
        list(seen.figures.values()),
        frozenset(id for id, verdict in earlier.items() if verdict.wrong),
        rerunner(evidence, unit, lambda: [(s.origin, s.first_line, s.source) for s in making(evidence, task, unit)]),
    )
    return Moment(unit, own, answer, readings_of(task, answer))


def _moments(evidence: Evidence, task: Task) -> list[Moment]:
    """The variables as each cell left them together, and then in other mixes, since each counts when it was right."""
    if task.kind == "figure":
        return [_moment(evidence, task, {}, len(evidence.session.submission.units))]
    histories = [evidence.seen.history.get(name, []) for name in task.names]
    units = sorted({each.unit for history in histories for each in history})
    together = [
        [state[name] for name in task.names] for state in map(evidence.seen.at, units) if {*task.names} <= {*state}
    ]
    if len(together) > MOMENTS_TRIED:
        together = together[: MOMENTS_TRIED // 2] + together[-MOMENTS_TRIED // 2 :]
    mixes = {tuple(map(id, mix)): mix for mix in [*together, *islice(product(*histories), MOMENTS_TRIED)]}
    return [
        _moment(evidence, task, dict(zip(task.names, mix, strict=True)), max(each.unit for each in mix))
        for mix in mixes.values()
    ]


def judge_variables(evidence: Evidence, task: Task) -> Verdict:
    moments = _moments(evidence, task)
    earlier = [each for each in map(evidence.key.tasks.__getitem__, task.needs) if _feeds(evidence, each)]
    scales = [Scale(evidence.key, task)]
    if earlier and evidence.key.reference:
        scales.append(Scale(evidence.key, task, _given(evidence, earlier)))
    for scale, moment in product(scales, moments):
        if right := scale.right(moment.readings):
            return _right(evidence, right, moment, earlier[-1] if scale.given else None)
    if not moments:
        return _absent(evidence, task, scales)
    verdict = _diagnose(evidence, scales[::-1], moments)
    if verdict.status != "failed":
        return verdict
    if earlier and not evidence.key.reference:
        return replace(evidence.resting_on(earlier[-1], "fix-first", "failed", provisional=True), values=verdict.values)
    return verdict


def _feeds(evidence: Evidence, earlier: Task) -> bool:
    """The earlier task is wrong, and the notebook may have gone on from it."""
    verdict = evidence.verdict(earlier)
    return verdict.wrong and bool(verdict.values or set(earlier.names) & evidence.seen.touched)


def _given(evidence: Evidence, earlier: list[Task]) -> Given:
    values = {name: value for task in earlier for name, value in evidence.verdict(task).values.items()}
    # What the starter came with may be the very thing that the student changed.
    supplied = {name: history[0].value for name, history in evidence.seen.history.items() if name in evidence.supplied}
    functions = {name for task in earlier for name in task.names}
    return Given({**supplied, **values}, [call for call in evidence.seen.calls if call.function in functions])


def _right(evidence: Evidence, right: Right, moment: Moment, follows: Task | None) -> Verdict:
    if right.follows in moment.answer.wrong:
        follows = evidence.key.tasks[right.follows]
    verdict = evidence.resting_on(follows, "follows", "follow_through") if follows else Verdict("passed")
    verdict.values = {name: each.value for name, each in moment.own.items()}
    if right.note:
        verdict.findings.append(Finding(code=right.note, params={k: str(v) for k, v in right.params.items()}))
    verdict.pictures = charts_of(right.figure)
    return verdict


def _absent(evidence: Evidence, task: Task, scales: list[Scale]) -> Verdict:
    missing = [name for name in task.names if name not in evidence.seen.history]
    present = {name: evidence.seen.history[name][0].value for name in task.names if name not in missing}
    if found := evidence.failures.behind(missing):
        verdict = evidence.stopped(task, found)
    else:
        verdict = _renamed(evidence, task, scales, missing) or not_answered(missing)
    verdict.values = {**present, **verdict.values}
    return verdict


def _renamed(evidence: Evidence, task: Task, scales: list[Scale], missing: list[str]) -> Verdict | None:
    """The right values, under other names."""
    last = len(evidence.session.submission.units)
    answer = replace(_moment(evidence, task, {}, last).answer, rerun=Answer.rerun)
    for scale in scales:
        choices = [_candidates(evidence, scale, name, alone=len(missing) == 1) for name in missing]
        for mix in islice(product(*choices), 10 * MOMENTS_TRIED):
            values = {name: each.value for name, (_, each) in zip(missing, mix, strict=True)}
            right = scale.right(readings_of(task, replace(answer, values={**answer.values, **values})))
            if right and not right.note:
                finding = under_another_name(", ".join(missing), ", ".join(name for name, _ in mix))
                return Verdict("failed", [put_at(finding, mix[0][1].place, evidence.texts)], values=values)
    return None


def _candidates(evidence: Evidence, scale: Scale, name: str, alone: bool) -> list[tuple[str, Assignment]]:
    want = scale.want((), 0)
    if isinstance(want, dict) and name in want and not scale.task.match:
        return [
            each for each in evidence.others[0] if same(each[1].value, want[name], scale.task.rtol, scale.task.atol)
        ]
    return evidence.others[0] if alone else []


def _diagnose(evidence: Evidence, scales: list[Scale], moments: list[Moment]) -> Verdict:
    task = scales[0].task
    weighed = [(scale, moment, *scale.nearest(moment.readings)) for scale in scales for moment in moments]
    weighed.sort(key=lambda each: each[0].closeness(each[3]), reverse=True)
    scale, moment, variant, differences = weighed[0]
    mismatch, mistakes = differences[0] or Mismatch(), []
    if stopped := _cut_short(evidence, task, moment, mismatch):
        return stopped
    if mismatch.code == "missing" and task.kind == "figure":
        return Verdict("missing", [Finding(code="missing-figure", credit=0.0)])
    for count, each in product((1, 2), [] if mismatch.final else weighed[:4]):
        if mistakes := each[0].known_mistakes(each[1].readings, count):
            scale, moment, variant, differences = each
            mismatch = differences[0] or Mismatch()
            break
    params = {"what": what_is(task, ())}
    findings = [Finding(code=one.code, cause=True, params=params, credit=one.credit) for one in mistakes]
    findings = findings or [finding_of(symptom(scale, moment.readings, variant, differences), task)]
    if not findings[0].cause and mismatch.code == "missing":
        findings[0].code = "wrong-values"
    with_values(findings[0], mismatch)
    culprit = moment.own.get(mismatch.path[0] if mismatch.path else "") or next(iter(moment.own.values()), None)
    for finding in findings:
        put_at(finding, mismatch.place or (culprit.place if culprit else None), evidence.texts)
    return Verdict(
        "failed",
        findings,
        pictures=[*charts_of(mismatch.figure), *drawn(task, moment.answer, scale.want(variant, 0))],
        mistakes=mistakes,
        values={name: each.value for name, each in moment.own.items()},
        lead=None if mismatch.place or task.kind == "figure" else Lead(scale, moment, mismatch),
    )


def _cut_short(evidence: Evidence, task: Task, moment: Moment, mismatch: Mismatch) -> Verdict | None:
    """The answer is wrong because its cell failed before it was complete."""
    if task.kind != "figure":
        found = evidence.failures.behind(task.names)
        found = found if found and found[0] >= min(each.unit for each in moment.own.values()) else None
    elif mismatch.figure and mismatch.figure.unit in evidence.seen.failures:
        found = mismatch.figure.unit, evidence.seen.failures[mismatch.figure.unit][-1]
    else:
        direct = evidence.key.tasks[task.needs[-1]].names if task.needs else []
        found = evidence.failures.behind_figure(set(direct)) if mismatch.code == "missing" else None
    return evidence.stopped(task, found) if found else None
