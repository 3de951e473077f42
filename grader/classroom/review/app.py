"""The review server: who may speak to it, and where it listens."""

import secrets
import socket
from pathlib import Path

import msgspec
from flask import Flask, Response, abort, current_app, g, jsonify, render_template, request
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from grader.classroom.review import actions, pages
from grader.classroom.review.desk import Desk
from grader.classroom.store import Busy
from grader.core.errors import GraderError
from grader.core.text import visible

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:;"
    " style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(desk: Desk, token: str, port: int) -> Flask:
    """The token starts every path. A cookie would also be sent to any other server on this machine."""
    app = Flask(__name__, static_url_path=f"/{token}/static", root_path=str(Path(__file__).parent))
    app.config["MAX_CONTENT_LENGTH"] = 2**20
    app.jinja_env.finalize = lambda value: visible(value) if type(value) is str else value
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    hosts = (f"{LOOPBACK}:{port}", f"localhost:{port}")

    @app.before_request
    def admit() -> None:
        own_origin = f"http://{request.host}"
        if request.host not in hosts or request.headers.get("Origin", own_origin) != own_origin:
            abort(403, "This page answers only to itself, on this machine.")
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the whole address that `grader review` printed.")
        g.desk = desk

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    for blueprint in pages.routes, actions.routes:
        app.register_blueprint(blueprint, url_prefix=f"/{token}")
    for kind in GraderError, msgspec.DecodeError:
        app.register_error_handler(kind, _explain)
    return app


def _explain(error: Exception) -> Response:
    answer = (
        jsonify(error=str(error)) if request.method == "POST" else render_template("refusal.html", error=str(error))
    )
    return current_app.make_response((answer, 409 if isinstance(error, Busy) else 400))


class _Quiet(WSGIRequestHandler):
    def log_request(self, *_: object, **__: object) -> None:
        """Every path holds the token."""


def open_server(desk: Desk, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """A server that listens but does not serve yet, and the address to open. Port 0 is any free one."""
    token = secrets.token_urlsafe(24)
    with socket.create_server((LOOPBACK, port)) as listener:
        port = listener.getsockname()[1]
        app = create_app(desk, token, port)
        server = make_server(LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
    return server, f"http://{LOOPBACK}:{port}/{token}/"
