"""Holds a student's figures to the one that the solution draws: the same data, in any style."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from grader.core.compare import Mismatch, close
from grader.core.observations import Figure, Mark, Panel
from grader.exercise.plot_layout import Drawn, misnamed, misplaced
from grader.reading import Answer, Right

RTOL = 1e-4
CURVE_TOLERANCE = 0.02  # of the curve's height, for one that is sampled at other points
PERCENT = re.compile(r"%|per ?cent|porcent", re.I)


def same_plot(answer: Answer, want: dict[str, Any]) -> Right:
    """`want` holds the right `versions`, each a list of marks; the marks of `other` tasks; and what else is asked."""
    answer = replace(answer, figures=[*map(_with_edges, answer.figures)])
    turns: list[tuple[float, ...]] = list(product((1, -1), repeat=2)) if want["free_signs"] else [(1, 1)]
    turns += [(100, 1), (0.01, 1)] if want.get("percent_x") else []
    in_percent = any(PERCENT.search(f"{each.title} {each.x_label} {each.y_label}") for _, each in answer.panels())
    turns += [(1, 100), (100, 1)] if want.get("percent_y") and in_percent else []
    versions = [
        [{**mark, "x": across * mark["x"], "y": up * mark["y"]} for mark in marks]
        for marks in want["versions"]
        for across, up in turns
    ]
    versions += [moved for marks in versions if want.get("free_x") for moved in _on_their_axis(answer, marks)]
    versions += [[*map(_transposed, marks)] for marks in versions if want.get("either_way")]
    faults = []
    for marks in versions:
        homes = [[pair for pair in answer.panels() if _shows(pair[1], mark, marks)] for mark in marks]
        if all(homes):
            flaws = [[_flaw(figure, panel, want) for figure, panel in each] for each in homes]
            faults += [each[0] for each in flaws if all(each)]
            if any(all(each) for each in flaws):
                continue
            figure, panel = homes[0][0]
            shows = partial(_shows, beside=marks)
            if not (code := want.get("apart") and misplaced(answer.figures, marks, shows, want["in_order"])):
                return Right(figure=figure)
            faults.append(Mismatch(code, credit=0.5, figure=figure, place=panel.marks[0].place))
    raise next(filter(None, faults), None) or _difference(answer, versions[0], want["others"])


def _transposed(mark: Drawn) -> Drawn:
    rule = {"rule": "y" if mark["rule"] == "x" else "x"} if "rule" in mark else {}
    return {**mark, "x": mark["y"], "y": mark["x"], **rule}


def _on_their_axis(answer: Answer, marks: list[Drawn]) -> Iterator[list[Drawn]]:
    """The marks along each axis on which the student has drawn the earliest of them: dates, say, for a count."""
    first = min(marks, key=lambda mark: mark["x"][0])
    for own in (mark for _, panel in answer.panels() for mark in panel.marks):
        if _alike(own.y, first["y"]) and (np.diff(own.x) > 0).all():
            pace = np.ptp(own.x) / np.ptp(first["x"])
            beyond = [pace * np.maximum(mark["x"] - first["x"][-1], 0) for mark in marks]
            moved = (np.interp(mark["x"], first["x"], own.x) + more for mark, more in zip(marks, beyond, strict=True))
            yield [{**mark, "x": x} for mark, x in zip(marks, moved, strict=True)]


def _with_edges(figure: Figure) -> Figure:
    panels = [replace(panel, marks=[*panel.marks, *panel.edges, *_numbered_bars(panel)]) for panel in figure.panels]
    return replace(figure, panels=panels)


def _numbered_bars(panel: Panel) -> list[Mark]:
    """Bars whose names are numbers show their lengths against those numbers."""
    with suppress(ValueError):
        if points := [(float(name), length) for name, [length] in panel.bars.items()]:
            x, y = np.array(points).T
            return [
                Mark(x, y, False, each.place) for each in panel.marks if _alike(each.y, y) and not _alike(each.x, x)
            ]
    return []


def corners(mark: Mark) -> np.ndarray:
    """The x and the y of each point at which a line of steps turns, or ends."""
    x, y = mark.x, mark.y
    if mark.drawstyle == "steps-mid":
        x, y = np.r_[x[0], np.repeat((x[1:] + x[:-1]) / 2, 2), x[-1]], np.repeat(y, 2)
    elif mark.drawstyle != "default":
        x, y = np.repeat(x, 2), np.repeat(y, 2)
        x, y = (x[1:], y[:-1]) if mark.drawstyle == "steps-post" else (x[:-1], y[1:])
    return _without_straights(x, y)


def _without_straights(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A point within a level or upright stretch adds nothing to a line."""
    points = np.column_stack([x, y])
    points = points[np.r_[True, np.diff(points, axis=0).any(axis=1)]]
    straight = ((points[:-2] == points[1:-1]) & (points[1:-1] == points[2:])).any(axis=1)
    return points[np.r_[True, ~straight, True][: len(points)]].T


