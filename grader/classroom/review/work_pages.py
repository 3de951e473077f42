"""The review's pages that show students' files: one student's work, its download, and two alike side by side."""

import io
import threading
from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, current_app, g, request, send_file

from grader.classroom.likeness import Likeness, alike_lines, compare_class, read_code
from grader.classroom.review.notebook import ShownCell, annotate, cells_of
from grader.classroom.review.rendering import page, render
from grader.classroom.review.session import ReviewSession
from grader.core.errors import GraderError

routes = Blueprint("work", __name__)
MOST_HELPERS = 20
MOST_PAIRS = 200
_comparing = threading.Lock()


def _chosen(session: ReviewSession) -> tuple[str, str]:
    """The student, and the attempt: by default the one that counts."""
    student = session.names.student(request.args["name"])
    submission = request.args.get("attempt") or session.book.records[student].submission
    if not submission.isalnum():
        abort(404)
    return student, submission


def _cells(session: ReviewSession, student: str, submission: str, name: str) -> list[ShownCell]:
    cells = cells_of(name, session.attempts.read(student, submission, name) or b"")
    for cell in cells:
        cell.source, cell.output = (session.names.masked(student, text) for text in (cell.source, cell.output))
    return cells


@page(routes, "/work")
def work(session: ReviewSession) -> str:
    if not session.book.records[session.names.student(request.args["name"])].submission:
        raise GraderError("No file of this hand-in could be opened.")
    student, submission = _chosen(session)
    attempt, files = session.attempts.get(student, submission), session.attempts.names(student, submission)
    counts, shown = submission == session.book.records[student].submission, []
    if attempt and files:
        result = session.results[student] if counts else attempt.result and session.book.words.retell(attempt.result)
        result = result and session.names.masked_result(result)
        helpers = [name for name in files if name.endswith(".py") and name != attempt.file][:MOST_HELPERS]
        for name in attempt.file, *helpers:
            cells, is_answer = _cells(session, student, submission, name), name == attempt.file
            place = None if is_answer else name.removeprefix(f"{PurePosixPath(attempt.file).parent}/")
            annotate(cells, result, attempt.figures or [] if is_answer else [], place)
            shown.append((name, cells))
    values = {"attempts": session.attempts.of(student), "submission": submission, "files": files, "shown": shown}
    return render("work.html", student=student, counts=counts, **values)


@page(routes, "/download")
def download(session: ReviewSession) -> Response:
    """`file` is a place in the attempt's list of files, by default that of the answer."""
    student, submission = _chosen(session)
    attempt, files = (
        session.attempts.get(student, submission),
        dict(enumerate(session.attempts.names(student, submission))),
    )
    name = files.get(request.args.get("file", -1, type=int), attempt.file if attempt else "")
    if (content := session.attempts.read(student, submission, name)) is None:
        raise GraderError("This folder does not hold that file. Run `grader grade` into it once more.")
    own_name = PurePosixPath(session.names.file(student, name)).name
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=own_name)


def _likenesses(session: ReviewSession) -> list[Likeness]:
    """Reading a whole class takes a while, so it is done once, and while others go on marking."""
    with session.opened():
        book = session.book
    with _comparing:
        kept = current_app.extensions.get("likeness")
        if not kept or kept[0] is not book:
            code = (
                (student, read_code(session.attempts, student, record.submission, record.result.file))
                for student, record in book.records.items()
            )
            results = {student: record.result for student, record in book.records.items()}
            found = compare_class(code, results, session.questions.starter)
            pairs = [pair for pair in found if not book.owners.are_teammates(*pair.students)]
            kept = current_app.extensions["likeness"] = book, pairs
    return list(kept[1])


@routes.get("/likeness")
def likeness() -> str:
    pairs = _likenesses(g.session)
    with g.session.opened():
        records = g.session.book.records
        unread = sum(not g.session.attempts.names(one, record.submission) for one, record in records.items())
        return render("likeness.html", pairs=pairs[:MOST_PAIRS], more=len(pairs[MOST_PAIRS:]), unread=unread)


@routes.get("/likeness/pair")
def pair() -> str:
    session, pairs = g.session, _likenesses(g.session)
    with session.opened():
        students = {session.names.student(request.args[side]) for side in ("a", "b")}
        found = next((pair for pair in pairs if set(pair.students) == students), None) or abort(404)
        sides = []
        for student in found.students:
            record = session.book.records[student]
            code = read_code(session.attempts, student, record.submission, record.result.file)
            shown = {place: session.names.masked(student, text) for place, text in code.items()}
            sides.append((student, shown, alike_lines(code, found.runs)))
        return render("pair.html", pair=found, sides=sides)
