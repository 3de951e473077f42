"""Runs a solution notebook, and edits of it, to find how each part of each question can be judged."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from grader.core.errors import ExerciseError
from grader.core.observations import Failure
from grader.dialects import vocabulary
from grader.dialects.prose import mentions
from grader.exercise.alignment import agree
from grader.exercise.derived import figures
from grader.exercise.derived.calls import Callee
from grader.exercise.derived.candidates import Candidate, affordable_calls, candidates_for, thinned
from grader.exercise.derived.draft import Draft
from grader.exercise.derived.forgiving import forgive, forgive_sides
from grader.exercise.derived.inner_calls import doubt_odd_calls
from grader.exercise.derived.mutants import chosen
from grader.exercise.derived.parts import FIGURE, REST, Asked
from grader.exercise.derived.record import Derivation, DerivedPart, Survivor
from grader.exercise.derived.shapes import leaves, size_of
from grader.exercise.derived.solution_run import LIMITS, RECORDED, SolutionRun, Workshop
from grader.exercise.derived.soundness import is_readable, sound, without_random_steps, without_stalled
from grader.exercise.derived.unseeded import seeded
from grader.exercise.estimators import estimators_in
from grader.observer.syntax import read_names
from grader.observer.values import encode

SPARE_PROBES = 8
BORDERLINE_PROBES = 4


def derive(shop: Workshop) -> Derivation:
    with shop.run() as run:
        for piece, failure in run.failures()[:1]:
            raise ExerciseError(f"{shop.notebook.place(piece.cell.number, failure.line)}: {_told(failure)}")
        with shop.record() as other:
            drafts = [draft for number in range(len(shop.asked)) for draft in _drafts(shop, number, run, other)]
            tests = [test for each in shop.asked for test in each.question.tests]
            unsteady = [test.cell for test in tests if other.test(test).failure]
        judged = [draft for draft in drafts if not draft.part.trouble]
        forgive(shop, judged)
        _doubt_odd_calls(run, judged)
        for draft in judged:
            _finish(run, draft, judged)
        values = {}
        for test in tests:  # last, since a test may change what it is given
            if failure := (outcome := run.test(test)).failure:  # type: ignore[assignment]
                place = shop.notebook.place(test.cell, outcome.line)
                raise ExerciseError(f"{place}: the solution fails its own test. {_told(failure)}")
            values[test.cell] = encode(outcome.value)
    return Derivation([draft.part for draft in drafts], values, unsteady)


def _told(failure: Failure) -> str:
    limits = {
        "time": f"The solution ran for more than {LIMITS.cell_seconds:g} s in one cell.",
        "input": "The solution waits for input.",
        "exit": "The solution exits.",
    }
    if failure.limit:
        return limits.get(failure.limit, f"The solution met the limit on {failure.limit}.")
    advice = " Data files lie beside the notebook, and are named in full in its code."
    return f"{failure.kind}: {failure.message}".rstrip(": ") + advice * (failure.kind == "FileNotFoundError")


def _drafts(shop: Workshop, number: int, run: SolutionRun, other: SolutionRun) -> Iterator[Draft]:
    asked = shop.asked[number]
    if asked.question.manual:
        return
    attributes = _attributes(shop, asked)
    marks = figures.marks_of(asked, run.figures(number))
    code = figures.code_of(asked)
    draws = bool(marks or figures.UNREAD.search(code) or figures.BINNED.search(code))
    drafts = [_called(shop, number, name, attributes, run, other) for name in asked.definitions]
    # A function that only draws is judged by what it draws.
    drafts = [draft for draft in drafts if not (draws and draft.part.trouble in ("unreadable", "no-result"))]
    if asked.variables:
        drafts.append(_variables(asked, number, attributes, run, other))
        if draws and drafts[-1].part.trouble == "unreadable":
            drafts.pop()
    if draws and (not drafts or vocabulary.DRAWING.search("\n".join(cell.text for cell in asked.question.prompts))):
        figure = Draft(DerivedPart(question=number, part=FIGURE, kind="figure"), asked, value=marks)
        figure.part.trouble = "unread-figure" if not marks else "random" if figure.differs(other) else ""
        drafts.append(figure)
    yield from drafts or [Draft(DerivedPart(question=number, part=REST, kind="variables", trouble="unnamed"), asked)]


def _attributes(shop: Workshop, asked: Asked) -> list[str]:
    """Those that this question names, or that one which asks for a class does; and all that a given class sets."""
    classes = [each for each in shop.asked if any(isinstance(n, ast.ClassDef) for _, n in each.definitions.values())]
    given = [s for p in shop.pieces for s in p.unit.statements if isinstance(s, ast.ClassDef) and p.question is None]
    stored = [n for s in given for n in ast.walk(s) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
    fields = [ast.unparse(n.target) for s in given for n in s.body if isinstance(n, ast.AnnAssign)]
    names = {name for each in [asked, *classes] for name in each.attributes} | {n.attr for n in stored} | {*fields}
    return sorted(name for name in names if not name.startswith("_"))


def _called(
    shop: Workshop, number: int, name: str, attributes: list[str], run: SolutionRun, other: SolutionRun
) -> Draft:
    asked = shop.asked[number]
    recorded = other.seen.history[RECORDED][-1].value if RECORDED in other.seen.history else None
    calls, runs = recorded if isinstance(recorded, list) else ({}, {})
    callee = Callee(name, asked, calls.get(name, []), shop)
    kind = "class" if callee.is_class else "function"
    part = DerivedPart(question=number, part=name, kind=kind, names=[name], attributes=attributes)
    part.parameters, part.guessed = callee.parameters, any("guessed" in each for each in callee.records)
    draft = Draft(part, asked, callee)
    hidden = {
        (f"<cell {test.cell}>", line)
        for each in shop.asked
        for test in each.question.tests
        for line, text in enumerate(test.source.split("\n"), 1)
        if text not in test.public.split("\n")[line - 1 : line]
    }
    examples = callee.examples(lambda site: tuple(site) in hidden)
    if candidates := candidates_for(run, callee, examples):
        long = [Candidate(each, "long") for each in callee.long_sessions(examples, runs.get(name, []))]
        candidates += [long[at] for at in sorted({0, len(long) // 2, len(long) - 1})] if long else []
        reordered = callee.reordered_sessions(examples, runs.get(name, []))
        candidates += [Candidate(each, "reordered", doubtful=True) for each in reordered]
        draft.affordable = affordable_calls(run, callee, candidates)
        candidates = thinned(candidates, draft.affordable)
        if callee.is_class:
            part.left_out = dict.fromkeys(without_random_steps(run, draft.task, candidates), "random")
        steady, part.trouble = sound(run, draft.task, callee, candidates)
        if part.trouble == "random" and (steady := seeded(run, draft.task, callee, candidates)):
            part.trouble, part.unseeded = "", True
        part.attributes = sorted({*attributes, *_varying_settings(steady)})
        if part.trouble == "unreadable" and all(each["returns"] == "nothing" for each in callee.records):
            part.trouble = "no-result"
        draft.candidates = without_stalled(steady, callee)
    else:
        part.trouble = "arguments" if callee.refused or callee.records else "never-called"
    return draft


def _varying_settings(candidates: list[Candidate]) -> set[str]:
    """Those of the estimators that a function returns which differ with its arguments."""
    estimators = (each for candidate in candidates for each in estimators_in(candidate.value))
    settings = {(e.kind, name, v) for e in estimators for name, v in e.params.items() if type(v) in (int, float, str)}
    return {name for (_, name), count in Counter(each[:2] for each in settings).items() if count > 1}


def _variables(asked: Asked, number: int, attributes: list[str], run: SolutionRun, other: SolutionRun) -> Draft:
    part = DerivedPart(question=number, part=REST, kind="variables", attributes=attributes)
    draft, values, again = Draft(part, asked), run.values(number), other.values(number)
    for name in asked.variables:
        if not is_readable(values.get(name), attributes):
            part.left_out[name] = "unreadable"
        elif not agree(again.get(name), values[name], draft.task):
            part.left_out[name] = "random"
    part.names = [name for name in asked.variables if name not in part.left_out]
    draft.value = {name: values[name] for name in part.names}
    part.attributes = sorted({*attributes, *_stated_settings(asked, draft.value)})
    if not part.names:
        part.names, part.trouble, part.left_out = asked.variables, min(part.left_out.values()), {}
    return draft


def _stated_settings(asked: Asked, values: dict[str, Any]) -> Iterator[str]:
    """Those of a library's estimators whose values the solution types out, and the question gives."""
    own = asked.question.withheld_statements
    typed = {repr(node.value) for each in own for node in ast.walk(each) if isinstance(node, ast.Constant)}
    words = re.sub(r"(?m)^#.*", "", "\n".join(cell.starter or "" for cell in asked.question.prompts))
    for estimator in (each for value in values.values() for each in estimators_in(value)):
        for name, value in estimator.params.items():
            if type(value) in (int, float, str) and repr(value) in typed and mentions(words, str(value)):
                yield name