def _flaw(figure: Figure, panel: Panel, want: dict[str, Any]) -> Mismatch | None:
    where: dict[str, Any] = {"credit": 0.5, "figure": figure, "place": [*panel.marks, *panel.images][0].place}
    # Panels that share an axis label it once.
    if want["labels"] and not all(
        any(getattr(each, side) for each in figure.panels) for side in ("x_label", "y_label")
    ):
        return Mismatch("plot-unlabelled", **where)
    if misnamed(panel, want.get("bars", [])):
        return Mismatch("plot-bars-misnamed", **where)
    if want.get("log_x") and not panel.log_x:  # an older kit does not say
        return Mismatch("plot-not-log-x", **where)
    return Mismatch("plot-not-log", **where) if want["log_y"] and not panel.log_y else None


def _difference(answer: Answer, marks: list[Drawn], others: list[Drawn]) -> Mismatch:
    """About the figure that is most like the right one, among those that answer no other task."""
    if any("image" in mark and not any(_shows(panel, mark, marks) for _, panel in answer.panels()) for mark in marks):
        return _other_image(answer, [mark for mark in marks + others if "image" in mark])
    figures = [each for each in answer.figures if any(panel.marks for panel in each.panels)]
    if not (ranked := sorted(_attempts(figures, marks, others), key=lambda attempt: attempt[0])):
        return Mismatch("missing")
    _, figure, lacking, spare = ranked[-1]
    if not spare:
        drawn = [mark for panel in figure.panels for mark in panel.marks]
        return Mismatch("plot-incomplete", credit=0.5, figure=figure, place=drawn[-1].place, count=len(lacking))
    wanted = lacking[0]
    own = min(spare, key=lambda mark: (mark.joined != wanted["joined"], abs(len(mark.y) - len(wanted["y"]))))
    where: dict[str, Any] = {"figure": figure, "place": own.place}
    if axis := wanted.get("rule"):
        return Mismatch("plot-other-level", credit=0.5, axis=axis, **where)
    if _same_points(own.y, own.x, wanted["x"], wanted["y"]):
        return Mismatch("plot-axes-swapped", credit=0.5, **where)
    if any(_same_points(own.x, own.y, each["x"], each["y"]) for each in lacking):
        return Mismatch("plot-other-steps", credit=0.5, **where)
    if len(own.y) != len(wanted["y"]):
        return Mismatch("plot-other-length", count=len(own.y), asked=len(wanted["y"]), **where)
    if _alike(own.y, wanted["y"]):
        return Mismatch("plot-other-x", credit=0.5, **where)
    return Mismatch("plot-other-y", **where)


def _other_image(answer: Answer, right: list[Drawn]) -> Mismatch:
    shown = [(figure, image) for figure, panel in answer.panels() for image in panel.images]
    spare = [(figure, image) for figure, image in shown if not any(_same_image(image, each) for each in right)]
    return Mismatch("plot-other-image", figure=spare[-1][0], place=spare[-1][1].place) if spare else Mismatch("missing")


def _same_image(image: Mark, wanted: Drawn) -> bool:
    """On any scale, since the colours are the same."""

    def shades(values: np.ndarray) -> np.ndarray:
        known = np.nan_to_num(values)
        return (known - known.min()) / (np.ptp(known) or 1)

    return np.array_equal(image.x, wanted["x"]) and bool(np.allclose(shades(image.y), shades(wanted["y"]), atol=0.005))


def _attempts(
    figures: list[Figure], marks: list[Drawn], others: list[Drawn]
) -> Iterator[tuple[tuple[int, bool, bool], Figure, list[Drawn], list[Mark]]]:
    for figure in figures:
        lacking = [mark for mark in marks if not any(_shows(panel, mark, marks) for panel in figure.panels)]
        own = [mark for panel in figure.panels for mark in panel.marks]
        elsewhere = any(_shows(panel, mark, others) for panel in figure.panels for mark in others)
        spare = [mark for mark in own if len(mark.y) > 1 and not any(_within(mark, each) for each in marks + others)]
        if lacking and (len(lacking) < len(marks) or (spare and not elsewhere)):
            as_long = any(len(mark.y) == len(each["y"]) for mark in spare for each in lacking)
            of_its_kind = all(mark.joined == lacking[0]["joined"] for mark in spare)
            yield (-len(lacking), as_long, of_its_kind), figure, lacking, spare


