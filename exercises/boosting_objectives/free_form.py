"""Finds the answers in code that ignores the template. A tree of any make is judged by its predictions."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
from thetacheck_exercises.xgboost_trees.free_form.boosting import Boosting
from thetacheck_exercises.xgboost_trees.free_form.data import Data
from thetacheck_exercises.xgboost_trees.free_form.dials import Dials, near
from thetacheck_exercises.xgboost_trees.free_form.finding import boosters
from thetacheck_exercises.xgboost_trees.free_form.layouts import (
    ALPHA,
    DEPTH,
    ETA,
    FEATURES,
    GAMMA,
    GRADIENTS,
    HESSIANS,
    LAMBDA,
    LEAST,
    TARGETS,
)
from thetacheck_exercises.xgboost_trees.free_form.mending import MENDS_JUDGED, mends_of
from thetacheck_exercises.xgboost_trees.free_form.trees import MARKER, Tree

from grader.finders import Claim, CodePiece, Place, Role, ScriptRun, Setting, Work
from grader.reading import Mismatch, same

FORMULAS = ("soft_threshold", "leaf_value", "similarity")
MARGIN = r"f|z|.*(margin|pred|hat|score|raw|logit).*"


def objective(y: np.ndarray, margin: np.ndarray) -> Iterator[list[Role]]:
    yield [Role("y", y, TARGETS), Role("margin", margin, MARGIN)]


def margin_alone(margin: np.ndarray) -> Iterator[list[Role]]:
    yield [Role("margin", margin, MARGIN)]


def penalty(G: float, alpha: float) -> Iterator[list[Role]]:
    yield [Role("G", G, GRADIENTS), Role("α", alpha, ALPHA)]


def margins(trees: list, X: np.ndarray, base: float, eta: float) -> Iterator[list[Role]]:
    yield [
        Role("trees", trees),
        Role("X", X, FEATURES, keeps_shape=True),
        Role("base", base, optional=True),
        Role("η", eta, ETA, optional=True),
    ]


def node(G: float, H: float, lam: float, alpha: float) -> Iterator[list[Role]]:
    """A node may be given by its rows, of which two are enough for any sums."""
    penalties = [Role("λ", lam, LAMBDA, optional=True), Role("α", alpha, ALPHA, optional=True)]
    yield [Role("G", G, GRADIENTS), Role("H", H, HESSIANS), *penalties]
    yield [Role("g", np.array([G + 1, -1]), GRADIENTS), Role("h", np.array([H / 4, 3 * H / 4]), HESSIANS), *penalties]


def split(X: np.ndarray, g: np.ndarray, h: np.ndarray, lam: float, alpha: float, least: float) -> Iterator[list[Role]]:
    rows = [Role("X", X, FEATURES, keeps_shape=True), Role("g", g, GRADIENTS), Role("h", h, HESSIANS)]
    named = ("λ", lam, LAMBDA), ("α", alpha, ALPHA), ("min_child_weight", least, LEAST)
    yield [*rows, *(Role(*each, optional=True) for each in named)]


def growth(X: np.ndarray, g: np.ndarray, h: np.ndarray, *settings: float) -> Iterator[list[Role]]:
    (roles,) = split(X, g, h, *settings[:3])
    yield [*roles, Role("γ", settings[3], GAMMA, optional=True), Role("max_depth", settings[4], DEPTH)]


def stumps(x: np.ndarray, y: np.ndarray, n_trees: int, eta: float) -> Iterator[list[Role]]:
    for features in Role("x", x, FEATURES), Role("X", x[:, None], FEATURES, keeps_shape=True):
        yield [features, Role("y", y, TARGETS), Role("n_trees", n_trees), Role("η", eta)]


def stump(x: np.ndarray, residuals: np.ndarray) -> Iterator[list[Role]]:
    for features in Role("x", x, FEATURES), Role("X", x[:, None], FEATURES, keeps_shape=True):
        yield [features, Role("residuals", residuals, TARGETS)]


def _alpha(dials: Dials) -> Setting | None:
    """The setting that takes as much off each leaf again when it is doubled."""

    def takes_off(setting: Setting) -> bool:
        none, some, more = (dials.spread({setting: value}) for value in (0, 1e6, 2e6))
        return not near(none, some) and abs(more) < abs(some) < abs(none) and near(none - some, some - more)

    acting = filter(takes_off, dials.likeliest(ALPHA, [*dials.free, *dials.idle]))
    return next(chain(acting, dials.named(ALPHA)), None)


def _beside_the_cuts(X: np.ndarray) -> np.ndarray:
    """The rows, and then each row moved in each feature to either side of the next midpoint."""
    points = [X]
    for feature, values in enumerate(map(np.unique, X.T)):
        gaps = np.append(np.diff(values), 1)[np.searchsorted(values, X[:, feature])]
        points += [X + np.outer(share * gaps, np.arange(X.shape[1]) == feature) for share in (0.499, 0.501)]
    return np.vstack(points)


def _leaf_of(tree: dict[str, Any], row: np.ndarray) -> float:
    while tree["node"] == "split":
        tree = tree["left" if row[int(tree["feature"])] < tree["threshold"] else "right"]
    return tree["value"]


def _explained(
    work: Work, task: str, got: list[Any], read: Callable[[Any, int], Any], spared: Collection[str] = ()
) -> list[Any] | None:
    """The known mistakes, perhaps none, with which the reference gives these predictions on the task's probes."""
    key = work.key

    def agrees(variant: tuple[str, ...], case: int) -> bool:
        want = key.expected(key.tasks[task], variant, case)
        return got[case] is not None and isinstance(want, dict | np.ndarray) and same(got[case], read(want, case))

    for variant in chain(key.variants(key.tasks[task], 0), key.variants(key.tasks[task], 1)):
        mistakes = key.mistakes_in(variant)
        if not any(each.task in spared for each in mistakes) and all(agrees(variant, at) for at in range(len(got))):
            return mistakes
    return None


