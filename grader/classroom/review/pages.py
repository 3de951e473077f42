"""What the review page shows."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from flask import Blueprint, Response, abort, g, render_template, request
from markupsafe import Markup
from msgspec.structs import replace

from grader.classroom.review.desk import Desk
from grader.core.model import Finding, TaskResult
from grader.core.text import visible
from grader.reports.drawing import draw
from grader.reports.page import task_fragment
from grader.reports.report import task_title
from grader.reports.templating import asset

routes = Blueprint("pages", __name__)
PAGE_ROWS = 200


def page(path: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A route whose view gets the opened desk."""

    def register(view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def opened(**values: str) -> Any:
            with g.desk.opened():
                return view(g.desk, **values)

        return routes.get(path)(opened)

    return register


def _render(template: str, desk: Desk, **values: object) -> str:
    words = desk.book.words
    title = words.get("title", desk.book.outline.name)
    return render_template(template, book=desk.book, title=title, task_title=partial(task_title, words=words), **values)


@routes.get("/shared.css")
def shared_style() -> Response:
    return Response(asset("task.css") + asset("page.css"), mimetype="text/css")


@page("/")
def home(desk: Desk) -> str:
    waiting: dict[str, int] = defaultdict(int)
    ungraded = []
    for result in desk.results.values():
        for task in result.with_status("manual"):
            waiting[task.id] += task.score is None
        if result.with_status("ungraded"):
            ungraded.append(result.student)
    return _render(
        "home.html",
        desk,
        count=len(desk.results),
        waiting=waiting,
        ungraded=ungraded,
        outdated=desk.book.outdated_marks(),
        same=len(desk.same_answers()),
    )


@page("/question/<task_id>")
def question(desk: Desk, task_id: str) -> str:
    questions = [task for task in desk.book.outline.tasks if task.manual]
    position = next((index for index, task in enumerate(questions) if task.id == task_id), None)
    if position is None:
        abort(404)
    following = questions[position + 1].id if questions[position + 1 :] else None
    return _render("question.html", desk, question=questions[position], following=following)


@page("/question/<task_id>/answers")
def answers(desk: Desk, task_id: str) -> dict[str, Any]:
    rows, journal = [], desk.book.journal
    for student in desk.results:
        task, mark = desk.task(student, task_id), journal.marks.get((student, task_id))
        if task.status == "manual":
            rows.append(
                {
                    "student": student,
                    "submission": desk.book.records[student].submission,
                    "answer": visible(task.answer or ""),
                    "blank": desk.is_blank(student, task_id),
                    "points": task.score,
                    "comment": mark.comment if mark else "",
                    "outdated": bool(mark and desk.book.is_outdated(mark)),
                    "before": visible(mark.answer or "") if mark and mark.answer != task.answer else None,
                }
            )
    # In the order of first use, so that each comment keeps its key.
    shares = {mark.comment: mark.share for mark in journal.marks.values() if mark.task == task_id and mark.comment}
    used = dict.fromkeys(mark.comment for change in journal.changes for mark in change.marks if mark.task == task_id)
    return {"rows": rows, "comments": [{"text": text, "share": shares[text]} for text in used if text in shares]}


@page("/question/<task_id>/advice")
def advice(desk: Desk, task_id: str) -> str:
    student = request.args["student"]
    desk.task(student, task_id)
    task = next(task for task in desk.book.full_result(student).tasks if task.id == task_id)
    pictures = [draw(picture, desk.book.words) for picture in task.pictures]
    unreadable = desk.results[student].unreadable
    return render_template("advice.html", findings=[unreadable] if unreadable else task.findings, pictures=pictures)


@page("/mistakes")
def mistakes(desk: Desk) -> str:
    """From the grader's own results, so that a mistake which now costs nothing stays listed."""
    made: dict[tuple[str, str], dict[str, Finding]] = defaultdict(dict)
    for student, record in sorted(desk.book.records.items()):
        for task in record.result.tasks:
            if task.status != "manual" and task.id not in desk.book.course.scheme.skip:
                for finding in task.findings:
                    if finding.cause and finding.credit is not None:
                        made[task.id, finding.code][student] = finding
    rows = []
    for (task_id, code), cases in sorted(made.items(), key=lambda item: -len(item[1])):
        sample = next((finding for finding in cases.values() if finding.repair), next(iter(cases.values())))
        credits = desk.book.course.scheme.credit
        rows.append(
            {
                "task": task_id,
                "code": code,
                "students": list(cases),
                "message": desk.book.words.get(f"finding.{code}", sample.message, **sample.params),
                "repair": sample.repair,
                "usual": credits.get(f"{task_id}/{code}", credits.get(code, sample.credit)),
                "ruling": desk.book.journal.rulings.get((task_id, code)),
            }
        )
    return _render("mistakes.html", desk, rows=rows)


@page("/students")
def students(desk: Desk) -> str:
    query = request.args.get("find", "")
    found = [result for name, result in desk.results.items() if query.casefold() in name.casefold()]
    return _render("students.html", desk, query=query, **_one_page(found))


@page("/student")
def student(desk: Desk) -> str:
    if request.args["name"] not in desk.results:
        abort(404)
    result, outline = desk.book.full_result(request.args["name"]), desk.book.outline
    # A student's card leaves out the advice on prose, which a marker should see.
    unveiled = replace(outline, tasks=[replace(task, manual=False) for task in outline.tasks])

    def card(task: TaskResult) -> Markup:
        return Markup(task_fragment(task, result, unveiled))

    return _render("student.html", desk, result=result, card=card)


@page("/history")
def history(desk: Desk) -> str:
    return _render("history.html", desk, **_one_page(list(enumerate(desk.book.journal.changes))[::-1]))


def _one_page(rows: list[Any]) -> dict[str, Any]:
    start = max(0, request.args.get("start", 0, type=int))
    end = start + PAGE_ROWS
    return {"rows": rows[start:end], "more": end if end < len(rows) else None}
