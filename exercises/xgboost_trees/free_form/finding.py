"""The `find` hook of every task that a tree or a booster answers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from grader.finders import RESULT, Claim, CodePiece, Role, Work

from .boosting import Boosting
from .dials import Dials
from .layouts import GAMMA
from .models import Data, Model, calls_on, fitters, model_of
from .trees import Mistakes, Tree

LIBRARIES = ("sklearn.tree", "sklearn.ensemble", "xgboost", "lightgbm", "catboost")
FITS_TRIED = (144, 96, 72, 48, 36, 24, 24, 24, 12, 12, 12, 12)  # of each piece in turn
MOST_MODELS = 3
PRUNERS_TRIED = 8
# These hold only of a tree whose earlier parts are right.
DIFFERING = ("gains-differ", "splits-differ", "trees-differ", "pruned-trees-differ", "prunes-from-the-top")
RESTS_ON = {
    "gain": ["similarity"],
    "best_split": ["similarity", "gain"],
    "build_tree": ["similarity", "gain", "best_split", "leaf_value", "predict_tree"],
    "prune": ["similarity", "gain", "predict_tree"],
}


def grid_of(x: np.ndarray) -> np.ndarray:
    """Each value of x, and a point on either side of each midpoint."""
    values = np.unique(x)
    middles, hair = (values[1:] + values[:-1]) / 2, np.diff(values) / 1000
    return np.append(np.column_stack([values[:-1], middles - hair, middles + hair]), values[-1])[:, None]


def datasets(clues: dict[str, Any]) -> dict[str, Data]:
    data = {name: Data(x[:, None], y, grid_of(x)) for name, (x, y) in clues["rows"].items()}
    clusters = data["clusters"]
    beside = np.arange(len(clusters.y))[:, None] % 2.0
    data["second feature"] = Data(
        np.hstack([beside, clusters.x]), clusters.y, np.hstack([0 * clusters.grid, clusters.grid])
    )
    return data


def _with_pruning(model: Model, data: dict[str, Data]) -> Dials | None:
    """A tree may be pruned by a call of its own."""
    run = model.work.run(
        replace(model.script_for(data["stump"], model.quick), outputs=model.fit.piece.script({}).outputs)
    )
    calls = calls_on(model, run, [Role("γ", 0, GAMMA)])
    for piece, call, imports in islice((each for each in calls if each[0] is not model.asker), PRUNERS_TRIED):
        keep = [] if piece.owner else [f"{RESULT} = {RESULT} if pruned is None else pruned"]
        pruning = replace(model, lines=(*imports, f"pruned = {call}", *keep, *model.lines))
        script = pruning.script_for(data["stump"], pruning.quick)
        if (
            pruning.predictions(data["stump"], model.work.run(script)) is not None
            and (dials := Dials(pruning, data)).gamma
        ):
            return dials
    return None


def _booster(work: Work, piece: CodePiece, tries: int, hessians: bool) -> Boosting | None:
    data = datasets(work.clues)
    if not (model := model_of(work, piece, data["stump"], tries, hessians)):
        return None
    dials = Dials(model, data)
    if dials.trace("stump", {}).calls_any(LIBRARIES):
        return None
    pruning = None if dials.gamma or dials.rounds else _with_pruning(model, data)
    return Boosting(Tree(pruning or dials, work.clues))


def boosters(work: Work, hessians: bool = False) -> Iterator[Boosting]:
    """A piece that runs inside a model which was found is no model of its own, unless that one cannot be asked.

    With `hessians`, only code that takes gradients and hessians counts.
    """
    found: list[Boosting] = []

    def is_new(piece: CodePiece) -> bool:
        models = [each.tree.dials.model for each in found if each.tree.lam is not None]
        return not any(
            model.asker
            and (
                model.fit.piece.holds(piece.place)
                or piece.statement is model.fit.piece.statement
                and hasattr(piece, "owner")
            )
            for model in models
        )

    for piece, tries in zip(filter(is_new, fitters(work)), FITS_TRIED, strict=False):
        known = work.once(_known, hessians)
        if piece not in known:
            known[piece] = _booster(work, piece, tries, hessians) if len(found) < MOST_MODELS else None
        if booster := known[piece]:
            found.append(booster)
            yield booster


def _known(work: Work, hessians: bool) -> dict[CodePiece, Boosting | None]:
    return {}


def _mistakes(booster: Boosting, task: str) -> Mistakes | None:
    return booster.mistakes(task) if task in ("boost", "predict") else getattr(booster.tree, task)


def find(work: Work) -> Iterator[Claim]:
    for booster in boosters(work):
        tree, task = booster.tree, work.task
        model, dials = tree.dials.model, tree.dials
        piece = model.asker if task.startswith("predict") else model.fit.piece
        if (
            (mistakes := _mistakes(booster, task)) is None
            or not piece
            or piece not in work.pieces
            and task.startswith("predict")
        ):
            continue
        place = tree.place_of(task)
        roles = {
            "λ": dials.lam,
            "γ": dials.gamma if task == "prune" else None,
            "η": dials.eta if task in ("boost", "predict") else None,
        }
        claim = Claim(
            work.name_at(place) if place else piece.name,
            place or piece.place,
            mistakes,
            {each.label: role for role, each in roles.items() if each and each.label},
        )
        for earlier in RESTS_ON.get(task, []):
            inherited = _mistakes(booster, earlier)
            if task == "prune" and inherited and inherited[0].code == "gain-halved":
                continue  # pruning is judged at the gain's own scale
            shows = inherited and (
                earlier == "similarity"
                and task != "prune"
                or earlier == "leaf_value"
                or any(each.code in DIFFERING for each in [*tree.best_split, *mistakes])
            )
            if shows and inherited and not claim.follows:
                claim.follows, claim.inherited = earlier, inherited
                claim.mistakes = [each for each in mistakes if earlier == "leaf_value" or each.code not in DIFFERING]
        yield claim
