"""`grader demo`: a sample class, really graded."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.options import Lang, Language


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the class and its reports go.")] = Path(
        "demo-results"
    ),
    exercise: Annotated[str, typer.Option(metavar="E", help="A bundled exercise.")] = "linear-regression",
    lang: Lang = Language.en,
) -> None:
    """Grade a sample class of twelve, and say which page to open."""
    from grader.classroom.demo import run_demo
    from grader.cli.progress import progress_bar

    with progress_bar() as progress:
        page = run_demo(out, exercise, lang.value, progress)
    typer.echo(f"Graded the sample class in {out / 'sample-class'}.\nOpen {page}")
