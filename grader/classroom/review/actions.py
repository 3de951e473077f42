"""The requests that change marks. Each takes JSON, and answers once the change is on disk."""

from typing import Any, TypeVar

import msgspec
from flask import Blueprint, abort, g, request
from msgspec import Struct

from grader.classroom.marks import Ruling

routes = Blueprint("actions", __name__)
Body = TypeVar("Body")


class _Mark(Struct):
    student: str
    task: str
    submission: str
    points: float | None = None
    comment: str = ""
    reason: str | None = None


class _Rule(Struct):
    task: str
    code: str
    percent: float | None = None
    comment: str = ""
    reason: str = ""


class _Task(Struct):
    task: str


class _Undo(Struct):
    index: int | None = None


@routes.before_request
def _only_json() -> None:
    if not request.is_json:
        abort(415)


def _body(kind: type[Body]) -> Body:
    return msgspec.json.decode(request.get_data(), type=kind)


@routes.post("/mark")
def mark() -> dict[str, Any]:
    given = _body(_Mark)
    with g.desk.opened():
        g.desk.mark(given.student, given.task, given.points, given.comment, given.reason, given.submission)
    return {}


@routes.post("/zero-blank")
def zero_blank() -> dict[str, Any]:
    with g.desk.opened():
        g.desk.zero_blank(_body(_Task).task)
    return {}


@routes.post("/confirm")
def confirm() -> dict[str, Any]:
    with g.desk.opened():
        g.desk.confirm_same_answers()
    return {}


@routes.post("/rule")
def rule() -> dict[str, Any]:
    given = _body(_Rule)
    credit = None if given.percent is None else given.percent / 100
    with g.desk.opened():
        g.desk.rule(Ruling(task=given.task, code=given.code, credit=credit, comment=given.comment, reason=given.reason))
    return {}


@routes.post("/undo")
def undo() -> dict[str, Any]:
    with g.desk.opened():
        change = g.desk.undo(_body(_Undo).index)
    return {"summary": change.summary, "student": change.marks[0].student if change.marks else None}
