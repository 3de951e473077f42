"""`grader new`: the files of a new exercise."""

from pathlib import Path
from typing import Annotated

import typer

from grader.core.errors import GraderError

SCAFFOLD = Path(__file__).parent.parent / "scaffold"


def command(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The new exercise's folder.")],
    notebook: Annotated[
        Path | None, typer.Option("--from", metavar="NOTEBOOK", help="Your solution notebook, to add mistakes to.")
    ] = None,
) -> None:
    """Write an exercise's folder: from your solution notebook, or a small one to change into your own."""
    from grader.exercise.bundled import bundled_exercises

    # Commands and starters would take the name to mean the bundled one.
    if name.resolve().name in bundled_exercises():
        raise GraderError(f"A bundled exercise is called {name.resolve().name}. Choose another name.")
    if name.exists() and (name.is_file() or any(name.iterdir())):
        raise GraderError(f"{name} exists already, and was left as it is.")
    if notebook:
        from grader.starter.folder import folder_of

        files, to_edit = folder_of(notebook), "Add conventions and mistakes to its checks.py"
    else:
        files = {template.stem: template.read_bytes() for template in SCAFFOLD.glob("*.template")}
        to_edit = "Edit its statement, solution and checks"
    for file, content in files.items():
        (name / file).parent.mkdir(parents=True, exist_ok=True)
        (name / file).write_bytes(content)
    typer.echo(f"Wrote {name}. {to_edit}, then run: grader verify {name}")
