"""Reads the runs with the lesson's settings, made by a call to the student's function or by a loop of their own."""

from typing import Any

import numpy as np

from grader.reading import Answer, Call, Mismatch, Right, check_settings, compare, numbers, same, unpack

from .free_form.lesson_runs import find_run

STEPS = 25
BATCH_RUN = ("theta_gd", "theta_history", "cost_history")
LARGE_ETA, DIVERGED = 0.5, 1e5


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


def random_run(answer: Answer, want: dict[str, Any]) -> Right:
    name = want["name"]
    call = next((call for call in _calls(answer, want) if _identical(call.result, answer[name])), None)
    if call:
        _check_call(call, want)
        return Right(follows=want["task"], note="start-at-optimum" if same(call.args[2], want["best"]) else None)
    theta = numbers(answer[name], (name,))
    if theta.shape != (2,):
        raise Mismatch("wrong-shape", path=(name,), shape=theta.shape, wanted=(2,))
    # A loop is judged by its steps, which `find` reads.
    place = answer.places.get(name)
    raise Mismatch(
        "steps-unknown" if answer.loops() else "not-a-descent", cause=not answer.loops(), path=(name,), place=place
    )


random_run.find = find_run  # type: ignore[attr-defined]  # for the first release's kits, which name no such hook
