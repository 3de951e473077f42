"""`grader review`: pages for marking prose and overriding marks, for one marker or several."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from grader.core.text import visible


class SplitBy(str, Enum):
    question = "question"
    student = "student"


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grader grade` wrote.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 is that of the markers' links, or any free one.")] = 0,
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the page in your browser.")] = True,
    marker: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=TASK,...]", help="A marker, who gets a personal link. May be repeated."),
    ] = None,
    split: Annotated[SplitBy | None, typer.Option(help="How markers share the work. Default: by question.")] = None,
    hide_names: Annotated[
        bool | None, typer.Option("--hide-names/--show-names", help="Show pseudonyms in place of students' names.")
    ] = None,
    alone: Annotated[bool, typer.Option("--alone", help="Forget the markers, and end their links.")] = False,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    url: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where markers reach it, if by a proxy.")] = None,
) -> None:
    """Mark written answers and override marks, in your browser. DIR remembers who marks, and how."""
    import signal
    import sys
    import threading
    import webbrowser

    from grader.classroom.review.app import open_server
    from grader.classroom.review.questions import load_questions
    from grader.classroom.review.session import ReviewSession

    if alone and marker:
        raise typer.BadParameter("--alone and --marker exclude each other.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    session = ReviewSession(folder)
    if sys.stderr.isatty():
        print("Reading the questions and model answers...", file=sys.stderr)
    session.questions = load_questions(session.store)
    with session:
        with session.opened():
            team = session.team
            if marker or alone:
                team.appoint(marker or [], session.written_questions())
            if split:
                team.split_by("student" if split is SplitBy.student else "question")
            team.hide_names = team.hide_names if hide_names is None else hide_names
            server, address = open_server(session, port or (team.port if team.markers else 0), host, url)
            team.port = server.port if team.markers else 0
            session.share_out()
            team.save(session.store)
        lines = [f"Open {address}", *(f"For {one.name} alone: {server.url}/{one.token}/" for one in team.markers)]
        if server.is_unencrypted:
            lines.append("This is plain HTTP: whoever can watch this network can read the work and use the links.")
        elif team.markers and server.url == server.own_url and host == "127.0.0.1":
            lines.append("These links open only on this machine, or through a tunnel to it. See --host.")
        print(*map(visible, lines), "Every change is saved at once. Ctrl-C stops.", sep="\n", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
