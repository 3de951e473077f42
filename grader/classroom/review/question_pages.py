"""The review's page for marking one written question across the class, and what that page fetches."""

from typing import Any

from flask import Blueprint, abort, g, request

from grader.classroom.marks import Journal
from grader.classroom.review.notebook import cells_of
from grader.classroom.review.rendering import markdown, page, render
from grader.classroom.review.session import ReviewSession
from grader.classroom.review.table_answers import compare_tables
from grader.core.text import visible

routes = Blueprint("questions", __name__)


@page(routes, "/question/<task_id>")
def question(session: ReviewSession, task_id: str) -> str:
    questions = session.written_questions()
    if task_id not in questions:
        abort(404)
    later = questions[questions.index(task_id) + 1 :]
    return render(
        "question.html",
        question=next(task for task in session.book.outline.tasks if task.id == task_id),
        following=next((one for one in later if session.share_of(g.marker, one)), None),
        shown=len(_students(session, task_id)),
        share=len(session.share_of(g.marker, task_id)),
    )


def _students(session: ReviewSession, task_id: str) -> list[str]:
    """The marker's share, unless it is empty or everyone is asked for."""
    return ("all" not in request.args and session.share_of(g.marker, task_id)) or session.names.in_order()


@page(routes, "/question/<task_id>/answers")
def answers(session: ReviewSession, task_id: str) -> dict[str, Any]:
    rows, book, names = [], session.book, session.names
    for student in _students(session, task_id):
        task, mark = session.task(student, task_id), book.journal.marks.get((student, task_id))
        if task.status == "manual":
            answer, authors = names.masked(student, task.answer or ""), session.mark_authors(student, task_id)
            has_changed = mark and mark.answer != task.answer
            rows.append(
                {
                    **session.mark_state(student, task_id),
                    "student": names.shown(student),
                    "submission": book.records[student].submission,
                    "answer": visible(answer),
                    "html": markdown(answer),
                    "blank": session.is_blank(student, task_id),
                    "author": mark and authors.get("comment" if mark.share is None else "points"),
                    "outdated": bool(mark and book.is_outdated(mark)),
                    "before": visible(names.masked(student, mark.answer or "")) if mark and has_changed else None,
                }
            )
    return {"rows": rows, "comments": _comment_bank(book.journal, task_id), "version": session.version()}


def _comment_bank(journal: Journal, task_id: str) -> list[dict[str, Any]]:
    """Each comment in the order and with the points of its first use, so that no key ever changes its meaning."""
    shares: dict[str, float | None] = {}
    for mark in (mark for change in journal.changes for mark in change.marks):
        if mark.task == task_id and mark.comment:
            shares.setdefault(mark.comment, mark.share)
    return [{"text": text, "share": share} for text, share in shares.items()]


@page(routes, "/question/<task_id>/advice")
def advice(session: ReviewSession, task_id: str) -> str:
    student = session.names.student(request.args["student"])
    session.task(student, task_id)
    result = session.names.masked_result(session.book.full_result(student))
    task = next(task for task in result.tasks if task.id == task_id)
    model = session.questions.model_answers.get(task_id)
    attempt = session.attempts.get(student, session.book.records[student].submission)
    wants_figure = bool(model and model.pictures) or any(one.code == "missing-figure" for one in task.findings)
    plots, images = [], []
    if attempt and wants_figure:
        # This task's figure first, and last those that another task took for its own.
        others = [picture for other in result.tasks if other is not task for picture in other.pictures]
        plots = sorted(
            attempt.figures or [], key=lambda plot: (plot.panels[0] not in task.pictures, plot.panels[0] in others)
        )
        content = session.attempts.read(student, attempt.submission, attempt.file) or b""
        images = [(cell.number, image) for cell in cells_of(attempt.file, content) for image in cell.images]
    return render(
        "advice.html",
        findings=[result.unreadable] if result.unreadable else task.findings,
        table=model and compare_tables(task.answer or "", model.text),
        pictures=[one for one in task.pictures if not any(one in plot.panels for plot in plots)],
        plots=plots,
        images=images,
        unknown=wants_figure
        and not task.pictures
        and not result.unreadable
        and (not attempt or attempt.figures is None),
    )
