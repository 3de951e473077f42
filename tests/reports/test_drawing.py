import math
import re
from itertools import combinations
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from grader.core.observations import figure_from
from grader.judging.own_figure import charts_of
from grader.messages.words import Words
from grader.observer.figures import _panel
from grader.pictures import Box, Chart, Diagram, Series
from grader.reports.drawing import draw
from grader.reports.drawing.axis import date_axis, linear_axis, log_axis
from grader.reports.drawing.chart import HEIGHT, LAYERS, WIDTH
from grader.reports.drawing.paths import Viewport, line_path
from tests.reports.samples import boxes, descent_chart


def drawn(picture, lang="en"):
    return fromstring(draw(picture, Words(lang)))


def texts(figure, path):
    return ["".join(element.itertext()) for element in figure.findall(path)]


def line_of(figure, role):
    path = figure.find(f"svg/g[@class='tc-{role}']/path").get("d")
    return np.array(path.replace("M", " ").split(), dtype=float).reshape(-1, 2)


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (linear_axis(0, 24), "0 5 10 15 20 25"),
        (linear_axis(-0.3, 0.3), "−0.3 −0.2 −0.1 0 0.1 0.2 0.3"),
        (linear_axis(0, 2, whole=True), "0 1 2"),
        (linear_axis(0, 0), "−1 −0.5 0 0.5 1"),
        (linear_axis(-1e300, 1e300), "−1e300 −5e299 0 5e299 1e300"),
        (log_axis(-2, 3), "0.01 0.1 1 10 100 1000"),
        (log_axis(0, 1.4), "1 2 5 10 20"),
        (log_axis(0, 0.5), "1 1.5 2 2.5 3"),
        (date_axis(15702, 17452), "2013 2014 2015 2016 2017 2018"),
        (date_axis(16605, 16800), "2015-07 2015-09 2015-11 2016-01"),
        (date_axis(16605, 16605), "2015-06-18 2015-06-19 2015-06-20"),
    ],
)
def test_ticks_are_round_numbers(axis, labels):
    assert [text for _, text in axis.ticks] == labels.split()


def test_a_value_is_drawn_at_its_tick():
    figure = drawn(Chart("", [Series([0, 4, 10], [1, 10, 1000], "student")], log_y=True))
    ticks = figure.findall("svg/text")
    x = next(float(tick.get("x")) for tick in ticks if tick.text == "4")
    y = next(float(tick.get("y")) for tick in ticks if tick.text == "10" and tick.get("text-anchor") == "end")
    assert line_of(figure, "student")[1] == pytest.approx([x, y - 3.8], abs=0.11)


@pytest.mark.parametrize("freq", ["D", "B", "W", "MS"])
@pytest.mark.parametrize("plot", [lambda axes, series: axes.plot(series), lambda axes, series: series.plot(ax=axes)])
def test_a_students_dates_are_drawn_as_dates(plot, freq):
    days, axes = pd.date_range("2012-12-28", "2016-10-13", freq=freq), Figure().subplots()
    plot(axes, pd.Series(1.0, days))
    (chart,) = charts_of(figure_from({"panels": [_panel(axes)]}, 0))
    ticks = [tick.text for tick in drawn(chart, "es").findall("svg/text[@text-anchor='middle']")]
    assert ticks == ["2013", "2014", "2015", "2016", "Fecha"]


def test_a_students_last_line_is_not_hidden_by_the_earlier_ones():
    axes = Figure().subplots()
    axes.plot([[0, 1], [0, 1]])
    figure = drawn(*charts_of(figure_from({"panels": [_panel(axes)]}, 0)))
    assert [group.get("class") for group in figure.findall("svg/g")] == ["tc-reference", "tc-student"]
    assert line_of(figure, "student")[0, 1] < line_of(figure, "reference")[0, 1]


def test_roles_differ_in_dash_and_marker():
    figure = drawn(Chart("", [Series([0, 1], [0, 1], role, "path") for role in ("student", "reference", "data")]), "it")
    groups = figure.findall("svg/g")
    assert (
        len({line.get("stroke-dasharray") for line, _ in groups}) == len({marks.get("d") for _, marks in groups}) == 3
    )
    assert texts(figure, "div/span") == ["Il tuo risultato", "Corretto", "Dati"]


