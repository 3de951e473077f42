"""A chart: axes, series and a legend."""

from typing import NamedTuple

import numpy as np

from grader.messages.words import Words
from grader.observer.figures import DATES
from grader.pictures import Chart, Series
from grader.reports.drawing.axis import Axis, date_axis, linear_axis, log_axis
from grader.reports.drawing.paths import Viewport, inside, line_path, marker_path
from grader.reports.drawing.svg import escaped, figure, image, label, shortened

WIDTH, HEIGHT = 340, 236
DIGIT_WIDTH = 6.6
LARGEST = 1e305  # leaves room to subtract and pad without overflow
FAR = 8  # a student's values this many ranges away from the rest would squash the rest to a dot
MOST_PATH_MARKERS = 30
MOST_LEGEND_ENTRIES = 12
LAYERS = ("guide", "data", "reference", "student")
PEN = 'fill="none" stroke="currentColor" stroke-linejoin="round" stroke-linecap="round"'
FILLED = 'fill="currentColor" stroke-width=".6"'
HOLLOW = 'stroke-width="1.2"'


class Look(NamedTuple):
    colour: str  # a class of task.css
    dash: str
    marker: str
    filled: bool = False
    width: float = 1.8


DISC = "m-2.2 0a2.2 2.2 0 1 0 4.4 0a2.2 2.2 0 1 0-4.4 0"
ROLE_LOOKS = {
    "student": Look("tc-student", "none", "m0-3 3 5h-6z", filled=True),
    "reference": Look("tc-reference", "6 3.5", "m-3-3h6v6h-6z"),
    "data": Look("tc-data", "1 3", DISC, filled=True, width=1.5),
    "guide": Look("tc-guide", "none", DISC, width=1),
}
# For further series of a role that have labels of their own.
SPARE_LOOKS = (
    Look("tc-spare-1", "9 3 1 3", "m0-4 4 4-4 4-4-4z"),
    Look("tc-spare-2", "3 4", "m-3-3 6 6m0-6-6 6"),
    Look("tc-spare-3", "13 4", "m-3.5 0h7m-3.5-3.5v7"),
    Look("tc-spare-2", "9 3 1 3 1 3", "m0 3.5 3.5-6h-7z"),
    Look("tc-spare-1", "1 6", "m-2.5-2.5h5v5h-5z", filled=True),
    Look("tc-spare-3", "6 8", DISC),
)


class PlacedSeries(NamedTuple):
    series: Series
    points: np.ndarray
    look: Look


@np.errstate(all="ignore")
def draw_chart(chart: Chart, words: Words) -> str:
    looks = _looks(chart.series)
    traces = [
        PlacedSeries(series, _points(series, chart.log_y), looks[series.role, series.label]) for series in chart.series
    ]
    title = words(chart.title)
    in_view = _in_view(traces)
    if not len(in_view):
        return figure("tc-chart", title, _note(words("picture.nothing")))

    x_axis, y_axis = _axes(in_view, chart)
    left, top = 12 + DIGIT_WIDTH * y_axis.longest_label, 20 if chart.y_label or chart.log_y else 6
    frame = Viewport(left, top, WIDTH - left - 6, HEIGHT - top - (36 if chart.x_label else 20))
    ruled = all(series.role != "guide" for series in chart.series)
    body = [_grid(x_axis, y_axis, frame, ruled), _axis_names(chart, frame, words)]
    cut = False
    for series, points, look in sorted(traces, key=lambda trace: LAYERS.index(trace.series.role)):
        points = (points - (x_axis.low, y_axis.low)) / (x_axis.high - x_axis.low, y_axis.high - y_axis.low)
        cut = cut or (series.role != "guide" and not inside(points).all())
        body.append(_marks(points.clip(-LARGEST, LARGEST), series.style, look, frame))
    drawing = image(WIDTH, HEIGHT, title, "".join(body))
    return figure("tc-chart", title, drawing + _legend(traces, words) + (_note(words("picture.cut")) if cut else ""))


def _points(series: Series, log_y: bool) -> np.ndarray:
    count = min(len(series.x), len(series.y))
    points = np.array([series.x[:count], series.y[:count]], dtype=float).T
    if log_y:
        points[:, 1] = np.log10(np.where((points[:, 1] > 1 / LARGEST) & (points[:, 1] < LARGEST), points[:, 1], np.nan))
    points[~(abs(points) < LARGEST).all(axis=1)] = np.nan
    return points


def _in_view(traces: list[PlacedSeries]) -> np.ndarray:
    """The points that the axes must span. Guides never count, nor the far end of a student's runaway values."""

    def of(*roles: str) -> np.ndarray:
        points = np.concatenate([np.empty((0, 2)), *(trace.points for trace in traces if trace.series.role in roles)])
        return points[~np.isnan(points[:, 0])]

    own, others = of("student"), of("reference", "data")
    if len(own) and len(others):
        low, high = others.min(axis=0), others.max(axis=0)
        reach = np.where(high > low, FAR * (high - low), np.inf)
        near = own[((own >= low - reach) & (own <= high + reach)).all(axis=1)]
        own = near if len(near) > 1 else own
    return np.concatenate([own, others])


