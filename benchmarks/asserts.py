"""The peers' tests: for each automatic task, the plain asserts that a teacher would write."""

LINES = "[line for n in plt.get_fignums() for axes in plt.figure(n).axes for line in axes.lines]"
TABLE = "np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]]), np.array([[1.0], [3.0], [7.0]])"
# Equal rows make the result independent of the random draws.
EQUAL_ROWS = "np.tile([1.0, 2.0], (4, 1)), np.full((4, 1), 5.0), np.zeros((2, 1))"
BEST = "np.linalg.lstsq(X_b, y, rcond=None)[0].ravel()"


def _drawn(x: str, y: str) -> str:
    same = f"np.array_equal(np.ravel(line.get_xdata()), {x}) and np.allclose(np.ravel(line.get_ydata()), np.ravel({y}))"
    return f"assert any({same} for line in {LINES})"


def _close(value: str, expected: str, atol: float = 1e-5) -> str:
    return f"assert np.allclose(np.ravel({value}), {expected}, atol={atol})"


def asserts_for(solution: dict) -> dict[str, list[str]]:
    """By task. `solution` holds the solution's names, from which the expected numbers are written out."""

    def as_solution(value: str) -> str:
        return _close(value, str(eval(f"np.ravel({value}).tolist()", solution)))

    descent = f"batch_gd({TABLE}, np.zeros((2, 1)), 0.1, 3)"
    return {
        "data": ["assert X.shape == y.shape == (100, 1)", *map(as_solution, ["X[:3]", "y[:3]", "X_b[:3]"])],
        "normal_equation": [_close(f"normal_equation({TABLE})", "[1, 2]")],
        "theta": [_close("theta", BEST)],
        "prediction": [as_solution("y_predict")],
        "prediction_plot": [_drawn("[0, 3]", "y_predict")],
        "sklearn": [as_solution("lin_reg.intercept_"), as_solution("lin_reg.coef_")],
        "cost": [as_solution(f"cal_cost(np.ones((2, 1)), {TABLE})")],
        "batch_gd": [as_solution(f"{descent}[{part}]") for part in range(3)],
        "batch_run": ["assert len(theta_history) == len(cost_history) == 25", as_solution("theta_gd")],
        "convergence_plot": [
            f"assert any(np.array_equal(np.ravel(line.get_ydata()), np.ravel(cost_history)) for line in {LINES})"
        ],
        "sgd": [as_solution(f"stochastic_gd({EQUAL_ROWS}, 2, 0.2, 10)")],
        "sgd_run": [_close("theta_sgd", BEST, 0.3)],
        "sgd_regressor": [as_solution("sgd_reg.intercept_"), as_solution("sgd_reg.coef_")],
        "minibatch_gd": [as_solution(f"minibatch_gd({EQUAL_ROWS}, 2, 2, 0.2, 10)")],
        "minibatch_run": [_close("theta_mbgd", BEST, 0.5)],
    }