def test_the_legend_has_each_label_once():
    figure = drawn(Chart("", [Series([0, 1], [0, 1], "student", label=name) for name in ("a", "b", "a", "")]))
    assert texts(figure, "div/span") == ["a", "b"]
    assert len({path.get("stroke-dasharray") for path in figure.findall("div/span/svg/g/path")}) == 2


def test_guides_do_not_stretch_the_axes():
    chart = descent_chart()
    bare = Chart(chart.title, chart.series[-2:], chart.x_label, chart.y_label)
    assert texts(drawn(chart), "svg/text") == texts(drawn(bare), "svg/text")


def test_a_line_is_cut_at_the_frame_and_broken_at_a_gap():
    points = np.array([[-1, 0.1], [0.5, 0.4], [0.6, 0.4], [math.nan] * 2, [0.7, 0.2], [0.7, 3], [5, 5]])
    with np.errstate(all="ignore"):
        path = line_path(points, Viewport(0, 0, 100, 100))
    assert path == "M0.0 70.0 50.0 60.0 60.0 60.0 M70.0 80.0 70.0 0.0 "


def test_runaway_values_keep_their_start_and_leave_the_reference_readable():
    runaway = [(-2.0) ** step for step in range(999)]
    figure = drawn(Chart("", [Series(runaway, runaway, "student", "path"), Series([0, 3], [0, 3], "reference")]))
    assert np.ptp(line_of(figure, "reference")[:, 0]) > 20
    assert figure.findall("svg/g[@class='tc-student']/path")[1].get("d").count("M") == 5
    assert len(np.unique(line_of(figure, "student"), axis=0)) >= 7
    assert "off the chart" in texts(figure, "div")[-1]


def test_a_long_line_is_thinned_but_keeps_its_spike():
    y = [0.0] * 50_000
    y[31_337] = 1.0
    line = line_of(drawn(Chart("", [Series(list(range(len(y))), y, "student")])), "student")
    assert len(line) < 1000 and np.ptp(line[:, 1]) > HEIGHT / 2


def test_a_cloud_of_points_stays_small():
    x, y = np.random.default_rng(0).random((2, 20_000)).tolist()
    assert len(draw(Chart("", [Series(x, y, style="points")]), Words("en"))) < 80_000


@pytest.mark.parametrize("series", [[], [Series([], [])], [Series([1], [math.nan])], [Series([1], [-1])]])
def test_a_chart_with_nothing_to_draw_says_so(series):
    assert texts(drawn(Chart("", series, log_y=True)), "div") == ["There are no values that can be drawn."]


NUMBERS = st.lists(st.floats() | st.floats(-3, 3), max_size=5)
SERIES = st.builds(Series, NUMBERS, NUMBERS, st.sampled_from(LAYERS), st.sampled_from(["line", "points", "path"]))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(SERIES, max_size=3), st.sampled_from(["", "picture.date"]), st.booleans())
def test_any_numbers_stay_on_the_canvas(series, x_label, log_y):
    for path in drawn(Chart("", series, x_label, log_y=log_y)).findall("svg/g/path"):
        assert not re.search("nan|inf", path.get("d"))
        for x, y in re.findall(r"M(-?[\d.]+) (-?[\d.]+)", path.get("d")):
            assert 0 <= float(x) <= WIDTH and 0 <= float(y) <= HEIGHT


@pytest.mark.parametrize("depth", range(5))
def test_boxes_never_overlap_and_fit_a_phone(depth):
    own, right = drawn(Diagram("", boxes(depth, marked=True), boxes(depth))).iter("svg")
    rects = [[float(rect.get(name)) for name in ("x", "y", "width", "height")] for rect in own.iter("rect")]
    assert len(rects) == 2 ** (depth + 1) - 1
    for (x, y, width, height), (x2, y2, width2, height2) in combinations(rects, 2):
        assert x + width < x2 or x2 + width2 < x or y + height < y2 or y2 + height2 < y
    assert max(x + width for x, _, width, _ in rects) < float(own.get("width")) < 420
    assert texts(own, "text").count("✗ first wrong") == 1 and "✗ first wrong" not in texts(right, "text")


def test_a_huge_hierarchy_is_cut_short():
    deep = Box(["end"])
    for _ in range(2000):
        deep = Box(["long " * 99] * 99, [deep, deep])
    own = next(drawn(Diagram("", deep, Box([]))).iter("svg"))
    assert len(own.findall("rect")) < 200 and texts(own, "text")[-1] == "…"
