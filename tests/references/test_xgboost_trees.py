"""The tree reference, held to the lesson's numbers, to xgboost and to scikit-learn."""

import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import GradientBoostingRegressor

from reference_solutions.xgboost_trees import solution as lesson

GRADES, RESIDUALS = lesson.grades, lesson.residuals
LESSON_RULE, LIBRARY_RULE = -np.inf, 1e-6
FLOAT32 = 1e-4  # the library works in single precision


def leaf(*residuals):
    return {"residuals": list(residuals)}


def split(threshold, gain, left, right):
    return {"threshold": threshold, "gain": gain, "left": left, "right": right}


ONE_LEAF = leaf(4.5, 5.5, 8.5, 9.5)
ONE_SPLIT = split(7.5, 16, leaf(4.5, 5.5), leaf(8.5, 9.5))
FULL_TREE = split(7.5, 16, split(5.5, 0.5, leaf(4.5), leaf(5.5)), split(9.5, 0.5, leaf(8.5), leaf(9.5)))


def root_gains(lam):
    return [lesson.gain(RESIDUALS[:cut], RESIDUALS[cut:], lam) for cut in (1, 2, 3)]


def by_hand(x, y, at, rule, **settings):
    trees = lesson.boost(x, y, **settings, min_gain=rule)
    return np.array([lesson.predict(trees, value, settings["eta"], settings["lam"]) for value in at])


def by_library(x, y, at, n_trees, lam, **settings):
    fixed = {"tree_method": "exact", "base_score": 0.5, "min_child_weight": 0, "nthread": 1}
    model = xgboost.train({**fixed, **settings, "lambda": lam}, xgboost.DMatrix(x[:, None], y, nthread=1), n_trees)
    return model.predict(xgboost.DMatrix(at[:, None], nthread=1))


def problem(seed):
    """Unsorted x with repeats, another y, points to predict at (none on a threshold), and settings."""
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 25, rng.integers(4, 25)).astype(float)
    y = 3 * np.sin(x / 3) + rng.normal(rng.uniform(-3, 3), 1, len(x))
    settings = {
        "n_trees": int(rng.integers(1, 5)),
        "eta": rng.uniform(0.1, 0.9),
        "lam": rng.choice([0, 0.5, 1, 3]),
        "gamma": rng.choice([0, 0.3, 2, 10]),
        "max_depth": int(rng.integers(1, 7)),
    }
    return (x, y, np.r_[x, np.arange(-1.2, 26)]), settings


def test_the_first_residuals():
    assert RESIDUALS.tolist() == [4.5, 5.5, 8.5, 9.5]
    assert lesson.predict([], 7, 0.25, 0) == 0.5


@pytest.mark.parametrize(("cut", "left", "right"), [(1, 20.25, 184.083), (2, 50, 162), (3, 114.083, 90.25)])
def test_the_childrens_similarities(cut, left, right):
    assert [round(lesson.similarity(side, 0), 3) for side in np.split(RESIDUALS, [cut])] == [left, right]


def test_the_root_without_regularisation():
    assert lesson.similarity(RESIDUALS, 0) == 196
    assert lesson.gains == approx({5.5: 8.3333, 7.5: 16, 9.5: 8.3333}, abs=5e-5)
    assert lesson.best_split(GRADES, RESIDUALS, 0) == (7.5, 16)


def test_the_root_at_lambda_one():
    assert lesson.similarity(RESIDUALS, 1) == approx(156.8)
    assert root_gains(1) == approx([-8.6125, -15.4667, -26.1125], abs=5e-5)
    assert lesson.best_split(GRADES, RESIDUALS, 1) == approx((5.5, -8.6125))


def test_every_gain_is_negative_at_lambda_one_half_already():
    assert root_gains(0.5) == approx([-2.9365, -4.6222, -16.2698], abs=5e-5)


def test_growth_ends_at_single_rows_at_the_depth_limit_or_at_one_distinct_x():
    assert lesson.build_tree(GRADES, RESIDUALS, 0, 6) == FULL_TREE
    assert lesson.build_tree(GRADES, RESIDUALS, 0, 1) == ONE_SPLIT
    assert lesson.build_tree(np.array([6.0, 6.0, 9.0, 9.0]), RESIDUALS, 0, 6) == ONE_SPLIT


def test_the_lesson_splits_at_a_loss_and_the_library_does_not():
    assert lesson.build_tree(GRADES, RESIDUALS, 1, 1) == split(5.5, approx(-8.6125), leaf(4.5), leaf(5.5, 8.5, 9.5))
    assert lesson.build_tree(GRADES, RESIDUALS, 1, 1, LIBRARY_RULE) == ONE_LEAF


