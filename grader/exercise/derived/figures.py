"""The solution's figures, as what `same_plot` holds a student's to."""

import re
from typing import Any

import numpy as np

from grader.core.observations import Figure
from grader.dialects.vocabulary import (
    AGAINST,
    BAND,
    BINS,
    COUNTED_FROM,
    DRAWING,
    LABELLED,
    LOGARITHMIC,
    PANELS,
    RULES,
    SIDES,
    STAIRS,
    STEPS,
)
from grader.exercise.derived.leniency import SENTENCE
from grader.exercise.derived.parts import Asked
from grader.exercise.plots import corners

UNREAD = re.compile(r"\.(imshow|matshow|contourf?|pcolor\w*|heatmap|boxplot|violinplot|pie|plot_surface)\(")
BOXES = re.compile(r"\.(box|boxplot|boxenplot|violinplot)\(|kind=.(box|violin)")  # each library draws other lines
GRID = re.compile(r"meshgrid|mgrid|linspace")
IN_PERCENT = re.compile(r"\d ?\\?%")  # then 0.05 and 5 are one place on the axis
LONG_SERIES = 20  # among so many whole numbers, uneven gaps are weekends or months
BINNED = re.compile(r"\.(hist|histplot|kdeplot)\(|kind=.hist")


def code_of(asked: Asked) -> str:
    lines = [(cell, cell.code.split("\n")) for cell in asked.question.answers if cell.kind == "code"]
    return "\n".join(line for cell, own in lines for number, line in enumerate(own, 1) if number in cell.withheld)


def _on_drawing(asked: Asked) -> str:
    """The question's sentences that ask for a plot."""
    return " ".join(each for each in SENTENCE.split(asked.question.prose) if DRAWING.search(each))


def marks_of(asked: Asked, figures: list[Figure]) -> list[dict[str, Any]]:
    """Without the guides beside the data: a diagonal, a point that is picked out, a level that no one asked for."""
    code = code_of(asked)
    lines = {f"<cell {cell.number}>": cell.code.split("\n") for cell in asked.question.answers}
    marks = []
    panels = [panel for figure in figures for panel in figure.panels]
    words = _on_drawing(asked)
    edges = [each for panel in panels for each in panel.edges if len(each.y) > 2 and np.ptp(each.y)]
    drawn_marks = [mark for panel in panels for mark in panel.marks] + edges * bool(BAND.search(asked.question.prose))
    for mark in drawn_marks:
        line = lines[mark.place.origin][mark.place.line - 1] if mark.place else ""
        diagonal = np.array_equal(mark.x, mark.y) or {*mark.x[:2], *mark.y[:2]} == {0, 1}
        guide = len(mark.x) == 1 or (len(mark.x) == 2 and (np.ptp(mark.x) * np.ptp(mark.y) == 0 or diagonal))
        stated = re.search(COUNTED_FROM.format(start=f"{mark.x[0]:g}"), words, re.I)
        steps = (mark.x[0] == 0 or bool(STEPS.search(asked.prose))) and not stated
        drawn = {"x": mark.x, "y": mark.y, "joined": mark.joined, "bars": "bar" in line, "steps": steps}
        drawn["panel"] = next(at for at, each in enumerate(panels) if mark in each.marks + each.edges)
        if mark.drawstyle != "default":
            drawn["stairs"] = [*corners(mark), bool(STAIRS.search(asked.question.prose))]
        for axis, rule in RULES.items():
            if len(mark.x) == 2 and not np.ptp(getattr(mark, axis)) and rule.search(asked.prose):
                drawn["rule"], guide = axis, False
        marks.append((drawn, guide))
    if BOXES.search(code) or BINNED.search(code) and not BINS.search(asked.prose):  # any bins would do
        return []
    # A background, or a function on a grid of the solution's own, may be drawn in other ways.
    images = [image for panel in panels if not panel.marks and not GRID.search(code) for image in panel.images]
    pictures = [{"x": each.x, "y": each.y, "joined": False, "image": True} for each in images]
    return [mark for mark, guide in marks if not guide] + pictures or [mark for mark, _ in marks]


def _x_only_counts(asked: Asked, marks: list[dict[str, Any]]) -> bool:
    """Its lines run along steps or days of which the question says nothing."""
    gaps = [np.diff(mark["x"]) for mark in marks if mark["joined"] and len(mark["x"]) > 2 and not mark["x"][0] % 1]
    even = all(
        each.min() >= 1 and (np.ptp(each) == 0 or len(each) > LONG_SERIES) and not (each % 1).any() for each in gaps
    )
    return 0 < len(gaps) == len(marks) and even and not AGAINST.search(_on_drawing(asked))


def _are_categories(marks: list[dict[str, Any]]) -> bool:
    """One point for each of several things, which may as well lie along either axis."""
    points = [mark for mark in marks if "rule" not in mark]
    counted = (any(np.array_equal(mark[axis], np.arange(len(mark[axis]))) for axis in "xy") for mark in points)
    return bool(points) and all(counted) and not any(mark["joined"] or "image" in mark for mark in points)


def demands(asked: Asked, figures: list[Figure], marks: list[dict[str, Any]]) -> dict[str, Any]:
    panels = [panel for figure in figures for panel in figure.panels if panel.marks or panel.images]
    labelled = any(panel.x_label for panel in panels) and any(panel.y_label for panel in panels)
    logarithmic = panels if LOGARITHMIC.search(asked.prose) else []
    apart = len(figures) == 1 and len(panels) > 1 and bool(PANELS.search(asked.question.prose))
    return {
        "apart": apart and all("panel" in each for each in marks),
        "in_order": bool(SIDES.search(asked.question.prose)),
        "bars": [panel.bars for panel in panels],
        "percent_y": all(0 <= each["y"].min() <= each["y"].max() <= 1 for each in marks),
        "free_x": _x_only_counts(asked, marks),
        "percent_x": bool(IN_PERCENT.search(_on_drawing(asked))),
        "either_way": _are_categories(marks) and not AGAINST.search(_on_drawing(asked)),
        "labels": labelled and bool(LABELLED.search(asked.prose)),
        "log_x": {panel.log_x for panel in logarithmic} == {True},
        "log_y": {panel.log_y for panel in logarithmic} == {True},
    }
