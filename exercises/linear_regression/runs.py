"""Reads the runs with the lesson's settings, made by a call to the student's function or by a loop of their own."""

from typing import Any

import numpy as np

from grader.reading import Answer, Call, Mismatch, Right, check_settings, compare, numbers, same, unpack

STEPS = 25
BATCH_RUN = ("theta_gd", "theta_history", "cost_history")
LARGE_ETA, DIVERGED = 0.5, 1e5

# A top-level loop is run again on these. With one row repeated, its result depends on neither its start nor its draws.
ALIKE = {"X_b": np.tile([0.05, 0.1], (100, 1)), "y": np.full((100, 1), 1e12)}
# Here the first row alone moves θ₀ and the last alone θ₁; any other row's target would pull them below 0.
EDGES = {"X_b": np.zeros((100, 2)), "y": np.full((100, 1), -1e30)}
EDGES["X_b"][[0, -1], [0, 1]], EDGES["y"][[0, -1]] = 1e-8, 1e30
TILT = np.array([6.0, -4.0])  # added to the true line, to see whether a result follows the data


def descent(output: Any, *_: Any) -> dict[str, Any]:
    return unpack(output, "theta", "theta_history", "cost_history")


def _identical(one: Any, other: Any) -> bool:
    try:
        return np.array_equal(numbers(one), numbers(other), equal_nan=True)
    except Mismatch:
        return False


def _check_call(call: Call, want: dict[str, Any]) -> None:
    given = dict(zip(["X_b", "y", "theta", *want["settings"]], call.args, strict=False))
    check_settings(given, {"X_b": want["X_b"], "y": want["y"], **want["settings"]}, call)
    if (start := numbers(given["theta"])).size != len(want["best"]):
        raise Mismatch("wrong-start", credit=0.5, place=call.place, shape=start.shape, count=len(want["best"]))


def _calls(answer: Answer, want: dict[str, Any]) -> list[Call]:
    count = 3 + len(want["settings"])
    return [call for call in reversed(answer.calls) if call.function == want["function"] and len(call.args) >= count]


def with_one(thetas: np.ndarray) -> np.ndarray:
    return np.column_stack([thetas, np.ones(len(thetas))])


def costs_at(thetas: np.ndarray, want: dict[str, Any]) -> np.ndarray:
    points = with_one(thetas)
    return ((points @ want["cost"]) * points).sum(axis=1)


def batch_run(answer: Answer, want: dict[str, Any]) -> Right:
    """Right from any start, if each θ is one legal step from the one before."""
    own = [answer[name] for name in BATCH_RUN]
    results = [call for call in _calls(answer, want) if isinstance(call.result, list) and len(call.result) == 3]
    call = next((call for call in results if sum(map(_identical, own, call.result)) >= 2), None)
    if call and "batch_gd" not in answer.wrong:
        _check_call(call, want)
    try:
        return _legal_run(answer, want)
    except Mismatch:
        if not (call and "batch_gd" in answer.wrong and all(map(_identical, own, call.result))):
            if call and not same(call.args[0], want["X_b"]):
                _check_call(call, want)
            raise
    _check_call(call, want)
    return Right(follows="batch_gd")


def _legal_run(answer: Answer, want: dict[str, Any]) -> Right:
    final, history, costs = (numbers(answer[name], (name,)) for name in BATCH_RUN)
    step, count = want["step"], len(want["best"])
    history = history.reshape(-1, 1) if count == 1 else history
    if history.ndim != 2 or history.shape[1] != count:
        raise Mismatch("wrong-shape", path=("theta_history",), shape=history.shape, wanted=(STEPS, count))
    if len(history) not in (STEPS, STEPS + 1):
        raise Mismatch("step-count", credit=0.5, path=("theta_history",), count=len(history))
    settled = same(history, np.tile(want["best"], (len(history), 1)))
    if (history == history[0]).all() and not settled:
        raise Mismatch("history-stuck", credit=0.4, path=("theta_history",))
    onward = with_one(history) @ step
    compare(history, np.vstack([history[:1], onward[:-1]]), path=("theta_history",))
    if len(history) > STEPS:
        path = history
    elif same(final, onward[-1]) and not same(final, history[-1]):
        path = np.vstack([history, final])
    else:
        path = np.vstack([np.linalg.lstsq(step[:-1].T, history[0] - step[-1], rcond=None)[0], history])
    compare(final, path[-1], path=("theta_gd",))
    note = "start-at-optimum" if settled else None
    windows = (path[1:], path[:-1], path)
    if any(same(costs, costs_at(thetas, want)) for thetas in windows):
        return Right(note=note)
    if "cost" in answer.wrong and any(_recorded_costs(answer, thetas) for thetas in windows):
        return Right(follows="cost", note=note)
    compare(costs, costs_at(path[1:], want), path=("cost_history",))
    raise Mismatch(path=("cost_history",))