@pytest.mark.parametrize(("gain", "splits"), [(0.9e-6, False), (1.1e-6, True)])
def test_the_library_stops_at_a_gain_of_a_millionth(gain, splits):
    x, y = np.array([1.0, 2.0]), 0.5 + np.sqrt(gain / 2) * np.array([-1, 1])
    settings = {"n_trees": 1, "eta": 1, "lam": 0, "gamma": 0, "max_depth": 1}
    for predictions in by_library(x, y, x, **settings), by_hand(x, y, x, LIBRARY_RULE, **settings):
        assert (predictions[0] != predictions[1]) == splits


def test_a_strong_split_keeps_the_weak_one_above_it():
    tree = split(1.5, 130, leaf(1), split(2.5, 162, leaf(2), leaf(3)))
    assert lesson.prune(tree, 140) == tree
    assert lesson.prune(tree, 163) == leaf(1, 2, 3)


@pytest.mark.parametrize(
    ("gammas", "tree", "predictions"),
    [
        ([0, 0.5], FULL_TREE, [1.625, 1.875, 2.625, 2.875]),
        ([0.501, 16], ONE_SPLIT, [1.75, 1.75, 2.75, 2.75]),
        ([16.001, 70, 196], ONE_LEAF, [2.25] * 4),
    ],
)
def test_the_three_ranges_of_gamma(gammas, tree, predictions):
    for gamma in gammas:
        settings = {"n_trees": 1, "eta": 0.25, "lam": 0, "gamma": gamma, "max_depth": 6}
        assert lesson.prune(FULL_TREE, gamma) == tree
        assert by_library(GRADES, GRADES, GRADES, **settings).tolist() == predictions
        assert by_hand(GRADES, GRADES, GRADES, LESSON_RULE, **settings).tolist() == predictions
        assert by_hand(GRADES, GRADES, GRADES, LIBRARY_RULE, **settings).tolist() == predictions


def test_one_update():
    assert lesson.leaf_values.tolist() == [5, 9]
    assert lesson.new_predictions.tolist() == [1.75, 1.75, 2.75, 2.75]
    assert lesson.new_residuals.tolist() == [3.25, 4.25, 6.25, 7.25]
    second = split(7.5, 9, leaf(3.25, 4.25), leaf(6.25, 7.25))
    assert lesson.boost(GRADES, GRADES, 2, 0.25, 0, 0, 1) == [ONE_SPLIT, second]


def test_a_value_at_the_threshold_goes_right_as_in_the_library():
    case, settings = (GRADES, GRADES, np.array([7.49, 7.5])), {"n_trees": 1, "eta": 1, "lam": 0, "gamma": 0}
    assert [lesson.predict_tree(ONE_SPLIT, value, 0) for value in (7.49, 7.5)] == [5, 9]
    assert by_library(*case, **settings, max_depth=1).tolist() == [5.5, 9.5]


def test_boosting_stops_once_the_residuals_are_tiny():
    trees = lesson.boost(GRADES, GRADES, 100, 0.25, 0, 0, 6)
    assert len(trees) == 56  # the first n with 9.5 · 0.75ⁿ < 1e-6
    assert [lesson.predict(trees, grade, 0.25, 0) for grade in GRADES] == approx(GRADES, abs=1e-6)


def test_on_300_problems_only_the_librarys_rule_always_agrees_with_xgboost():
    differ = {LESSON_RULE: [], LIBRARY_RULE: []}
    for seed in range(300):
        case, settings = problem(seed)
        expected = by_library(*case, **settings)
        for rule, seeds in differ.items():
            if not np.allclose(by_hand(*case, rule, **settings), expected, rtol=0, atol=FLOAT32):
                seeds.append(seed)
    assert differ[LIBRARY_RULE] == []
    # Without λ no gain is negative, so the rules part only with it.
    assert differ[LESSON_RULE] and all(problem(seed)[1]["lam"] > 0 for seed in differ[LESSON_RULE])


@pytest.mark.parametrize("seed", range(30))
def test_without_lambda_and_gamma_it_is_scikit_learns_gradient_boosting(seed):
    (x, y, at), settings = problem(seed)
    model = GradientBoostingRegressor(
        init=DummyRegressor(strategy="constant", constant=0.5),
        n_estimators=settings["n_trees"],
        learning_rate=settings["eta"],
        max_depth=settings["max_depth"],
        random_state=0,
    ).fit(x[:, None], y)
    own = by_hand(x, y, at, LESSON_RULE, **{**settings, "lam": 0, "gamma": 0})
    assert_allclose(own, model.predict(at[:, None]), atol=1e-9)
