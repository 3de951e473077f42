"""The `find` hook of every task that a tree or a booster answers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from grader.finders import RESULT, Claim, CodePiece, Role, Work
from grader.reading import Mismatch

from .boosting import Boosting
from .data import Data, datasets
from .dials import Dials
from .fitters import fitters, is_inner, only_calls
from .layouts import GAMMA
from .mending import Mended, mended
from .models import OUR_LOSSES, STEPS, Found, Model, calls_on, models_of
from .trees import Tree

LIBRARIES = ("sklearn.tree", "sklearn.ensemble", "xgboost", "lightgbm", "catboost")
FITS_TRIED = (144, 96, 72, 48, 36, 24, 24, 24, 12, 12, 12, 12)  # of each piece in turn
MOST_MODELS = 3
NEAR_MISSES = 5
PRUNERS_TRIED = 8
# These hold only of a tree whose earlier parts are right.
DIFFERING = ("gains-differ", "splits-differ", "trees-differ", "pruned-trees-differ")
SAME_TREES = ("gain-halved", "similarity-halved", "loss-doubled", "threshold-not-midpoint")
RESTS_ON = {
    "gain": ["similarity"],
    "best_split": ["similarity", "gain"],
    "build_tree": ["similarity", "gain", "best_split", "leaf_value", "predict_tree"],
    "prune": ["similarity", "gain", "best_split", "predict_tree"],
}


def _with_pruning(model: Model, data: dict[str, Data]) -> Dials | None:
    """A tree may be pruned by a call of its own."""
    run = model.work.run(replace(model, lines=()).script_for(data["stump"], model.quick), steps=STEPS)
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


def _found(work: Work, piece: CodePiece, tries: int, hessians: bool) -> list[Found]:
    return models_of(work, piece, datasets(work.clues)["stump"], tries, hessians)


def _booster(work: Work, model: Model) -> Boosting | None:
    dials = Dials(model, data := datasets(work.clues))
    if dials.trace("stump", {}).calls_any(LIBRARIES):
        return None
    tree = Tree(dials, work.clues)
    own_loss = OUR_LOSSES[0] not in model.fit.fillers.values()
    # Our loss, taken the other way round, would hide a wrong sign under the student's own squared error.
    settled = tree.fits_squared_errors or own_loss and tree.lam is not None
    others = (Tree(Dials(each, data), work.clues) for each in model.with_our_losses() if not settled)
    if other := next((each for each in others if each.fits_squared_errors), None):
        return Boosting(other, is_for_another_loss=own_loss)
    pruning = None if dials.gamma or dials.rounds or not model.lines else _with_pruning(model, data)
    return Boosting(Tree(pruning, work.clues) if pruning else tree)


def _searched(work: Work, hessians: bool) -> Iterator[Found]:
    """A piece that runs inside a model which was found is no model of its own, unless that one leaves a part out."""
    whole: list[Model] = []
    trees = 0

    def is_new(piece: CodePiece) -> bool:
        outer = (model.fit.piece for model in whole)
        inside = any(each.holds(piece.place) or piece.statement is each.statement for each in outer)
        return not (inside or trees and (only_calls(piece) or is_inner(piece)))

    for piece, tries in zip(filter(is_new, fitters(work)), FITS_TRIED, strict=False):
        for found in work.once(_found, piece, tries, hessians):
            yield found
            trees += found.is_a_tree
            booster = found.is_a_tree and found.model.asker and work.once(_booster, found.model)
            if booster and booster.tree.lam is not None and (booster.tree.dials.gamma or not booster.tree.dials.rounds):
                whole.append(found.model)


def boosters(work: Work, hessians: bool = False) -> Iterator[Boosting]:
    """With `hessians`, only code that takes gradients and hessians counts."""
    trees = (work.once(_booster, each.model) for each in _searched(work, hessians) if each.is_a_tree)
    return islice(filter(None, trees), MOST_MODELS)


def _mended(work: Work, booster: Boosting, is_a_tree: bool) -> Mended | None:
    return mended(booster, is_a_tree)


def _readings(work: Work) -> Iterator[tuple[Boosting, Mended | None]]:
    """Each model. Then the calls that came nearest to being one: mended, or for their formulas alone."""
    scored = False
    for turn, booster in enumerate(boosters(work)):
        scored |= booster.mistakes("similarity") is not None
        yield booster, None if turn or not work.wrong_too else work.once(_mended, booster, True)
    near = [] if scored else [each for each in _searched(work, False) if not each.is_a_tree]
    near.sort(key=lambda each: -each.lines)
    for found in near[:NEAR_MISSES]:
        if (booster := work.once(_booster, work.once(_unasked, found.model))) and booster.mistakes(
            "similarity"
        ) is not None:
            asked = work.once(_booster, found.model) if work.wrong_too else None
            yield booster, asked and work.once(_mended, asked, False)
            return
    for found in [each for each in near[:NEAR_MISSES] if each.raises and work.wrong_too][:1]:
        if booster := work.once(_booster, work.once(_unasked, found.model)):
            yield booster, work.once(_mended, booster, False)


def _unasked(work: Work, model: Model) -> Model:
    return replace(model, lines=(), asker=None)


def _leaves_pruning_out(work: Work, booster: Boosting) -> bool:
    """The tree that it grows has a call that prunes, which it does not make."""
    dials = booster.tree.dials
    inner = (each.tree.dials for each in ([] if dials.gamma else boosters(work)))
    return any(
        each.gamma and not each.rounds and dials.model.fit.piece.holds(each.model.fit.piece.place) for each in inner
    )


def _claim(work: Work, booster: Boosting, mend: Mended | None) -> Claim | None:
    booster, task = mend.booster if mend else booster, work.task
    dials, mistakes = booster.tree.dials, booster.mistakes(task)
    if mend and mend.task == task:
        mistakes = [mend.mistake, *(mistakes or [])]
    piece = dials.model.asker if task.startswith("predict") else dials.model.fit.piece
    if mistakes is None or not piece or piece not in work.pieces and task.startswith("predict"):
        return None
    if task == "boost" and _leaves_pruning_out(work, booster):
        mistakes = [*mistakes, Mismatch("trees-not-pruned", place=booster.place_of(task))]
    place = None if task in ("boost", "predict") else booster.place_of(task)
    scales = task in ("boost", "predict")
    roles = {"λ": dials.lam, "γ": dials.gamma if task == "prune" else None, "η": dials.eta if scales else None}
    inputs = {each.label: role for role, each in roles.items() if each and each.label}
    return _with_its_root(
        Claim(work.name_at(place) if place else piece.name, place or piece.place, mistakes, inputs), booster, task
    )


def _with_its_root(claim: Claim, booster: Boosting, task: str) -> Claim:
    """What merely shows an earlier part's mistake is not charged again."""
    differs = any(each.code in DIFFERING for each in [*(booster.mistakes("best_split") or []), *claim.mistakes])
    for earlier in RESTS_ON.get(task, []):
        inherited = booster.mistakes(earlier)
        if not inherited or task != "gain" and inherited[0].code in SAME_TREES:
            continue  # pruning is judged at the gain's own scale
        shows = differs or earlier == "leaf_value" or earlier == "similarity" and task != "prune"
        if shows and inherited[0].code != "no-gain":
            mistakes = [each for each in claim.mistakes if earlier == "leaf_value" or each.code not in DIFFERING]
            return replace(claim, follows=earlier, inherited=inherited, mistakes=mistakes)
    return claim


def _around_library_trees(work: Work) -> Iterator[Claim]:
    """A loop of the student's own that adds up scikit-learn's trees. It is named, and earns nothing."""
    for found in (each for each in _searched(work, False) if each.is_a_tree):
        dials, piece = Dials(found.model, datasets(work.clues)), found.model.fit.piece
        trace = dials.trace("stump", {})
        lines = sorted(place for place in trace.callees if trace.calls_any(LIBRARIES[:1], place))
        if dials.rounds and lines:
            yield Claim(piece.name, piece.place, [Mismatch("library-trees", place=lines[0])])


def find(work: Work) -> Iterator[Claim]:
    yield from filter(None, (_claim(work, *reading) for reading in _readings(work)))
    if work.task == "boost" and work.wrong_too and not any(boosters(work)):
        yield from islice(_around_library_trees(work), 1)