def _shows(panel: Panel, wanted: Drawn, beside: list[Drawn]) -> bool:
    if "image" in wanted:
        return any(_same_image(image, wanted) for image in panel.images)
    if any(_draws(mark, wanted) for mark in panel.marks):
        return True
    # One set of points may be drawn a group at a time, and several at once.
    pool = [np.hstack([each[axis] for each in beside]) for axis in "xy"]
    loose = [mark for mark in panel.marks if not mark.joined and _among(mark.x, mark.y, *pool)]
    if wanted["joined"] or not loose:
        return False
    return _among(wanted["x"], wanted["y"], np.hstack([m.x for m in loose]), np.hstack([m.y for m in loose]))


def _within(mark: Mark, wanted: Drawn) -> bool:
    if "image" in wanted:
        return False
    return _draws(mark, wanted) or (not wanted["joined"] and _among(mark.x, mark.y, wanted["x"], wanted["y"]))


def _draws(mark: Mark, wanted: Drawn) -> bool:
    x, y = wanted["x"], wanted["y"]
    if axis := wanted.get("rule"):  # of any length
        return len(mark.x) > 1 and _alike(getattr(mark, axis), np.full(len(mark.x), wanted[axis][0]))
    *turns, asked_for = wanted.get("stairs", [x, y, False])
    if (mark.drawstyle != "default" or "stairs" in wanted) and _same_points(*corners(mark), *turns):
        return True
    if asked_for:
        return False
    if _same_points(mark.x, mark.y, x, y):
        return True
    stepped = wanted["joined"] and mark.joined and len(mark.x) and not np.diff(x).all()  # as a ROC curve is
    if stepped and _same_points(*_without_straights(mark.x, mark.y), *_without_straights(x, y)):
        return True
    if wanted["steps"] and _counts(x) and _counts(mark.x) and _alike(mark.y, y):  # from 0, from 1, or by the day
        return True
    if wanted["bars"]:  # in any order and width, upright or lying
        return any(_alike(np.sort(own), np.sort(_heights(x, y))) for own in (mark.y, _heights(mark.x, mark.y)))
    return bool(wanted["joined"] and mark.joined and _on_curve(mark, x, y))


def _heights(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A lying bar is read as its middle and its thickness."""
    return 2 * x if len(y) > 1 and np.ptp(y) < 1e-9 else y


def _counts(x: np.ndarray) -> bool:
    return len(x) > 1 and bool(np.allclose(np.diff(x), 1))


def _alike(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and bool((close(one, other, RTOL, 1e-9) | (np.isnan(one) & np.isnan(other))).all())


def _finite(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.column_stack([x, y])[np.isfinite(x) & np.isfinite(y)]


def _same_points(x: np.ndarray, y: np.ndarray, right_x: np.ndarray, right_y: np.ndarray) -> bool:
    return len(_finite(x, y)) == len(_finite(right_x, right_y)) and all(
        (_among(x, y, right_x, right_y), _among(right_x, right_y, x, y))
    )


def _among(x: np.ndarray, y: np.ndarray, all_x: np.ndarray, all_y: np.ndarray) -> bool:
    """Each point is one of the others."""
    points, pool = _finite(x, y), _finite(all_x, all_y)
    if not len(points) or not len(pool):
        return False
    slack = RTOL * np.ptp(points, axis=0) + 1e-7 * np.abs(points).max(axis=0) + 1e-12
    # Like any value, those of a plot may be rounded to four decimals.
    slack += 5e-5 * np.any([(each == each.round(4)).all(axis=0) for each in (points, pool)], axis=0)
    pool = pool[np.argsort(pool[:, 0])]
    starts, ends = (np.searchsorted(pool[:, 0], points[:, 0] + side * slack[0]) for side in (-1, 1))
    return all(
        (np.abs(pool[start:end, 1] - height) <= slack[1]).any()
        for height, start, end in zip(points[:, 1], starts, ends, strict=True)
    )


def _on_curve(mark: Mark, x: np.ndarray, y: np.ndarray) -> bool:
    """A function that the solution draws on an even grid of its own may be drawn on any other."""
    gaps = np.diff(x)
    on_a_grid = len(x) > 1 and gaps[0] > 0 and np.allclose(gaps, gaps[0]) and (len(x) == 2 or (x % 1 != 0).any())
    own = _finite(mark.x, mark.y)
    if not on_a_grid or len(own) < 2:
        return False
    own = own[np.argsort(own[:, 0])]
    low, high = max(x[0], own[0, 0]), min(x[-1], own[-1, 0])
    shared = np.linspace(low, high, 50)
    gap = np.abs(np.interp(shared, *own.T) - np.interp(shared, x, y)).max()
    return bool(high - low >= 0.5 * (x[-1] - x[0]) and gap <= CURVE_TOLERANCE * np.ptp(y) + 1e-9)
