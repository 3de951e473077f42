"""A student's figure, drawn again from its data."""

from grader.observations import Figure, Mark
from grader.pictures import Chart, Picture, Series

PANELS_KEPT = 8
MARKS_KEPT = 12
POINTS_KEPT = 700


def charts_of(figure: Figure | None) -> list[Picture]:
    panels = [panel for panel in figure.panels if panel.marks][:PANELS_KEPT] if figure else []
    return [
        Chart(
            panel.title[:80] or "picture.own_figure",
            [_series(mark) for mark in panel.marks[:MARKS_KEPT]],
            panel.x_label[:40],
            panel.y_label[:40],
            panel.log_y,
        )
        for panel in panels
    ]


def _series(mark: Mark) -> Series:
    step = -(-len(mark.x) // POINTS_KEPT)
    x, y = ([float(f"{value:.6g}") for value in axis[::step]] for axis in (mark.x, mark.y))
    return Series([*x], [*y], *(("student", "line") if mark.joined else ("data", "points")))
