"""The review's pages about the class: what is left to do, mistakes, students, people and history."""

from collections import defaultdict
from typing import Any

from flask import Blueprint, abort, g, request
from markupsafe import Markup
from msgspec.structs import replace

from grader.classroom.marks import EVERY_TASK
from grader.classroom.review.names import is_found
from grader.classroom.review.rendering import page, render, summary_of
from grader.classroom.review.session import ReviewSession
from grader.core.errors import GraderError
from grader.core.model import Finding, TaskResult
from grader.reports.page import task_fragment
from grader.reports.tally import shared_message

routes = Blueprint("pages", __name__)
PAGE_ROWS = 200


@routes.get("/version")
def version() -> dict[str, str]:
    return {"version": g.session.version()}


@page(routes, "/")
def home(session: ReviewSession) -> str:
    progress = {}
    for question in session.written_questions():
        waiting: dict[str | None, list[bool]] = defaultdict(list)
        for student in session.results:
            task = session.task(student, question)
            if task.status == "manual":
                waiting[session.team.marker_of(student, question)].append(task.score is None)
        progress[question] = {marker: (sum(each), len(each)) for marker, each in waiting.items()}
    return render(
        "home.html",
        progress=progress,
        ungraded=[student for student in session.names.in_order() if session.results[student].with_status("ungraded")],
        outdated=session.book.outdated_marks(),
        same=len(session.same_answers()),
        notices=[*session.publisher.notices, *session.book.notices()],
    )


@page(routes, "/mistakes")
def mistakes(session: ReviewSession) -> str:
    """From the grader's own results, so that a mistake which now costs nothing stays listed."""
    book = session.book
    made: dict[str, list[tuple[str, str, Finding]]] = defaultdict(list)
    for student in session.names.in_order():
        for task in book.records[student].result.tasks:
            if task.status != "manual" and task.id not in book.course.scheme.skip:
                for finding in task.findings:
                    if finding.cause and finding.credit is not None:
                        made[finding.code].append((student, task.id, finding))
    rows = [_mistake(session, code, cases) for code, cases in made.items()]
    return render("mistakes.html", rows=sorted(rows, key=lambda row: -len(row["students"])), every_task=EVERY_TASK)


def _mistake(session: ReviewSession, code: str, cases: list[tuple[str, str, Finding]]) -> dict[str, Any]:
    credits, findings = session.book.course.scheme.credit, [finding for *_, finding in cases]
    students, usual = defaultdict(set), {}
    for student, task, finding in cases:
        students[task].add(student)
        usual[task] = credits.get(f"{task}/{code}", credits.get(code, finding.credit))
    return {
        "code": code,
        "students": list(dict.fromkeys(student for student, *_ in cases)),
        "tasks": {task: len(found) for task, found in students.items()},
        "usual": usual,
        "message": shared_message(findings, session.book.words),
        "repair": next((finding.repair for finding in findings if finding.repair), None),
    }


@page(routes, "/students")
def students(session: ReviewSession) -> str:
    names, book, query = session.names, session.book, request.args.get("find", "")
    present = [one for one in names.in_order() if is_found(query, names.shown(one), *names.people(one))]
    absent = [] if names.hidden else [book.people[index].label for index in book.owners.absent]
    rows = [*map(session.results.__getitem__, present), *(label for label in absent if is_found(query, label))]
    return render("students.html", query=query, **_one_page(rows))


@page(routes, "/student")
def student(session: ReviewSession) -> str:
    try:
        student = session.names.student(request.args["name"])
    except GraderError:
        abort(404)
    result, outline = session.names.masked_result(session.book.full_result(student)), session.book.outline
    # A student's card leaves out the advice on prose, which a marker should see.
    unveiled = replace(outline, tasks=[replace(task, manual=False) for task in outline.tasks])

    def card(task: TaskResult) -> Markup:
        return Markup(task_fragment(task, result, unveiled))

    return render("student.html", student=student, result=result, card=card)


@page(routes, "/people")
def people(session: ReviewSession) -> str:
    if session.names.hidden:
        raise GraderError("People cannot be matched while names are hidden. Start `grader review` with --show-names.")
    book, query = session.book, request.args.get("find", "")
    hand_ins = {index: student for student, indices in book.owners.indices.items() for index in indices}
    rows = [
        (index, person, hand_ins.get(index))
        for index, person in enumerate(book.people)
        if is_found(query, person.label, person.group, hand_ins.get(index, ""))
    ]
    return render("people.html", query=query, **_one_page(sorted(rows, key=lambda row: row[2] is not None)))


@page(routes, "/history")
def history(session: ReviewSession) -> str:
    changes = list(enumerate(session.book.journal.changes))[::-1]
    return render("history.html", summary_of=summary_of, **_one_page(changes))


def _one_page(rows: list[Any]) -> dict[str, Any]:
    start = max(0, request.args.get("start", 0, type=int))
    end = start + PAGE_ROWS
    return {"rows": rows[start:end], "more": end if end < len(rows) else None}
