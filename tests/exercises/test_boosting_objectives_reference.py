"""The reference against independent oracles: xgboost, scikit-learn, and the losses' own slopes."""

import json
from itertools import count, islice

import numpy as np
import pytest
import xgboost as xgb
from sklearn import config_context
from sklearn.ensemble import GradientBoostingRegressor

from reference_solutions.boosting_objectives import solution, ties

PROBLEMS = 300
LOSSES = {
    "reg:squarederror": lambda y, F: (F - y) ** 2 / 2,
    "binary:logistic": lambda y, F: np.logaddexp(0, F) - y * F,
    "fair": lambda y, F: np.abs(F - y) - np.log1p(np.abs(F - y)),
}


def table(rng, rows, columns):
    """Eighths, which single precision holds exactly, and which repeat."""
    return rng.integers(-24, 25, (rows, columns)) / 8


def problem(objective, seed):
    rng = np.random.default_rng(seed)
    X = table(rng, rng.integers(12, 30), rng.integers(1, 5))
    y = (X @ rng.normal(0, 0.5, X.shape[1]) + rng.normal(0, 1, len(X))).round(3)
    params = {
        "objective": objective,
        "eta": rng.choice([0.1, 0.3, 0.7]),
        "lambda": rng.choice([0.5, 1, 3] if objective == "fair" else [0, 0.5, 1, 3]),
        "alpha": rng.choice([0, 0.1, 0.6]),
        "gamma": rng.choice([0, 0.3, 1.1]),
        "min_child_weight": rng.choice([0, 0.5, 1, 2]),
        "max_depth": int(rng.integers(1, 4)),
    }
    return X, (y > 0).astype(int) if objective == "binary:logistic" else y, params, int(rng.integers(1, 4))


def library(X, y, params, n_trees, **more):
    if params["objective"] == "fair":
        params = {**params, "objective": "reg:squarederror"}
        more["obj"] = lambda margin, data: solution.fair(data.get_label(), margin)
    settings = {**params, "tree_method": "exact", "base_score": 0.5, "nthread": 1}
    return xgb.train(settings, xgb.DMatrix(X, label=y, nthread=1), n_trees, verbose_eval=False, **more)


def assert_same_tree(tree, dumped, eta):
    assert ("value" in tree) == ("leaf" in dumped)
    if "value" in tree:
        assert eta * tree["value"] == pytest.approx(dumped["leaf"], rel=1e-4, abs=1e-5)
        return
    assert (f"f{tree['feature']}", tree["threshold"]) == (dumped["split"], dumped["split_condition"])
    assert tree["gain"] == pytest.approx(dumped["gain"], rel=1e-4, abs=1e-4)
    children = {child["nodeid"]: child for child in dumped["children"]}
    assert_same_tree(tree["left"], children[dumped["yes"]], eta)
    assert_same_tree(tree["right"], children[dumped["no"]], eta)


@pytest.mark.parametrize("objective", LOSSES)
def test_trees_and_margins_are_the_librarys(objective):
    """On the first 300 seeds whose problem has no tie, since a tie has no one answer."""
    drawn = (problem(objective, seed) for seed in count())
    roots = []
    for X, y, params, n_trees in islice((each for each in drawn if ties.clear_training(*each)), PROBLEMS):
        trees, booster = solution.train(X, y, params, n_trees), library(X, y, params, n_trees)
        for tree, dump in zip(trees, booster.get_dump(with_stats=True, dump_format="json"), strict=True):
            assert_same_tree(tree, json.loads(dump), params["eta"])
        unseen = table(np.random.default_rng(0), 10, X.shape[1]) + 1 / 16
        margins = solution.predict_margin(trees, unseen, ties.OBJECTIVES[objective][1], params["eta"])
        assert margins == pytest.approx(booster.inplace_predict(unseen, predict_type="margin"), rel=1e-4, abs=1e-5)
        roots += trees
    assert {tree.get("feature") for tree in roots} == {None, 0, 1, 2, 3}
    assert sum("left" in tree.get("left", {}) for tree in roots) > 30


def test_early_stopping_is_the_librarys():
    most, stopped_early = 12, 0
    drawn = (problem("binary:logistic", seed) for seed in count())
    stumps = ((X, y, {**params, "max_depth": 1, "gamma": 0, "alpha": 0}) for X, y, params, _ in drawn)
    for seed, (X, y, params) in enumerate(islice((each for each in stumps if ties.clear_training(*each, most)), 40)):
        rng, patience, history = np.random.default_rng(seed), 1 + seed % 3, {}
        X_held, y_held = X + rng.integers(-4, 5, X.shape) / 8, np.where(rng.random(len(y)) < 0.2, 1 - y, y)
        held_out = [(xgb.DMatrix(X_held, label=y_held, nthread=1), "held")]
        booster = library(X, y, params, most, evals=held_out, early_stopping_rounds=patience, evals_result=history)
        theirs = history["held"]["logloss"]
        losses = solution.validation_losses(solution.train(X, y, params, most), X_held, y_held, params["eta"])
        assert losses[: len(theirs)] == pytest.approx(theirs, rel=1e-4)
        # Losses that differ by less than single precision can tell are ordered as the library has them.
        n_best, n_built = solution.early_stopping([*theirs, *losses[len(theirs) :]], patience)
        assert (n_best, n_built) == (booster.best_iteration + 1, booster.num_boosted_rounds())
        stopped_early += n_built < most
    assert 10 < stopped_early < 40


def test_plain_gradient_boosting_is_scikit_learns():
    drawn = (problem("reg:squarederror", seed) for seed in count())
    plain = ((X[:, 0], y, n_trees + 1, params["eta"]) for X, y, params, n_trees in drawn)
    for x, y, n_trees, eta in islice((each for each in plain if ties.clear_stumps(*each)), PROBLEMS):
        with config_context(skip_parameter_validation=True):
            model = GradientBoostingRegressor(n_estimators=n_trees, learning_rate=eta, max_depth=1).fit(x[:, None], y)
        assert solution.gradient_boosting(x, y, n_trees, eta) == pytest.approx(model.predict(x[:, None]))


@pytest.mark.parametrize("objective", LOSSES)
def test_objectives_are_the_derivatives_of_their_losses(objective):
    rng, step = np.random.default_rng(0), 1e-4
    y, margin = rng.integers(2, size=50), rng.normal(0, 2, 50)
    below, at, above = (LOSSES[objective](y, margin + shift) for shift in (-step, 0, step))
    g, h = ties.OBJECTIVES[objective][0](y, margin)
    assert g == pytest.approx((above - below) / (2 * step), abs=1e-6)
    assert h == pytest.approx((above - 2 * at + below) / step**2, abs=1e-5)


def test_the_lessons_worked_example():
    grades = np.array([5.0, 6.0, 9.0, 10.0])
    params = {"objective": "reg:squarederror", "eta": 0.25, **dict.fromkeys(ties.SETTINGS, 0), "max_depth": 6}
    for gamma, expected in (0.5, [1.625, 1.875, 2.625, 2.875]), (16, [1.75, 1.75, 2.75, 2.75]), (17, [2.25] * 4):
        trees = solution.train(grades[:, None], grades, {**params, "gamma": gamma}, 1)
        assert solution.predict_margin(trees, grades[:, None], 0.5, 0.25) == pytest.approx(expected)
