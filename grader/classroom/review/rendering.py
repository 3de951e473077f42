"""What the review's pages share: the opened session, and the helpers of their templates."""

from collections.abc import Callable
from functools import lru_cache, partial, wraps
from typing import Any

from flask import Blueprint, g, render_template

from grader.classroom.marks import Change
from grader.classroom.review.session import ReviewSession
from grader.reports.drawing import draw
from grader.reports.markdown import safe_markdown
from grader.reports.report import task_title

View = Callable[..., Any]
markdown = lru_cache(maxsize=4096)(safe_markdown)  # every answer is sent again after each change


def page(routes: Blueprint, path: str) -> Callable[[View], View]:
    """A route whose view gets the opened session."""

    def register(view: View) -> View:
        @wraps(view)
        def opened(**values: str) -> Any:
            with g.session.opened():
                return view(g.session, **values)

        return routes.get(path)(opened)

    return register


def render(template: str, **values: object) -> str:
    session: ReviewSession = g.session
    words = session.book.words
    return render_template(
        template,
        review=session,
        book=session.book,
        names=session.names,
        version=session.version(),
        title=words.get("title", session.book.outline.name),
        task_title=partial(task_title, words=words),
        draw=partial(draw, words=words),
        markdown=markdown,
        **values,
    )


def summary_of(change: Change) -> str:
    """The journal's words for a change, less any name that is hidden."""
    names, summary = g.session.names, change.summary
    if not names.hidden:
        return summary
    change = change if change.target is None else g.session.book.journal.changes[change.target]
    if change.matches:
        return "A hand-in was matched to a person"
    for mark in change.marks[:1]:
        summary = summary.replace(f"{mark.student}, {mark.task}:", f"{names.shown(mark.student)}, {mark.task}:", 1)
    return summary
