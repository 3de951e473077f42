"""Pictures as inline SVG, drawn directly because a plotting library would cost more than the grading."""

from markupsafe import Markup

from grader.feedback.drawing.chart import draw_chart
from grader.feedback.drawing.diagram import draw_diagram
from grader.feedback.words import Words
from grader.pictures import Chart, Picture


def draw(picture: Picture, words: Words) -> Markup:
    """A `<figure>`. It holds no id, so any number may share a page; its colours come from task.css."""
    return Markup(draw_chart(picture, words) if isinstance(picture, Chart) else draw_diagram(picture, words))
