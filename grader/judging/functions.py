"""The verdict on a function, from what it gives on the probes."""

import ast
from dataclasses import dataclass
from typing import Any

from grader.compare import Mismatch
from grader.judging.evidence import Evidence, drawn, not_answered, under_another_name
from grader.judging.forms import Form, forms_for, in_form
from grader.judging.scale import Readings, Scale, reading_of
from grader.judging.symptoms import earned, first_failure, ignores_input, symptom
from grader.judging.verdict import Verdict, finding_of, put_at, shown, what_is, with_values
from grader.model import Finding
from grader.observations import Function, Outcome
from grader.session import Case
from grader.task import Task

STAND_IN_ROUNDS = 100
OTHER_FUNCTIONS_TRIED = 8


@dataclass
class Attempt:
    """A function's outcomes on all the probes, with its arguments in one form."""

    function: Function
    form: Form
    cases: list[Case]
    outcomes: list[Outcome]
    readings: Readings

    @property
    def met_a_limit(self) -> bool:
        return any(outcome.failure and outcome.failure.limit for outcome in self.outcomes)


def judge_function(evidence: Evidence, task: Task) -> Verdict:
    function, scale = evidence.functions.get(task.names[0]), Scale(evidence.key, task)
    if function is None or _is_stub(evidence, function):
        return _absent(evidence, task)
    attempts = _attempts(evidence, task, function)
    if scale.right(attempts[-1].readings):
        return Verdict("passed")
    touched = sorted({name for attempt in attempts for outcome in attempt.outcomes for name in outcome.touched})
    helpers = [helper for helper in evidence.not_passed(touched) if _may_stand_in(evidence, task, helper)]
    if helpers and not evidence.key.reference:
        return evidence.resting_on(helpers[0], "fix-first", "failed", provisional=True)
    if helpers and not attempts[-1].met_a_limit:
        attempts = [_with_stand_ins(evidence, task, attempt, helpers) for attempt in attempts]
        if any(scale.right(attempt.readings) for attempt in attempts):
            return evidence.resting_on(helpers[0], "follows", "follow_through")
    return _diagnose(evidence, scale, attempts)


def _attempts(evidence: Evidence, task: Task, function: Function) -> list[Attempt]:
    """One for each form, as far as the first that is right."""
    attempts, probes = [], evidence.key.probes[task.id]
    for form in forms_for(task, function.forms):
        cases: list[Case] = [(turn, in_form(probe.args, form)) for turn, probe in enumerate(probes)]
        outcomes = evidence.session.probe(function.name, cases, {})
        readings = [reading_of(task, probe, outcome) for probe, outcome in zip(probes, outcomes, strict=True)]
        attempts.append(Attempt(function, form, cases, outcomes, readings))
        if attempts[-1].met_a_limit or Scale(evidence.key, task).right(readings):
            break
    return attempts


def _is_stub(evidence: Evidence, function: Function) -> bool:
    definition = evidence.session.submission.statement_at(function.place)
    if not isinstance(definition, ast.FunctionDef):
        return False
    idle = [each for each in definition.body if isinstance(getattr(each, "value", None), ast.Constant)]
    work = [ast.unparse(each) for each in definition.body if not (isinstance(each, ast.Expr) and each in idle)]
    return all(
        line in ("pass", "return None", "return ...") or line.startswith("raise NotImplementedError") for line in work
    )


def _absent(evidence: Evidence, task: Task) -> Verdict:
    if found := evidence.failures.behind(task.names):
        return evidence.stopped(task, found)
    candidates = evidence.session.describe(evidence.others[1]).values() if evidence.others[1] else []
    alike = [other for other in candidates if len(other.parameters) == len(task.parameters)]
    for other in alike[:OTHER_FUNCTIONS_TRIED]:
        attempt = _attempts(evidence, task, other)[-1]
        if Scale(evidence.key, task).right(attempt.readings):
            return Verdict(
                "failed", [put_at(under_another_name(task.names[0], other.name), other.place, evidence.texts)]
            )
        if attempt.met_a_limit:
            break
    return not_answered(task.names)


def _may_stand_in(evidence: Evidence, task: Task, helper: Task) -> bool:
    """A later task's function must have earned something, or a stub of it would lend this one a whole algorithm."""
    verdict, order = evidence.verdict(helper), list(evidence.key.tasks)
    at_fault = verdict.status in ("failed", "error") and not verdict.root
    return at_fault and (order.index(helper.id) < order.index(task.id) or verdict.share > 0)


