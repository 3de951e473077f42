"""`grader review`: a local page for marking prose and overriding marks."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grader grade` wrote.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on this machine; 0 is any free one.")] = 0,
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the page in your browser.")] = True,
) -> None:
    """Mark written answers and override marks, in your browser."""
    import signal
    import threading
    import webbrowser

    from grader.classroom.review.app import open_server
    from grader.classroom.review.desk import Desk

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Desk(folder) as desk:
        server, address = open_server(desk, port)
        print(f"Open {address}\nEvery change is saved at once. Ctrl-C stops.", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()  # returns on Ctrl-C
