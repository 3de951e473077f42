"""A student's figure, drawn again from its data."""

from collections.abc import Iterator

from grader.core.observations import Figure, Mark
from grader.pictures import Chart, Picture, Role, Series, rounded

PANELS_KEPT = 8
MARKS_KEPT = 12
POINTS_KEPT = 700
LOOKS: tuple[Role, ...] = ("student", "reference", "data")  # as a chart stacks them, from the top


def charts_of(figure: Figure | None) -> list[Picture]:
    panels = [panel for panel in figure.panels if panel.marks][:PANELS_KEPT] if figure else []
    return [
        Chart(
            panel.title[:80] or "picture.own_figure",
            list(_series(panel.marks[:MARKS_KEPT])),
            panel.x_label[:40],
            panel.y_label[:40],
            panel.log_y,
        )
        for panel in panels
    ]


def _series(marks: list[Mark]) -> Iterator[Series]:
    """The last line stays on top. Several are numbered, so that none is called the right one."""
    lines = [mark for mark in marks if mark.joined]
    for mark in marks:
        step = -(-len(mark.x) // POINTS_KEPT)
        x, y = rounded(mark.x[::step]), rounded(mark.y[::step])
        if mark.joined:
            turn = lines.index(mark)
            look = LOOKS[min(len(lines) - turn, len(LOOKS)) - 1]
            yield Series(x, y, look, "line", str(turn + 1) if len(lines) > 1 else "")
        else:
            yield Series(x, y, "data", "points")