def _recorded_costs(answer: Answer, thetas: np.ndarray) -> bool:
    """The costs are what the student's own cost function gave at these θ."""
    calls = [call for call in answer.calls if call.function == "cal_cost" and call.args]
    given = [next((call.result for call in reversed(calls) if same(call.args[0], theta)), None) for theta in thetas]
    return _identical(answer["cost_history"], given)


def diverged(answer: Answer, want: Any) -> Right:
    theta = numbers(answer["theta_large_eta"])
    if not np.abs(theta).max(initial=0) < DIVERGED:
        return Right()
    if "batch_gd" not in answer.wrong:
        raise Mismatch("not-diverged", got=theta)
    calls = [call for call in answer.calls if call.function == "batch_gd" and len(call.args) > 4]
    results = [(call, call.result[0]) for call in calls if isinstance(call.result, list) and call.result]
    if not (call := next((call for call, result in results if _identical(result, theta)), None)):
        raise Mismatch(got=theta)  # it may be the descent's mistake, made again
    check_settings({"eta": call.args[3], "n_iterations": call.args[4]}, {"eta": LARGE_ETA, "n_iterations": STEPS}, call)
    return Right(follows="batch_gd")


def draws(theta: np.ndarray, settings: dict[str, Any]) -> str:
    """How a loop drew its rows, from where it ended on EDGES."""
    first, last = theta / 1e22
    if min(first, last) < -1e-9:
        return "with other rows' targets"
    if min(first, last) < 1e-9:
        return "never the last" if first > 1e-9 else "never the first" if last > 1e-9 else "never the first or the last"
    per_epoch = 100 // settings.get("batch_size", 1)
    for start in (0, 1):
        steps = np.arange(settings["n_epochs"] * per_epoch).reshape(-1, per_epoch)
        turns = (1 / (steps + start + settings["t1"])).sum(axis=0)  # the weight of each fixed turn in the epoch
        fixed = np.abs(turns[:, None] / turns - first / last) < 1e-11
        if fixed.any():
            return "as given" if fixed[0, -1] else "the same in every epoch"
    return "random"


def random_run(answer: Answer, want: dict[str, Any]) -> Right:
    name = want["name"]
    call = next((call for call in _calls(answer, want) if _identical(call.result, answer[name])), None)
    if call:
        _check_call(call, want)
        return Right(follows=want["task"], note="start-at-optimum" if same(call.args[2], want["best"]) else None)
    theta = numbers(answer[name], (name,))
    if theta.shape != (2,):
        raise Mismatch("wrong-shape", path=(name,), shape=theta.shape, wanted=(2,))
    alike = _again(answer, name, **ALIKE)
    # A loop that does not take its rows from X_b cannot be steered by replacing them.
    if alike is None or not same(alike[1], 2 * alike[0]) or np.abs(alike).max() < 1e4:
        return _within_band(answer, want, theta)
    if same(alike @ ALIKE["X_b"][0], ALIKE["y"][0]) and not answer.loops():
        raise Mismatch("not-a-descent", path=(name,))
    if not same(alike, want["alike"]):
        raise Mismatch("loop-steps-differ", cause=False, credit=0.3, path=(name,))
    edges = _again(answer, name, **EDGES)
    if edges is not None and (order := draws(edges, want["settings"])) != want["draws"]:
        raise Mismatch("loop-draws-differ", cause=False, credit=0.5, path=(name,), got=order, want=want["draws"])
    if want["draws"] == "random" and want["converges"] and np.abs(theta - want["best"]).max() > want["band"]:
        raise Mismatch("outside-band", cause=False, path=(name,), got=theta, want=want["best"], band=want["band"])
    return Right()


def _again(answer: Answer, name: str, X_b: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """What the student's own statements give on other data; None where they cannot be run on it."""
    flat = isinstance(answer["y"], np.ndarray) and answer["y"].ndim == 1
    values = answer.rerun(X_b=X_b, y=y.ravel() if flat else y)
    try:
        theta = numbers(values.get(name) if values else None)
    except Mismatch:
        return None
    return theta if theta.shape == (2,) and np.isfinite(theta).all() else None


def _is_best(theta: np.ndarray, want: dict[str, Any]) -> bool:
    return bool(np.abs(theta - want["best"]).max() < 1e-6)


def _within_band(answer: Answer, want: dict[str, Any], theta: np.ndarray) -> Right:
    path = (want["name"],)
    if not np.abs(theta - want["best"]).max() <= want["band"]:
        raise Mismatch("outside-band", cause=False, path=path, got=theta, want=want["best"], band=want["band"])
    # With the line tilted and the noise magnified, a random descent ends far off, and a solver on the tilted line.
    line = want["X_b"] @ want["best"][:, None]
    noisy = _again(answer, want["name"], want["X_b"], line + want["X_b"] @ TILT[:, None] + 1e9 * (want["y"] - line))
    solves = noisy is not None and np.abs(noisy - want["best"] - TILT).max() < want["band"]
    responds = noisy is not None and np.abs(noisy - theta).max() > 1e3
    if _is_best(theta, want) or solves or not (responds or answer.loops()):
        raise Mismatch("not-a-descent", path=path)
    return Right(note=f"judged-by-band-{want['task']}")
