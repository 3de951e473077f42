"""The verdict on a function, from what it gives on the probes."""

import ast
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from grader.binding.forms import Form, forms_for, in_form
from grader.core.compare import Mismatch
from grader.core.model import Finding
from grader.core.observations import Failure, Function, Outcome, Place
from grader.exercise.matching import Matcher, Readings, reading_of
from grader.exercise.task import Task
from grader.judging.calls_shown import call_shown
from grader.judging.evidence import Evidence, drawn, not_answered
from grader.judging.stand_ins import ROUNDS, StandIns, is_graded_again, wrong_helpers
from grader.judging.symptoms import all_alike, earned, first_failure, symptom
from grader.judging.verdict import Verdict, finding_of, findings_of, put_at, with_values
from grader.runner.protocol import Case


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
    function, matcher = evidence.functions.get(task.names[0]), Matcher(evidence.key, task)
    if function is None or _is_stub(evidence, function):
        return _absent(evidence, task)
    attempts = _attempts(evidence, task, function)
    if right := matcher.right(attempts[-1].readings):
        return Verdict("passed", [Finding(code=right.note)] if right.note else [])
    if shared := _sharing_a_mistake(evidence, matcher, attempts):
        return shared
    if mixed := _right_but_for_mixed_shapes(evidence, matcher, attempts):
        return mixed
    touched = {name for attempt in attempts for outcome in attempt.outcomes for name in outcome.touched}
    helpers = wrong_helpers(evidence, task, touched)
    stubs = [each for each in evidence.not_passed(sorted(touched)) if evidence.verdict(each).status == "missing"]
    if stubs and not helpers:  # it is its own root, so that what calls it may still follow through
        return replace(evidence.resting_on(stubs[0], "needs-task", "failed"), root=None)
    if helpers and not evidence.key.reference:
        return evidence.resting_on(helpers[0], "fix-first", "failed", provisional=True)
    if helpers and not (attempts[-1].met_a_limit or is_graded_again(evidence, task, helpers)):
        attempts = [_with_stand_ins(evidence, task, attempt, StandIns(evidence, helpers)) for attempt in attempts]
        if any(matcher.right(attempt.readings) for attempt in attempts):
            return evidence.resting_on(helpers[0], "follows", "follow_through")
    return _diagnose(evidence, matcher, attempts)


def _attempts(evidence: Evidence, task: Task, function: Function) -> list[Attempt]:
    """One for each form, as far as the first that is right."""
    attempts, probes = [], evidence.key.probes[task.id]
    for form in forms_for(task, function.forms):
        cases: list[Case] = [(turn, in_form(probe.args, form)) for turn, probe in enumerate(probes)]
        outcomes = evidence.runner.probe(function.name, cases, {})
        readings = [reading_of(task, probe, outcome) for probe, outcome in zip(probes, outcomes, strict=True)]
        attempts.append(Attempt(function, form, cases, outcomes, readings))
        if attempts[-1].met_a_limit or Matcher(evidence.key, task).right(readings):
            break
    return attempts


def _sharing_a_mistake(evidence: Evidence, matcher: Matcher, attempts: list[Attempt]) -> Verdict | None:
    """An earlier function uses the same helper of the student's own, and its known mistake explains this one."""
    statements = attempts[0].function.statements
    for earlier in map(evidence.key.tasks.__getitem__, matcher.task.needs):
        function = evidence.functions.get(earlier.names[0]) if earlier.called else None
        shared = [each for each in function.statements if each in statements] if function else []
        if shared and earlier.id not in evidence.pending:
            paid = {mistake.id for mistake in evidence.verdict(earlier).mistakes}
            variants = [variant for variant in evidence.key.variants(matcher.task, 1) if paid & set(variant)]
            if any(matcher.fit(attempt.readings, variants) for attempt in attempts):
                return replace(evidence.resting_on(earlier, "follows", "follow_through"), shared_statement=shared[0])
    return None


def _right_but_for_mixed_shapes(evidence: Evidence, matcher: Matcher, attempts: list[Attempt]) -> Verdict | None:
    """The notebook passes a column beside a flat array. The first function that this spoils pays."""
    task = matcher.task
    vectors = (pair for pair in zip(task.parameters, attempts[0].form, strict=True) if pair[0] in task.vectors)
    ways = {"flat" if form.endswith("flat") else "column": name for name, form in vectors}
    if len(ways) < 2:
        return None
    alike = _attempts(evidence, task, replace(attempts[0].function, forms=[]))
    if not matcher.right(alike[-1].readings):
        return None
    for id, verdict in evidence.verdicts.items():
        if any(each.code == "shapes-mixed" for each in verdict.findings):
            follows = evidence.resting_on(evidence.key.tasks[id], "follows", "follow_through")
            return replace(follows, shared_statement=attempts[0].function.place)
    verdict = _diagnose(evidence, matcher, attempts)
    verdict.findings.append(Finding(code="shapes-mixed", params=ways))
    return verdict


def _is_stub(evidence: Evidence, function: Function) -> bool:
    definition = evidence.runner.submission.statement_at(function.place)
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
    return not_answered(task.names)


def _with_stand_ins(evidence: Evidence, task: Task, attempt: Attempt, stand_ins: StandIns) -> Attempt:
    outcomes, open_cases = list(attempt.outcomes), attempt.cases
    for _ in range(ROUNDS):
        again = evidence.runner.probe(attempt.function.name, open_cases, stand_ins.tables)
        for (turn, _args), outcome in zip(open_cases, again, strict=True):
            outcomes[turn] = outcome
        open_cases = [case for case, outcome in zip(open_cases, again, strict=True) if stand_ins.supply(outcome.calls)]
        if not open_cases or any(outcome.failure and outcome.failure.limit for outcome in again):
            break
    probes = evidence.key.probes[task.id]
    readings = [reading_of(task, probe, outcome) for probe, outcome in zip(probes, outcomes, strict=True)]
    return replace(attempt, outcomes=outcomes, readings=readings)


