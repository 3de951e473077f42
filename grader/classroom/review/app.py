"""The review's web application, and who may speak to it."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from flask import Flask, Response, abort, current_app, g, jsonify, render_template, request
from werkzeug.exceptions import HTTPException

from grader.classroom.review import actions, pages, question_pages, work_pages
from grader.classroom.review.conflicts import Conflict
from grader.classroom.review.markers import lead_marker, new_token
from grader.classroom.review.server import LOOPBACK, ReviewServer
from grader.classroom.review.session import ReviewSession
from grader.classroom.store import Busy
from grader.core.errors import GraderError
from grader.core.text import visible
from grader.reports.templating import asset, with_code

FOLDER = Path(__file__).parent
# Named here, because `mimetypes` asks the Windows registry, which may call a script plain text.
STATIC_TYPES = {".js": "text/javascript", ".css": "text/css"}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:;"
    " style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
EXPIRED = (
    "This link does not work any more, or is not whole. If `grader review` was restarted,"
    " open the address that it printed. What was saved is kept."
)


def create_app(desk: ReviewSession, token: str, port: int, url: str | None = None) -> Flask:
    """A marker's token starts every path. A cookie would also be sent to any other server on this machine.

    `token` is that of whoever started the review. `url` is where others reach it, if they can.
    """
    session = desk  # the argument keeps its released name
    app = Flask(__name__, static_folder=None, root_path=str(FOLDER))
    app.config["MAX_CONTENT_LENGTH"] = 2**20
    app.jinja_env.finalize = lambda value: visible(value) if type(value) is str else value
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters["with_code"] = with_code
    origins = {f"http://{LOOPBACK}:{port}", f"http://localhost:{port}", *([url] if url else [])}
    hosts, lead = {urlsplit(origin).netloc for origin in origins}, lead_marker(token)

    @app.url_value_preprocessor
    def take_token(_: str | None, values: dict[str, Any] | None) -> None:
        (values or {}).pop("token", None)

    @app.url_defaults
    def put_token(_: str, values: dict[str, Any]) -> None:
        values["token"] = g.marker.token

    @app.before_request
    def admit() -> None:
        if request.host.lower() not in hosts or request.headers.get("Origin", min(origins)) not in origins:
            abort(403, "This page answers only to itself, at the address that `grader review` printed.")
        given = request.path.split("/")[1].encode()
        known = [one for one in (lead, *session.team.markers) if secrets.compare_digest(given, one.token.encode())]
        g.marker, g.session = known[0] if known else abort(403, EXPIRED), session

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    app.add_url_rule("/<token>/static/<name>", "static", _static)
    app.add_url_rule("/<token>/shared.css", "shared_style", _shared_style)
    for module in pages, question_pages, work_pages, actions:
        app.register_blueprint(module.routes, url_prefix="/<token>")
    for kind in GraderError, msgspec.DecodeError, HTTPException:
        app.register_error_handler(kind, _explain)
    return app


def _static(name: str) -> Response:
    path = next((path for path in (FOLDER / "static").iterdir() if path.name == name), None) or abort(404)
    return Response(path.read_bytes(), mimetype=STATIC_TYPES[path.suffix])


def _shared_style() -> Response:
    return Response(asset("task.css") + asset("page.css"), mimetype="text/css")


def _explain(error: Exception) -> Response:
    said, status = str(error), 409 if isinstance(error, Busy | Conflict) else 400
    if isinstance(error, HTTPException):
        said, status = error.description or error.name, error.code or 400
    if request.method == "POST" or request.accept_mimetypes.best == "application/json":
        answer: Any = jsonify(error=said, **({"now": error.now} if isinstance(error, Conflict) else {}))
    elif "marker" in g:
        answer = render_template("refusal.html", error=said)
    else:
        answer = Response(said, mimetype="text/plain")
    return current_app.make_response((answer, status))


def open_server(
    desk: ReviewSession, port: int = 0, host: str = LOOPBACK, url: str | None = None
) -> tuple[ReviewServer, str]:
    """A server that listens but does not serve yet, and the address to open. Port 0 is any free one."""
    server, token = ReviewServer(host, port, url), new_token()
    server.mount(create_app(desk, token, server.port, server.url))
    return server, f"{server.own_url}/{token}/"
