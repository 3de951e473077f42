"""Pictures as inline SVG, drawn directly because a plotting library would cost more than the grading."""

from markupsafe import Markup

from grader.messages.words import Words
from grader.pictures import Chart, Picture
from grader.reports.drawing.chart import draw_chart
from grader.reports.drawing.diagram import draw_diagram


def draw(picture: Picture, words: Words) -> Markup:
    """A `<figure>`. It holds no id, so any number may share a page; its colours come from task.css."""
    return Markup(draw_chart(picture, words) if isinstance(picture, Chart) else draw_diagram(picture, words))
