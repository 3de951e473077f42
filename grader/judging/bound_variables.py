"""The verdicts on values and figures that may answer a task under other names, or on the student's own data."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from grader.binding.pieces import CodePiece
from grader.binding.variables import OwnValue, mixes
from grader.binding.work import Work
from grader.core.compare import Mismatch, same
from grader.core.observations import Assignment, Observations
from grader.exercise.matching import Matcher
from grader.exercise.task import Task
from grader.judging.evidence import Evidence
from grader.judging.other_forms import claimed, paid_for, taken_for, work_for
from grader.judging.states import readings_of, state_at
from grader.judging.variables import judge_variables, matchers_for
from grader.judging.verdict import Verdict, put_at
from grader.observer.syntax import changed_names, read_names
from grader.reading import Answer

Mix = dict[str, OwnValue]
WRONG_MIXES_TRIED = 40


def bound_verdicts(evidence: Evidence, task: Task, named: Verdict) -> Iterator[Verdict]:
    # On the lesson's own data, an answer that has a cause or a mend has no other reading.
    earlier = [evidence.verdict(each) for id in task.needs if (each := evidence.key.tasks[id]).variables]
    explained = any(finding.cause for finding in named.findings)
    settled = (explained or named.share > 0) and all(each.status == "passed" for each in earlier)
    judged = set(task.names if settled else [])
    known = explained and (named.mistakes or task.match) and all(each.status != "missing" for each in earlier)
    if task.names and not known:
        work = work_for(evidence, task, lambda piece: True)
        if found := _best_mix(
            evidence, task, work, wrong_too=named.status == "missing" and not (task.match and task.find)
        ):
            yield (verdict := _verdict_on(evidence, task, found))
            judged |= {each.recorded.name for each in found.values() if verdict.wrong}

    def is_new(piece: CodePiece) -> bool:
        return not judged & changed_names(piece.statement.node)

    if task.find and (task.names or not settled):
        work = work_for(evidence, task, is_new)
        work.wrong_too = named.status == "missing" or not (named.share or named.root)
        yield from claimed(evidence, task, work)


def _best_mix(evidence: Evidence, task: Task, work: Work, wrong_too: bool) -> Mix | None:
    matchers = matchers_for(evidence, task)
    last = state_at(evidence, task, {}, len(evidence.runner.submission.units)).answer
    answer = replace(last, rerun=Answer.rerun, loops=Answer.loops)
    spent = {place for verdict in evidence.verdicts.values() for place in verdict.sources}
    tried = []
    for mix in mixes(work, task, matchers[0].want((), 0)):
        readings = readings_of(task, replace(answer, values={**answer.values, **{k: v.value for k, v in mix.items()}}))
        if any((right := matcher.right(readings)) and right.certain for matcher in matchers):
            return mix
        if not any(
            (each.path, each.recorded.place) in spent or not _is_computed(evidence, work, each) for each in mix.values()
        ):
            tried.append((mix, readings))
    for mix, readings in tried[:WRONG_MIXES_TRIED] if wrong_too else []:
        if _is_explained(matchers[-1 if task.match else 0], readings):
            return mix
    return None


def _is_computed(evidence: Evidence, work: Work, candidate: OwnValue) -> bool:
    """What was typed in, or came with the starter, is no attempt at a task."""
    statement = work.program.at(candidate.recorded.place)
    made = {each.name for each in work.recorded}
    if not statement or not read_names(statement.node) & made or candidate.path in evidence.supplied:
        return False
    nodes, imported = list(ast.walk(statement.node)), work.program.imported
    return bool(work.program.reach(statement.node)) or any(_computes(node, made, imported) for node in nodes)


def _computes(node: ast.AST, made: set[str], imported: set[str]) -> bool:
    """As against picking a column, or putting values into a container."""
    match node:
        case ast.Call(func=ast.Attribute(value=owner)):
            return not isinstance(owner, ast.Name) or owner.id in made
        case ast.Call(func=ast.Name(id=name)):
            return name in imported
        case ast.Subscript(slice=index):
            return not isinstance(index, ast.Constant)
    return isinstance(node, ast.BinOp | ast.AugAssign)


def _is_explained(matcher: Matcher, readings: list[object]) -> bool:
    """By a known mistake."""
    task, weighed = matcher.task, matcher.weigh(readings[0], ())
    known = {mistake.code for mistake in task.mistakes if mistake.credit}
    if task.match and isinstance(weighed, Mismatch) and weighed.final:
        return weighed.code in known
    return any(mistake.credit for mistake in matcher.known_mistakes(readings, 1))


def _verdict_on(evidence: Evidence, task: Task, mix: Mix) -> Verdict:
    units = evidence.runner.submission.units
    unit_of = {(unit.origin, each.lineno): number for number, unit in enumerate(units) for each in unit.statements}
    renamed = {name: each for name, each in mix.items() if name != each.path}
    own = {
        name: [Assignment(each.value, unit_of[each.recorded.place], each.recorded.place)] for name, each in mix.items()
    }
    seen: Observations = replace(evidence.seen, history={**evidence.seen.history, **own}, failures={})
    verdict = judge_variables(replace(evidence, seen=seen), task)
    payers = [paid_for(evidence, task, each) for each in verdict.findings if each.cause and verdict.status == "failed"]
    if payers and all(payers) and (payer := payers[0]):
        verdict = replace(evidence.resting_on(payer, "follows", "follow_through"), values=verdict.values)
    verdict.lead, first = None, next(iter(renamed.values()))
    want = matchers_for(evidence, task)[0].want((), 0)
    differing = (each for name, each in mix.items() if isinstance(want, dict) and not same(each.value, want.get(name)))
    first_wrong = first if task.match else next(differing, first)
    for finding in verdict.findings if verdict.status == "failed" else []:
        wrong = mix.get(re.split(r"[\[ ]", finding.params.get("what", ""))[0], first_wrong)
        put_at(finding, wrong.recorded.place, evidence.texts)
    paths = ", ".join(each.path for each in renamed.values())
    verdict.taken = taken_for(evidence, replace(task, names=list(renamed)), paths, first.recorded.place, {})
    if all(name in evidence.seen.history for name in renamed):
        verdict.taken.params["effect"] = "name-taken"
    verdict.sources = [(each.path, each.recorded.place) for each in mix.values()]
    verdict.adopt = partial(evidence.seen.history.update, own)
    return verdict