def _axes(points: np.ndarray, chart: Chart) -> tuple[Axis, Axis]:
    x, y = points.T
    x_range, whole = (float(x.min()), float(x.max())), bool((x == x.round()).all())
    x_axis = linear_axis(*x_range, whole=whole)
    if chart.x_label == DATES:
        x_axis = date_axis(*x_range)
    elif x_axis.longest_label > 5:
        x_axis = linear_axis(*x_range, most_ticks=3, whole=whole)
    return x_axis, (log_axis if chart.log_y else linear_axis)(float(y.min()), float(y.max()))


def _grid(x_axis: Axis, y_axis: Axis, frame: Viewport, ruled: bool) -> str:
    bottom = frame.top + frame.height
    rules, ticks, labels = [], [f"M{frame.left:.1f} {frame.top}V{bottom}h{frame.width:.1f}"], []
    for value, text in y_axis.ticks:
        y = bottom - (value - y_axis.low) / (y_axis.high - y_axis.low) * frame.height
        rules.append(f"M{frame.left:.1f} {y:.1f}h{frame.width:.1f}")
        labels.append(label(frame.left - 6, y + 3.8, text, "end"))
    for value, text in x_axis.ticks:
        x = frame.left + (value - x_axis.low) / (x_axis.high - x_axis.low) * frame.width
        ticks.append(f"M{x:.1f} {bottom}v4")
        labels.append(label(min(x, WIDTH - DIGIT_WIDTH * len(text) / 2), bottom + 16, text))
    return (
        f'<path d="{"".join(rules) if ruled else ""}" stroke="currentColor" opacity=".08"/>'
        f'<path d="{"".join(ticks)}" stroke="currentColor" fill="none" opacity=".45"/>{"".join(labels)}'
    )


def _axis_names(chart: Chart, frame: Viewport, words: Words) -> str:
    y_name = shortened(words(chart.y_label), 34 if chart.log_y else 52)
    if chart.log_y:
        y_name = f"{y_name} ({words('picture.log_scale')})".strip()
    x_name = shortened(words(chart.x_label), 46)
    return label(2, 11, y_name, "start") + label(frame.left + frame.width / 2, HEIGHT - 4, x_name)


def _looks(all_series: list[Series]) -> dict[tuple[str, str], Look]:
    """By role and label. A role's first label, and no label, take the role's own look."""
    looks: dict[tuple[str, str], Look] = {(role, ""): look for role, look in ROLE_LOOKS.items()}
    spares = 0
    for series in all_series:
        if (series.role, series.label) in looks:
            continue
        if series.role != "guide" and any(role == series.role and name for role, name in looks):
            looks[series.role, series.label] = SPARE_LOOKS[spares % len(SPARE_LOOKS)]
            spares += 1
        else:
            looks[series.role, series.label] = ROLE_LOOKS[series.role]
    return looks


def _marks(points: np.ndarray, style: str, look: Look, frame: Viewport) -> str:
    line = line_path(points, frame) if style != "points" else ""
    if style == "path":
        points = points[inside(points)]
        points = points[np.linspace(0, len(points) - 1, min(len(points), MOST_PATH_MARKERS), dtype=int)]
    markers = marker_path(points, frame, look.marker) if style != "line" or not line else ""
    return _group(line, markers, look)


def _group(line: str, markers: str, look: Look) -> str:
    paths = f'<path d="{line}" stroke-width="{look.width}" stroke-dasharray="{look.dash}"/>' if line else ""
    if markers:
        paths += f'<path d="{markers}" {FILLED if look.filled else HOLLOW}/>'
    return f'<g class="{look.colour}" {PEN}>{paths}</g>'


def _legend(traces: list[PlacedSeries], words: Words) -> str:
    """One entry for each label. A role that has no label at all goes by the role's name."""
    named_roles = {trace.series.role for trace in traces if trace.series.label} | {"guide"}
    entries: dict[tuple[str, str], str] = {}
    for series, _, look in traces:
        name = series.label or ("" if series.role in named_roles else f"picture.{series.role}")
        if name and (series.role, name) not in entries:
            line = "" if series.style == "points" else "M1 6h28"
            sample = _group(line, "" if series.style == "line" else f"M15 6{look.marker}", look)
            entries[series.role, name] = (
                f'<span><svg aria-hidden="true" viewBox="0 0 30 12" width="30" height="12">{sample}</svg>'
                f"{escaped(shortened(words(name), 60))}</span>"
            )
    if len(entries) == 1 and not any(trace.series.label for trace in traces):
        return ""
    return f'<div class="tc-legend">{"".join(list(entries.values())[:MOST_LEGEND_ENTRIES])}</div>'


def _note(text: str) -> str:
    return f'<div class="tc-aside">{escaped(text)}</div>'
