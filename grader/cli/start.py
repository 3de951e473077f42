from pathlib import Path
from typing import Annotated

import typer

from grader.cli.options import ExerciseName, Lang, Language


def command(
    exercise: ExerciseName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write it.")] = Path(),
    lang: Lang = Language.en,
    module: Annotated[bool, typer.Option("--module", help="A .py file instead of a notebook.")] = False,
    solution: Annotated[bool, typer.Option("--solution", help="The worked solution, for teachers.")] = False,
) -> None:
    """Write a starter notebook or module, and its data."""
    from grader.exercise import load_exercise
    from grader.starter import write_starter

    typer.echo(write_starter(load_exercise(exercise), out, lang.value, module, solution))
