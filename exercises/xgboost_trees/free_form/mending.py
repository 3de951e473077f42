"""Looks for the one small edit that makes a model right. It gives the mistake's line and task, and frees the others."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from grader.finders import Place, ScriptRun
from grader.reading import Mismatch

from .boosting import Boosting
from .data import Data
from .dials import RATE, Dials
from .layouts import DEPTH
from .models import STEPS, Model, asked, is_a_step, is_the_students
from .trees import Tree

TASKS = ("similarity", "gain", "leaf_value", "predict_tree", "best_split", "build_tree", "prune", "boost", "predict")
# These may lie in another line, or another task, than the one that shows them. The first few still say what is wrong.
TELLING = ("children-swapped", "leaf-squared", "depth-ignored")
SYMPTOMS = (
    *TELLING,
    *("no-gain", "leaves-differ", "splits-differ", "splits-differ-on-repeats", "trees-differ", "repeats-lose-rows"),
    *("pruned-trees-differ", "rounds-differ", "moves-away", "raised"),
)
EDITS_TRIED = 1500
MOST_STEPS = 4_000_000
BATCH = 60
MENDS_JUDGED = 4


class Mended(NamedTuple):
    booster: Boosting  # with the edit
    task: str
    mistake: Mismatch


def mends_of(
    model: Model, data: Data, values: dict, holds: Callable[[ScriptRun], bool], spared: Collection[Place | None] = ()
) -> Iterator[tuple[Place, Model]]:
    """Each edit is made in the code as written, and tried with the settings put into its other lines."""
    work, script = model.work, model.script_for(data, values)
    run = work.run(script, steps=STEPS)
    set_lines = {
        line: put
        for own, other in zip(model.script.statements, script.statements, strict=True)
        for line, put in zip(own[2].split("\n"), other[2].split("\n"), strict=True)
    }
    raised = {Place(*run.failure.frames[-1][:2])} if run.failure and run.failure.frames else set()
    suspects = raised, set(run.lines) - raised - {*spared}
    edits = islice((each for lines in suspects for each in work.edited(model.script, lines, 3)), EDITS_TRIED)
    spent = 0
    while spent < MOST_STEPS and (some := list(islice(edits, BATCH))):
        mends = [next(each for each in edited.statements if each not in model.script.statements) for _, edited in some]
        puts = [(*mend[:2], "\n".join(set_lines.get(line, line) for line in mend[2].split("\n"))) for mend in mends]
        scripts = [
            replace(script, statements=[put if put[:2] == s[:2] else s for s in script.statements]) for put in puts
        ]
        runs = work.run_all(scripts, steps=3000 + 3 * run.steps)
        spent += sum(each.steps for each in runs)
        yield from (
            (place, replace(model, mend=mend))
            for (place, _), mend, run in zip(some, mends, runs, strict=True)
            if holds(run)
        )


def _symptoms(booster: Boosting) -> list[str]:
    """The tasks that show any."""
    return [task for task in TASKS if any(each.code in SYMPTOMS for each in booster.mistakes(task) or [])]


def _count(booster: Boosting) -> int:
    return sum(1 if (mistakes := booster.mistakes(task)) is None else len(mistakes) for task in TASKS)


def _against_the_reference(booster: Boosting) -> Iterator[tuple[Place, Model]]:
    """The edits that mend the first of the reference's runs which the model does not match."""
    dials = booster.tree.dials
    depths = dials.at_depth(2) if dials.depth else dict.fromkeys(dials.named(DEPTH)[:1], 2)
    for run in booster.tree.clues["runs"]:
        if run["trees"] > 1 and not (dials.rounds and dials.eta) or run["gamma"] and not dials.gamma:
            continue
        data, want = dials.data[run["rows"]], run["predictions"] / (1 if dials.eta else RATE)
        values = {**dials.with_trees(run["trees"]), **depths, dials.gamma: run["gamma"]}

        def holds(answer: ScriptRun, data: Data = data, want: np.ndarray = want) -> bool:
            got = dials.model.predictions(data, answer)
            return got is not None and bool(np.allclose(got[::3], want, rtol=1e-4, atol=10))

        if not holds(dials.run(data, values)):
            right = [booster.place_of("similarity")] if booster.mistakes("gain") == [] else []
            return mends_of(dials.model, data, dials.chosen(values), holds, right)
    return iter(())


def _until_it_is_a_tree(model: Model, stump: Data) -> Iterator[tuple[Place, Model]]:
    if model.lines:
        yield from mends_of(model, stump, model.quick, lambda run: is_a_step(model.predictions(stump, run), stump))
        return
    failure = model.work.run(model.script_for(stump, model.quick), steps=STEPS).failure
    if failure and is_the_students(failure, model):
        for place, mended in islice(mends_of(model, stump, model.quick, lambda run: not run.failure), 5 * MENDS_JUDGED):
            found = asked(mended, model.work.run(mended.script_for(stump, mended.quick), steps=STEPS), stump)
            yield from [(place, found.model)] if found and found.is_a_tree else []


def _task_at(booster: Boosting, place: Place, tasks: Collection[str]) -> str | None:
    """The task whose own work stands nearest, in the same function."""
    name_at = booster.tree.dials.model.work.name_at
    places = {task: each for task in tasks if (each := booster.place_of(task)) and name_at(each) == name_at(place)}
    return min(places, key=lambda task: abs(places[task].line - place.line), default=None)


def mended(booster: Boosting, is_a_tree: bool) -> Mended | None:
    dials, shown = booster.tree.dials, _symptoms(booster) if is_a_tree else ["build_tree"]
    if not shown:
        return None
    mends = _against_the_reference(booster) if is_a_tree else _until_it_is_a_tree(dials.model, dials.data["stump"])
    found = []
    for place, model in islice(mends, MENDS_JUDGED):
        again = Boosting(Tree(Dials(model, dials.data), booster.tree.clues))
        if not _symptoms(again) and (not is_a_tree or _count(again) < _count(booster)):
            found.append((place, again))
            if not any(again.mistakes(task) for task in TASKS):
                break
    if not found:
        return None
    place, again = min(found, key=lambda each: _count(each[1]))
    unproved = [task for task in TASKS if task not in ("similarity", "gain") or booster.mistakes(task) != []]
    owners = (_task_at(each, place, unproved) for each in [again, *[booster] * is_a_tree])
    task = next(filter(None, owners), shown[0])
    gone = {each.code for each in again.mistakes(task) or []} | {*SYMPTOMS} - {*TELLING}
    named = [each.code for each in booster.mistakes(task) or [] if each.code not in gone] if is_a_tree else []
    return Mended(again, task, Mismatch([*named, "predictions-off"][0], credit=0.5, place=place))