def _works_on_its_input(evidence: Evidence, function: Function) -> bool:
    """It reads every parameter, or searches. One slip may then drive it to one result whatever it is given."""
    definition = evidence.runner.submission.statement_at(function.place)
    nodes = [*ast.walk(definition)] if definition else []
    loops = [each for each in nodes if isinstance(each, ast.For | ast.While)]
    chooses = any(isinstance(node, ast.If | ast.IfExp) for loop in loops for node in ast.walk(loop))
    return chooses or set() < {*function.parameters} <= {getattr(each, "id", "") for each in nodes}


def _diagnose(evidence: Evidence, matcher: Matcher, attempts: list[Attempt]) -> Verdict:
    task = matcher.task
    attempts = sorted(attempts, key=lambda each: matcher.closeness(matcher.nearest(each.readings)[1]), reverse=True)
    attempt, verdict = attempts[0], None
    wanted = (matcher.want((), case) for case in range(len(attempt.outcomes)))
    if all_alike([outcome.value for outcome in attempt.outcomes]) and not all_alike([*wanted]):
        finding = Finding(code="ignores-input", cause=True, params={"what": task.names[0]}, credit=0.0)
        verdict = Verdict("failed", [put_at(finding, attempt.function.place, evidence.texts)])
    for count, each in ((count, each) for count in (1, 2) for each in attempts):
        if not verdict and (mistakes := matcher.known_mistakes(each.readings, count)):
            attempt, verdict = each, Verdict("failed", findings_of(mistakes, task), mistakes=mistakes, lead=each)
    variant, differences = matcher.nearest(attempt.readings)
    case = first_failure(attempt.readings)
    if verdict or case is None:
        case = next(case for case, difference in enumerate(differences) if difference)
        if not verdict:
            seen = _of_the_result(
                symptom(matcher, attempt.readings, variant, differences), attempt.outcomes[case].value
            )
            verdict = Verdict("failed", [finding_of(seen, task)])
        typed_in = verdict.findings[0].code == "ignores-input" and not _works_on_its_input(evidence, attempt.function)
        verdict.lead = None if typed_in else attempt
    else:
        verdict = _raised(evidence, task, attempt, case)
        if verdict.root:
            return verdict
        if not verdict.mistakes and not attempt.met_a_limit:
            verdict.findings[0].credit = earned(matcher, attempt.readings, variant, differences)
    probe, first, difference = evidence.key.probes[task.id][case], verdict.findings[0], differences[case] or Mismatch()
    if probe.secret:
        return _kept_secret(verdict, task)
    with_values(first, difference).call = call_shown(task, attempt.cases[case][1], next(iter(difference.path), None))
    verdict.pictures = drawn(task, attempt.readings[case], matcher.want(variant, case), *probe.args)
    return verdict


def _of_the_result(seen: Mismatch, result: Any) -> Mismatch:
    """The shape of what a view made of the result is none that the student could find."""
    shape = tuple(size for size in getattr(result, "shape", ()) if size != 1)
    viewed = seen.code == "wrong-shape" and not seen.path and shape and shape != seen.params.get("shape")
    return Mismatch("wrong-values", credit=seen.credit) if viewed else seen


def _raised(evidence: Evidence, task: Task, attempt: Attempt, case: int) -> Verdict:
    failure, function = attempt.readings[case], attempt.function
    if failure.kind == "NotImplementedError" and failure.frames and failure.frames[-1][2] == function.name:
        return not_answered(task.names)
    if blocked := evidence.blocked(task, failure):
        return blocked
    if failure.name and (found := evidence.failures.behind([failure.name])):  # an import that failed, say
        return evidence.stopped(task, found)
    verdict = evidence.failures.verdict(task, failure, function.place, in_probe=True)
    if verdict.status == "ungraded":
        return verdict
    if task.kind == "function" and (
        _other_signature(task, function) or (failure.kind == "TypeError" and not failure.frames)
    ):
        signature = f"{task.names[0]}({', '.join(task.parameters)})"
        finding = Finding(code="wrong-signature", cause=True, params={"signature": signature}, credit=0.0)
        verdict.findings, verdict.mistakes = [put_at(finding, function.place, evidence.texts)], []
    elif verdict.findings[0].traceback:
        put_at(verdict.findings[0], _last_in_doubt(evidence, failure), evidence.texts)
    # If the clock could stop it, and the kernel lives, it may be a loop that an edit ends.
    if not failure.limit or (failure.limit == "time" and failure.kind):
        verdict.lead = attempt
    return verdict


def _other_signature(task: Task, function: Function) -> bool:
    """One of the task's parameters stands in the place of another."""
    pairs = zip(function.parameters, task.parameters, strict=False)
    return any(own != asked and own in task.parameters for own, asked in pairs)


def _last_in_doubt(evidence: Evidence, failure: Failure) -> Place | None:
    """Where the exception was raised, unless that is within a function that passed: then where that was called."""
    right = {
        name
        for id, each in evidence.verdicts.items()
        if each.status == "passed"
        for name in evidence.key.tasks[id].names
    }
    frames = list(takewhile(lambda frame: frame[2] not in right, failure.frames))
    return Place(*frames[-1][:2]) if frames else None


def _kept_secret(verdict: Verdict, task: Task) -> Verdict:
    """Only a further probe failed. Nothing that the student's code made of it may reach the report."""
    if not verdict.mistakes:
        first = verdict.findings[0]
        verdict.findings = [Finding(code="fails-further-probe", params={"what": task.names[0]}, credit=first.credit)]
    return verdict
