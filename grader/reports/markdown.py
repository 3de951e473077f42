"""A student's Markdown as HTML that can load nothing, link nowhere and run nothing."""

from functools import cache

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.core.text import visible


def safe_markdown(text: str) -> Markup:
    """HTML, links and images stay text, and so do formulas. `.tc-prose` in task.css styles the rest."""
    return Markup(_parser().render(visible(text)))


@cache
def _parser() -> MarkdownIt:
    # Without `code`, an answer in an indented string is still prose. Without `reference`, no line is dropped.
    parser = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference", "code"])
    return parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
