"""What the evidence shows of a wrong answer that no known mistake explains. Nothing here guesses."""

import json
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, close, same
from grader.core.observations import Failure
from grader.exercise.key import Variant
from grader.exercise.matching import Matcher, Readings
from grader.exercise.task import Probe, Task
from grader.observer.values import Estimator, encode

CREDIT_FOR_A_SLIP = 0.5
CREDIT_FOR_A_PART = 0.3
TRAITS: dict[str, Callable[[np.ndarray], bool]] = {
    "wrong-with-integers": lambda values: values.dtype.kind == "i",
    "wrong-with-repeats": lambda values: len(set(values.tolist())) < len(values),
}


def symptom(matcher: Matcher, readings: Readings, variant: Variant, differences: list[Mismatch | None]) -> Mismatch:
    task, probes = matcher.task, matcher.key.probes[matcher.task.id]
    failed = [each for each in differences if each]
    found = failed[0]
    if found.explain and (explained := found.explain()):
        explained.credit = explained.credit or found.credit
        return explained
    if found.code == "wrong-values":
        distortion = _same_distortion(failed) if all(differences) else None
        distortion = distortion or _same_rearrangement(failed)
        found = distortion or _only_when(task, probes, differences) or _first_difference(task, found)
    elif not found.cause:
        found = _only_when(task, probes, differences) or found
    if not found.credit:
        found.credit = earned(matcher, readings, variant, differences)
    return found


def all_alike(values: list[Any]) -> bool:
    texts = {json.dumps(encode(value)) for value in values}
    # Objects that are not plain data only look alike, and a model that is built is no typed-in result.
    plain = values and values[0] is not None and not isinstance(values[0], Estimator)
    return len(values) > 2 and len(texts) == 1 and bool(plain) and '"opaque"' not in texts.pop()


def earned(matcher: Matcher, readings: Readings, variant: Variant, differences: list[Mismatch | None]) -> float:
    """Credit for being right on half the probes, or in one part on them all.

    Where there are further probes only those count, since a kit holds the answers to the public ones.
    """
    probes = matcher.key.probes[matcher.task.id]
    cases = [case for case, probe in enumerate(probes) if probe.secret] or range(len(readings))
    if len(cases) > 1 and 2 * sum(differences[case] is None for case in cases) >= len(cases):
        return CREDIT_FOR_A_SLIP
    pairs = [(readings[case], matcher.want(variant, case)) for case in cases]
    if matcher.task.match or not all(isinstance(side, Mapping) for pair in pairs for side in pair):
        return 0.0
    parts = set.intersection(*(set(side) for pair in pairs for side in pair))
    right = any(all(same(got[part], want[part], matcher.task.rtol) for got, want in pairs) for part in parts)
    return CREDIT_FOR_A_PART if right else 0.0


def _same_distortion(failed: list[Mismatch]) -> Mismatch | None:
    """One factor, or one offset, between all the wrong numbers and the right ones."""
    if not all(isinstance(each.want, np.ndarray) and each.code == "wrong-values" for each in failed):
        return None
    got, want = (np.concatenate([np.ravel(getattr(each, side)) for each in failed]) for side in ("got", "want"))
    if len(np.unique(want)) < 2 or not np.isfinite(want).all():
        return None
    shared: dict[str, Any] = {"credit": CREDIT_FOR_A_SLIP, "path": failed[0].path}
    factor, offset = got @ want / (want @ want), np.mean(got - want)
    if abs(factor) > 1e-9 and close(got, factor * want, 1e-6, 0).all():
        flipped = abs(factor + 1) < 1e-6
        return (
            Mismatch("sign-flipped", **shared)
            if flipped
            else Mismatch("off-by-factor", factor=f"{factor:.4g}", **shared)
        )
    return (
        Mismatch("off-by-offset", offset=f"{offset:+.4g}", **shared)
        if close(got, want + offset, 1e-6, 0).all()
        else None
    )


def _same_rearrangement(failed: list[Mismatch]) -> Mismatch | None:
    """The right numbers rounded or in reverse, or one entry over and over."""
    if not all(isinstance(each.want, np.ndarray) and each.code == "wrong-values" for each in failed):
        return None
    signs: dict[str, Callable[[np.ndarray, np.ndarray], Any]] = {
        "rounded": lambda got, want: any(np.all(got == want.round(places)) for places in (1, 2, 3)) and got.any(),
        "order-reversed": lambda got, want: want.ndim and same(got, want[::-1]),
        "entries-alike": lambda got, want: want.ndim and np.any(want != want[:1]) and np.all(got == got[0]),
    }
    code = next((code for code, shows in signs.items() if all(shows(each.got, each.want) for each in failed)), None)
    return (
        Mismatch(code, credit=0 if code == "entries-alike" else CREDIT_FOR_A_SLIP, path=failed[0].path)
        if code
        else None
    )


def _only_when(task: Task, probes: list[Probe], differences: list[Mismatch | None]) -> Mismatch | None:
    """A setting that is zero in just the probes that pass, or a trait of an array that all those which fail have."""
    passes = [difference is None for difference in differences]
    for at, parameter in enumerate(task.parameters):
        zero = [any(isinstance(arg, int | float) and arg == 0 for arg in probe.args[at : at + 1]) for probe in probes]
        if zero == passes and sum(passes) > 1:
            return Mismatch("wrong-unless-zero", credit=CREDIT_FOR_A_SLIP, parameter=parameter)
    for (code, has_trait), (at, parameter) in product(TRAITS.items(), enumerate(task.parameters)):
        arrays = [arg for probe in probes for arg in probe.args[at : at + 1] if getattr(arg, "ndim", 0) == 1]
        if len(arrays) == len(probes):
            traits = list(zip(map(has_trait, arrays), passes, strict=True))
            spared, hit = ([passed for trait, passed in traits if trait == each] for each in (False, True))
            if len(spared) > 3 and all(spared) and 2 * sum(hit) < len(hit):
                return Mismatch(code, parameter=parameter)
    return None


def _first_difference(task: Task, found: Mismatch) -> Mismatch:
    got, want = found.got, found.want
    if isinstance(want, np.ndarray) and want.ndim and len(want) > 2:
        right = np.atleast_1d(close(got, want, task.rtol, task.atol).reshape(len(want), -1).all(axis=1))
        if (count := int(np.argmin(right))) and not right[count:].any():
            return Mismatch("right-until", cause=False, path=found.path, count=count)
    return Mismatch("first-difference", cause=False, path=found.path) if len(found.path) > 1 else found


def first_failure(readings: Readings) -> int | None:
    return next((case for case, reading in enumerate(readings) if isinstance(reading, Failure)), None)