def _doubt_odd_calls(run: SolutionRun, drafts: list[Draft]) -> None:
    functions: dict[str, list[Candidate]] = {}
    for draft, callee in ((each, each.callee) for each in drafts if each.callee):
        passed = (leaf for each in draft.candidates for leaf in leaves(each.args) if isinstance(leaf, str))
        named = read_names(callee.node).union(*(re.findall(r"\w+", each) for each in {*passed}))
        if not named.isdisjoint(functions):
            doubt_odd_calls(run, callee.name, draft.candidates, functions)
        if not callee.is_class:
            functions[callee.name] = draft.candidates


def _finish(run: SolutionRun, draft: Draft, drafts: list[Draft]) -> None:
    part = draft.part
    if draft.callee:
        forgive_sides(run, draft, draft.callee)
        kept, part.mutants, alive = chosen(run, draft.task, draft.callee, draft.candidates, draft.affordable)
        part.probes = [(encode(each.args), each.only_finite) for each in kept if not each.doubtful]
        part.doubtful_probes = [encode(each.args) for each in kept if each.doubtful]
        part.hidden_probes = [encode(each.args) for each in draft.candidates if each.style == "hidden"]
        borderline = [each for each in draft.candidates if each.style == "borderline"]
        part.borderline_probes = [encode(each.args) for each in borderline[:BORDERLINE_PROBES]]
        part.scale = max((each.scale for each in kept if not each.doubtful), default=1.0)
        spare = [each for each in draft.candidates if each not in kept and each.style == "fresh" and not each.doubtful]
        spare.sort(key=lambda each: size_of(each.args))
        part.spare_probes = [encode(each.args) for each in spare[:SPARE_PROBES]]
        alive = [each for each in alive if each.kind != "order"]  # such as a difference that is squared
        part.survivors = [Survivor(draft.callee.cell.number, mutant.line, mutant.text) for mutant in alive]
        part.trouble = "" if part.probes else "fails"
    elif part.part == FIGURE:
        others = [m for each in drafts if each.part.part == FIGURE and each is not draft for m in each.value]
        asked = figures.demands(draft.asked, run.figures(part.question), draft.value)
        versions = [draft.value, *draft.other_figures]
        part.expected = encode({"versions": versions, "others": others, "free_signs": part.free_signs, **asked})
    else:
        part.expected = encode(draft.value)
