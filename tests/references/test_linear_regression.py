"""The linear-regression reference, held to the lesson's numbers and to scikit-learn."""

import runpy
from importlib.util import find_spec
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.metrics import mean_squared_error, root_mean_squared_error

BEST = [2.21509616, 1.84674226]
SEEDS = range(20)


@pytest.fixture(scope="module")
def lesson():
    plt.switch_backend("Agg")
    earlier = set(plt.get_fignums())
    names = runpy.run_path(find_spec("reference_solutions.linear_regression.solution").origin)
    figures = [plt.figure(number) for number in plt.get_fignums() if number not in earlier]
    yield SimpleNamespace(**names, figures=figures)
    for figure in figures:
        plt.close(figure)


def to_8_decimals(*values):
    return np.concatenate([np.ravel(value) for value in values]).round(8).tolist()


def problem(seed):
    """X_b, y and a start, of a random size."""
    rng = np.random.default_rng(seed)
    m, n = rng.integers(20, 60), rng.integers(2, 6)
    X_b = np.hstack([np.ones((m, 1)), rng.normal(size=(m, n - 1))])
    return X_b, X_b @ rng.normal(0, 3, (n, 1)) + rng.normal(size=(m, 1)), rng.normal(size=(n, 1))


def library_step(X_b, y, theta, eta):
    """One step of scikit-learn's on one row. Its loss is half the squared error, so its rate is 2η."""
    model = SGDRegressor(
        penalty=None, fit_intercept=False, learning_rate="constant", eta0=2 * eta, max_iter=1, tol=None
    )
    return model.fit(X_b, y.ravel(), coef_init=theta.ravel().copy()).coef_.reshape(-1, 1)


def test_the_data_and_the_start_are_the_first_draws_of_seed_42(lesson):
    stream = np.random.RandomState(42)
    X = 3 * stream.rand(100, 1)
    assert_allclose(lesson.X, X)
    assert_allclose(lesson.y, 2 + 2 * X + stream.randn(100, 1))
    assert_allclose(lesson.X_b, np.c_[np.ones(100), X])
    assert to_8_decimals(lesson.theta_start) == to_8_decimals(stream.randn(2, 1)) == [0.01300189, 1.45353408]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("theta", BEST),
        ("y_predict", [2.21509616, 7.75532293]),
        ("theta_gd", [1.34626656, 2.32610004]),
        ("theta_sgd", [2.19155178, 1.80270779]),
        ("theta_mbgd", [2.30998051, 1.95202441]),
    ],
)
def test_the_lessons_vectors(lesson, name, expected):
    assert to_8_decimals(getattr(lesson, name)) == expected


def test_the_least_cost(lesson):
    assert lesson.cal_cost(lesson.theta, lesson.X_b, lesson.y) == pytest.approx(0.8065845639670534, rel=1e-13)


def test_the_scikit_learn_fits(lesson):
    on_X_b = LinearRegression().fit(lesson.X_b, lesson.y)
    assert to_8_decimals(lesson.lin_reg.intercept_, lesson.lin_reg.coef_) == BEST
    assert to_8_decimals(on_X_b.intercept_, on_X_b.coef_) == [BEST[0], 0, BEST[1]]
    assert to_8_decimals(lesson.sgd_reg.intercept_, lesson.sgd_reg.coef_) == [2.19501794, 1.81427259]


def test_theta_and_cost_are_recorded_after_each_step(lesson):
    after = [lesson.batch_gd(lesson.X_b, lesson.y, lesson.theta_start, 0.05, steps)[0] for steps in range(1, 26)]
    assert_allclose(lesson.theta_history, after)
    assert_allclose(lesson.cost_history, [mean_squared_error(lesson.y, lesson.X_b @ theta) for theta in after])
    assert np.all(np.diff(lesson.cost_history) < 0)