def _trials(work: Work, dials: Dials, task: str) -> Iterator[tuple[Data, dict[Any, object]]]:
    """The data and the settings of each of the task's probes. A split is a tree of one level."""
    alpha = _alpha(dials)
    weights = [each for each in dials.limits if dials.weighs_hessians(each)] or dials.limits[:1]
    for X, g, h, lam, l1, least, gamma, depth, *_ in ([*probe.args, 0, 1] for probe in work.key.probes[task]):
        values = {dials.lam: lam, alpha: l1, dials.gamma: gamma, dials.depth: depth, **dict.fromkeys(weights, least)}
        yield Data(X, -g, _beside_the_cuts(X), h), values


def _split_mistakes(work: Work, dials: Dials) -> list[Any] | None:
    """By which points the stump keeps together with the first."""
    trials = list(_trials(work, dials, "best_split"))
    predictions = (dials.predict(*each) for each in trials)
    got = [each if each is None else 1.0 * (each == each[0]) for each in predictions]

    def together(split: dict[str, Any], case: int) -> np.ndarray:
        grid = trials[case][0].grid
        left = grid[:, int(split["feature"])] < split["threshold"] if split["split"] else np.ones(len(grid))
        return 1.0 * (left == left[0])

    return _explained(work, "best_split", got, together)


def _leaves(tree: dict[str, Any], data: Data) -> list[float]:
    return [_leaf_of(tree, row) for row in data.grid]


def _tree_mistakes(work: Work, booster: Boosting) -> list[Any] | None:
    """The probes of a whole tree do not tell the mistakes of its search apart, so those of a split come first."""
    dials = booster.tree.dials
    trials, in_search = list(_trials(work, dials, "build_tree")), _split_mistakes(work, dials) if dials.depth else None
    got = [dials.predict(*each) for each in trials]
    spared = ["best_split"] if in_search == [] else []
    found = _explained(work, "build_tree", got, lambda tree, case: _leaves(tree, trials[case][0]), spared)
    searching = [each for each in in_search or [] if each.task == "best_split"]
    return searching if searching and not any(each.task in FORMULAS for each in found or []) else found


