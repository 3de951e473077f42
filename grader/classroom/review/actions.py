"""The requests that change marks. Each takes JSON, and answers once the change is on disk."""

from typing import Any, TypeVar

import msgspec
from flask import Blueprint, abort, g, request
from msgspec import UNSET, Struct, UnsetType

from grader.classroom.marks import Change
from grader.classroom.review.rendering import summary_of
from grader.core.errors import GraderError

routes = Blueprint("actions", __name__)
Body = TypeVar("Body")
Saw = dict[str, str | float | None] | None  # the fields as the page showed them


class _MarkRequest(Struct):
    student: str
    task: str
    submission: str | None = None
    points: float | None | UnsetType = UNSET
    comment: str | UnsetType = UNSET
    reason: str | None | UnsetType = UNSET
    confirm: bool = False
    saw: Saw = None


class _RulingRequest(Struct):
    task: str
    code: str
    percent: float | None | UnsetType = UNSET
    comment: str | UnsetType = UNSET
    reason: str | UnsetType = UNSET
    saw: Saw = None


class _MatchRequest(Struct):
    person: str
    student: str | UnsetType = UNSET
    saw: Saw = None


class _ZeroRequest(Struct):
    task: str
    students: list[str] | None = None


class _UndoRequest(Struct):
    index: int | None = None


@routes.before_request
def _only_json() -> None:
    if not request.is_json:
        abort(415)


def _body(kind: type[Body]) -> Body:
    return msgspec.json.decode(request.get_data(), type=kind)


def _given(body: _MarkRequest | _RulingRequest, number: str) -> dict[str, Any]:
    """The fields that the request sets. One that names neither a field nor what it saw clears them."""
    given = {name: value for name in (number, "comment", "reason") if (value := getattr(body, name)) is not UNSET}
    if body.reason is None:
        del given["reason"]
    return given if given or body.saw is not None else {number: None, "comment": ""}


@routes.post("/mark")
def mark() -> dict[str, Any]:
    body = _body(_MarkRequest)
    if body.submission is None and "work" not in (body.saw or {}):
        raise GraderError("A mark must name the work that it saw.")
    with g.session.opened():
        student = g.session.names.student(body.student)
        if body.submission is not None:
            g.session.check_submission(student, body.task, body.submission)
        given = {} if body.confirm and body.saw is None else _given(body, "points")
        return {"index": g.session.edit_mark(student, body.task, given, body.saw, g.marker.name, body.confirm)}


@routes.post("/zero-blank")
def zero_blank() -> dict[str, Any]:
    body = _body(_ZeroRequest)
    with g.session.opened():
        named = None if body.students is None else list(map(g.session.names.student, body.students))
        students = g.session.share_of(g.marker, body.task) if named is None else named
        return {"index": g.session.zero_blank(body.task, students, g.marker.name)}


@routes.post("/confirm")
def confirm() -> dict[str, Any]:
    with g.session.opened():
        return {"index": g.session.confirm_same_answers(g.marker.name)}


@routes.post("/rule")
def rule() -> dict[str, Any]:
    body = _body(_RulingRequest)
    with g.session.opened():
        return {"index": g.session.edit_ruling(body.task, body.code, _given(body, "percent"), body.saw, g.marker.name)}


@routes.post("/match")
def match() -> dict[str, Any]:
    body = _body(_MatchRequest)
    with g.session.opened():
        if g.session.names.hidden:
            raise GraderError("People cannot be matched while names are hidden.")
        if body.student is UNSET:
            return {"index": None}
        return {"index": g.session.edit_match(body.person, body.student, body.saw, g.marker.name)}


@routes.post("/undo")
def undo() -> dict[str, Any]:
    with g.session.opened():
        before = _state()
        return _told(g.session.undo(_body(_UndoRequest).index, g.marker), before)


@routes.post("/redo")
def redo() -> dict[str, Any]:
    with g.session.opened():
        before = _state()
        return _told(g.session.redo(_body(_UndoRequest).index, g.marker), before)


def _state() -> object:
    journal = g.session.book.journal
    return dict(journal.marks), dict(journal.rulings), dict(journal.matches)


def _told(change: Change, before: object) -> dict[str, Any]:
    student = g.session.names.shown(change.marks[0].student) if change.marks else None
    return {"summary": summary_of(change), "student": student, "overtaken": _state() == before}
