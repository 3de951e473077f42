"""Loops whose first step is right, and whose later ones go wrong because something is not renewed."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from grader.finders import DRIVER, Place, Site
from grader.reading import Mismatch

from .operands import Turns, Variable, datasets
from .steps import MOST_DATASETS, Steps, guesses_on, parameters_of

STEPS_SEEN = 4


def stuck_descent(turns: Turns) -> Mismatch | None:
    """Of a descent on all the rows."""
    mixes = parameters_of(turns) if len(turns.windows) >= STEPS_SEEN else []
    for data in islice(datasets(turns.arrays), MOST_DATASETS) if mixes else ():
        for steps in guesses_on(turns, mixes, data, [data] * STEPS_SEEN, (), "together"):
            if mistake := _mistake_of(steps):
                return mistake
    return None


def _mistake_of(steps: Steps) -> Mismatch | None:
    before, after = steps.path
    if before.shape[0] < STEPS_SEEN or before.shape[1] < 2:
        return None
    moves, slopes = before - after, steps.slopes[0]
    rate = moves[0] @ slopes[0] / (slopes[0] @ slopes[0])

    def moves_by(expected: np.ndarray) -> bool:
        return bool(rate > 0 and np.allclose(moves, rate * expected, rtol=1e-6, atol=1e-9 * np.abs(moves).max()))

    if moves_by(slopes):
        return None
    if moves_by(slopes[:1]):
        return Mismatch("gradient-stale", credit=0.5, place=_last_set_above(steps, _read_only(steps.turns)))
    if moves_by(slopes.cumsum(axis=0)):
        totals = (each for each in steps.turns.variables if each.feeds_itself and each not in steps.variables)
        return Mismatch("gradient-accumulated", credit=0.5, place=_last_set_above(steps, _names_of(totals)))
    return None


def _names_of(variables: Iterable[Variable]) -> set[str]:
    return {each.stores[0].text for each in variables}


def _read_only(turns: Turns) -> set[str]:
    return {site.text for site in turns.active if site.kind == "read" and site.shape} - _names_of(turns.variables)


def _last_set_above(steps: Steps, names: set[str]) -> Place:
    """Where one of these got the value that the loop should renew, unless that is its data; or else its first line."""
    start = steps.turns.windows[0, 0]

    def is_data(site: Site) -> bool:
        return any(np.isin(site.values[0], each).all() and site.shape for each in steps.data)

    sites = (site for site in steps.turns.trace.sites if site.kind == "store" and site.ticks[0] < start)
    own = [site for site in sites if site.text in names and site.place.origin != DRIVER and not is_data(site)]
    inside = next(site for site in steps.turns.active if site.kind == "store")
    return max(own, key=lambda site: site.ticks[0], default=inside).place
