"""The jinja2 environment of every page. Whatever a template prints is escaped and made visible."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.core.text import CODE_SPAN, visible
from grader.reports.markdown import safe_markdown
from grader.reports.report import MARKS, code_lines, state_of

TEMPLATES = Path(__file__).with_name("templates")


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def asset(name: str) -> Markup:
    """A style sheet or script of ours, to be put inside a page."""
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["with_code"] = with_code
    environment.filters["markdown"] = safe_markdown
    environment.globals.update(MARKS=MARKS, asset=asset, code_lines=code_lines, state_of=state_of)
    return environment


def with_code(message: str) -> Markup:
    """Set what stands between backticks as code."""
    return Markup(CODE_SPAN.sub(r"<code>\1</code>", str(escape(visible(message)))))