def test_the_plots_show_the_fit_the_costs_and_eight_steps(lesson):
    fit, costs, steps = lesson.figures
    assert_allclose(fit.axes[0].lines[0].get_xydata(), np.c_[lesson.X, lesson.y])
    assert_allclose(fit.axes[0].lines[1].get_xydata(), [[0, 2.21509616], [3, 7.75532293]])
    assert_allclose(costs.axes[0].lines[0].get_xydata(), np.c_[1:26, lesson.cost_history])
    for panel, step in zip(steps.axes, [1, 2, 3, 5, 10, 15, 20, 25], strict=True):
        assert_allclose(panel.lines[1].get_ydata(), np.ravel(lesson.X_new_b @ lesson.theta_history[step - 1]))
    assert steps.axes[-1].get_title() == "step 25: 1.35 + 2.33·x"


def test_batch_descent_needs_872_steps_to_match_8_decimals(lesson):
    _, history, _ = lesson.batch_gd(lesson.X_b, lesson.y, lesson.theta_start, 0.05, 1000)
    gaps = np.abs(np.array(history) - lesson.theta).max(axis=(1, 2))
    assert np.argmax(gaps < 5e-9) + 1 == 872  # within half a unit of the eighth decimal


def test_a_rate_of_one_half_diverges(lesson):
    assert [f"{value:.8e}" for value in lesson.theta_large_eta.ravel()] == ["1.05580243e+10", "1.91351930e+10"]


def test_the_descent_is_stable_just_below_the_limit_and_not_above(lesson):
    assert round(lesson.eta_limit, 5) == 0.28118
    below, above = (
        lesson.batch_gd(lesson.X_b, lesson.y, lesson.theta_start, share * lesson.eta_limit, 2000)[0]
        for share in (0.99, 1.01)
    )
    assert to_8_decimals(below) == BEST
    assert np.abs(above).min() > 1e10


@pytest.mark.parametrize("seed", SEEDS)
def test_the_normal_equation_and_a_long_descent_agree_with_scikit_learn(lesson, seed):
    X_b, y, start = problem(seed)
    model = LinearRegression().fit(X_b[:, 1:], y)
    best = np.c_[model.intercept_, model.coef_].T
    assert_allclose(lesson.normal_equation(X_b, y), best, atol=1e-10)
    assert_allclose(lesson.batch_gd(X_b, y, start, 0.2, 500)[0], best, atol=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_cost_is_scikit_learns_and_a_step_follows_its_slope(lesson, seed):
    X_b, y, start = problem(seed)
    assert np.sqrt(lesson.cal_cost(start, X_b, y)) == pytest.approx(root_mean_squared_error(y, X_b @ start))
    # A central difference is exact for a quadratic.
    slopes = [
        [(mean_squared_error(y, X_b @ (start + unit)) - mean_squared_error(y, X_b @ (start - unit))) / 2]
        for unit in np.eye(len(start))[:, :, None]
    ]
    assert_allclose(lesson.batch_gd(X_b, y, start, 0.07, 1)[0], start - 0.07 * np.array(slopes), atol=1e-10)


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_the_stochastic_path_is_scikit_learns_on_the_same_rows(lesson, seed):
    X_b, y, theta = problem(seed)
    np.random.seed(seed)
    path = lesson.sgd_path(X_b, y, theta, 2, 3, 70)
    stream = np.random.RandomState(seed)
    assert len(path) == 2 * len(y)
    for t, recorded in enumerate(path):
        row = [stream.randint(len(y))]
        theta = library_step(X_b[row], y[row], theta, 3 / (t + 70))
        assert_allclose(recorded, theta, atol=1e-10)


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_minibatch_step_is_the_mean_of_scikit_learns_steps_on_its_rows(lesson, seed):
    X_b, y, theta = problem(seed)
    np.random.seed(seed)
    path = lesson.minibatch_path(X_b, y, theta, 2, 8, 3, 70)
    stream = np.random.RandomState(seed)
    batches = [rows for _ in range(2) for rows in np.split(stream.permutation(len(y)), range(8, len(y), 8))]
    for t, (recorded, rows) in enumerate(zip(path, batches, strict=True), 1):
        theta = np.mean([library_step(X_b[[row]], y[[row]], theta, 3 / (t + 70)) for row in rows], axis=0)
        assert_allclose(recorded, theta, atol=1e-10)