def _faulty_line(work: Work, booster: Boosting) -> Place | None:
    """Where one small edit puts the predictions right."""
    dials, key = booster.tree.dials, work.key
    for case, (data, values) in enumerate(_trials(work, dials, "build_tree")):
        want = _leaves(key.expected(key.tasks["build_tree"], (), case), data)

        def holds(run: ScriptRun, data: Data = data, want: list[float] = want) -> bool:
            return same(dials.model.predictions(data, run), want)

        if not holds(dials.run(data, values)):
            for place, model in islice(mends_of(dials.model, data, dials.chosen(values), holds), MENDS_JUDGED):
                if _tree_mistakes(work, Boosting(Tree(Dials(model, dials.data), booster.tree.clues))) == []:
                    return place
            break
    return None


def _likely_line(tree: Tree, task: str, code: str) -> Place | None:
    """Where a formula is worked out, or where the setting acts that a known mistake is about."""
    if task in ("leaf_value", "similarity"):
        return tree.place_of(task)
    about = {"least-size": tree.dials.limits, "prune": [tree.dials.gamma], "gamma": [tree.dials.gamma]}
    settings = (each for word, found in about.items() if word in code for each in found if each)
    return next((tree.use_of(each, MARKER) for each in settings), None)


def _claim(work: Work, piece: CodePiece, mistakes: list[Any]) -> Claim:
    own = [Mismatch(each.code) for each in mistakes if each.task == work.task]
    others = [each for each in mistakes if each.task in work.key.tasks[work.task].needs]
    claim = Claim(piece.name, piece.place, own, follows=others[0].task if others else None)
    return replace(claim, inherited=[Mismatch(each.code) for each in others])


def find_tree(work: Work) -> Iterator[Claim]:
    """A right tree shows that the formulas in it are right too."""
    for booster in boosters(work, hessians=True):
        mistakes, piece = work.once(_tree_mistakes, booster), booster.tree.dials.model.fit.piece
        if mistakes is not None:
            claim = _claim(work, piece, mistakes)
        elif work.task == "build_tree" and booster.tree.dials.depth:
            claim = Claim(piece.name, piece.place, [Mismatch("wrong-values", credit=0.3)])
        else:
            continue
        for each in claim.mistakes if work.wrong_too else []:
            each.place = work.once(_faulty_line, booster) or _likely_line(booster.tree, work.task, each.code)
        yield claim


def find_margin(work: Work) -> Iterator[Claim]:
    for booster in boosters(work):
        asker, codes = (
            booster.tree.dials.model.asker,
            {"update-without-base": "base-missing", "corrections-not-accumulated": "not-accumulated"},
        )
        if asker and asker in work.pieces and (found := booster.mistakes("predict")) is not None:
            yield Claim(
                asker.name,
                asker.place,
                [Mismatch(codes.get(each.code, each.code), credit=0.5, place=each.place) for each in found],
            )


def _stump_mistakes(work: Work, booster: Boosting) -> list[Any] | None:
    dials, got = booster.tree.dials, []
    for x, y, n_trees, eta in (probe.args for probe in work.key.probes["gradient_boosting"]):
        values = {dials.lam: 0, dials.depth: 1, dials.rounds: n_trees, dials.eta: eta}
        got.append(dials.predict(Data(x[:, None], y, x[:, None]), values))
    return _explained(work, "gradient_boosting", got, lambda predictions, _: predictions)


def find_stumps(work: Work) -> Iterator[Claim]:
    for booster in (each for each in boosters(work) if each.tree.dials.rounds):
        if (mistakes := work.once(_stump_mistakes, booster)) is not None:
            claim = _claim(work, booster.tree.dials.model.fit.piece, mistakes)
            cuts = [each for each in booster.tree.best_split if each.code == "threshold-not-midpoint"]
            yield replace(claim, mistakes=claim.mistakes or cuts) if work.task == "best_stump" else claim
