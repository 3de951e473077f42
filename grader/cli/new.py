from pathlib import Path
from typing import Annotated

import typer

from grader.core.errors import GraderError

SCAFFOLD = Path(__file__).parent.parent / "scaffold"


def command(name: Annotated[Path, typer.Argument(metavar="NAME", help="The new exercise's folder.")]) -> None:
    """Write a small exercise that passes `verify`, to change into your own."""
    from grader.exercise.bundled import bundled_exercises

    # Commands and starters would take the name to mean the bundled one.
    if name.resolve().name in bundled_exercises():
        raise GraderError(f"A bundled exercise is called {name.resolve().name}. Choose another name.")
    if name.exists() and (name.is_file() or any(name.iterdir())):
        raise GraderError(f"{name} exists already, and was left as it is.")
    name.mkdir(parents=True, exist_ok=True)
    for template in SCAFFOLD.glob("*.template"):
        (name / template.stem).write_bytes(template.read_bytes())
    typer.echo(f"Wrote {name}. Edit its statement, solution and checks, then run: grader verify {name}")