def _with_stand_ins(evidence: Evidence, task: Task, attempt: Attempt, helpers: list[Task]) -> Attempt:
    """The attempt once more, with right values in place of what the student's wrong helpers return.

    The kernel says with which arguments it called them, and the reference is run on those, outside. Each helper's own
    verdict is final before any such value goes in.
    """
    tables: dict[str, dict[str, Any]] = {helper.names[0]: {} for helper in helpers}
    outcomes, open_cases = list(attempt.outcomes), attempt.cases
    for _ in range(STAND_IN_ROUNDS):
        again = evidence.session.probe(attempt.function.name, open_cases, tables)
        for (turn, _args), outcome in zip(open_cases, again, strict=True):
            outcomes[turn] = outcome
        open_cases = [
            case for case, outcome in zip(open_cases, again, strict=True) if _answer(evidence, outcome, tables)
        ]
        if not open_cases or any(outcome.failure and outcome.failure.limit for outcome in again):
            break
    probes = evidence.key.probes[task.id]
    readings = [reading_of(task, probe, outcome) for probe, outcome in zip(probes, outcomes, strict=True)]
    return Attempt(attempt.function, attempt.form, attempt.cases, outcomes, readings)


def _answer(evidence: Evidence, outcome: Outcome, tables: dict[str, dict[str, Any]]) -> bool:
    """Supply the values that the outcome went without. False if there was none to supply."""
    supplied = False
    for call in outcome.calls:
        try:
            if call.result not in tables[call.function]:
                tables[call.function][call.result] = evidence.key.right_result(call.function, call.args)
            supplied = True
        except Exception:  # arguments that the reference cannot take: the student's own function keeps answering
            continue
    return supplied


def _diagnose(evidence: Evidence, scale: Scale, attempts: list[Attempt]) -> Verdict:
    task = scale.task
    attempts = sorted(attempts, key=lambda each: scale.closeness(scale.nearest(each.readings)[1]), reverse=True)
    attempt, verdict = attempts[0], None
    if ignores_input([outcome.value for outcome in attempt.outcomes]):
        finding = Finding(code="ignores-input", cause=True, params={"what": task.names[0]}, credit=0.0)
        verdict = Verdict("failed", [put_at(finding, attempt.function.place, evidence.texts)])
    for count, each in ((count, each) for count in (1, 2) for each in attempts):
        if not verdict and (mistakes := scale.known_mistakes(each.readings, count)):
            params = {"what": what_is(task, ())}
            findings = [Finding(code=one.code, cause=True, params=params, credit=one.credit) for one in mistakes]
            attempt, verdict = each, Verdict("failed", findings, mistakes=mistakes, lead=each)
    variant, differences = scale.nearest(attempt.readings)
    case = first_failure(attempt.readings)
    if verdict or case is None:
        case = next(case for case, difference in enumerate(differences) if difference)
        verdict = verdict or Verdict(
            "failed", [finding_of(symptom(scale, attempt.readings, variant, differences), task)]
        )
        verdict.lead = None if verdict.findings[0].code == "ignores-input" else attempt
    else:
        verdict = _raised(evidence, task, attempt, case)
        if verdict.root:
            return verdict
        if not verdict.mistakes and not attempt.met_a_limit:
            verdict.findings[0].credit = earned(scale, attempt.readings, variant, differences)
    probe, first, difference = evidence.key.probes[task.id][case], verdict.findings[0], differences[case] or Mismatch()
    if probe.secret:
        return _kept_secret(verdict, task)
    args = ",\n    ".join(
        f"{name}={shown(arg)}" for name, arg in zip(task.parameters, attempt.cases[case][1], strict=True)
    )
    with_values(first, difference).call = f"{task.names[0]}(\n    {args},\n)"
    verdict.pictures = drawn(task, attempt.readings[case], scale.want(variant, case), *probe.args)
    return verdict


def _raised(evidence: Evidence, task: Task, attempt: Attempt, case: int) -> Verdict:
    failure, function = attempt.readings[case], attempt.function
    if failure.kind == "NotImplementedError" and failure.frames and failure.frames[-1][2] == function.name:
        return not_answered(task.names)
    if blocked := evidence.blocked(task, failure):
        return blocked
    verdict = evidence.failures.verdict(task, failure, function.place, in_probe=True)
    own = function.parameters[: len(task.parameters)]
    reordered = own != task.parameters and sorted(own) == sorted(task.parameters)
    if reordered or (failure.kind == "TypeError" and not failure.frames):
        signature = f"{task.names[0]}({', '.join(task.parameters)})"
        finding = Finding(code="wrong-signature", cause=True, params={"signature": signature}, credit=0.0)
        verdict.findings = [put_at(finding, function.place, evidence.texts)]
    elif not failure.limit:
        verdict.lead = attempt
    return verdict


def _kept_secret(verdict: Verdict, task: Task) -> Verdict:
    """Only a further probe failed. Nothing that the student's code made of it may reach the report."""
    if not verdict.mistakes:
        first = verdict.findings[0]
        verdict.findings = [Finding(code="fails-further-probe", params={"what": task.names[0]}, credit=first.credit)]
    return verdict
