"""`grader start`: a starter notebook or module."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.options import DataFile, DataOptions, ExerciseName, Lang, Language, own_data


def command(
    exercise: ExerciseName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write it.")] = Path(),
    lang: Lang = Language.en,
    module: Annotated[bool, typer.Option("--module", help="A .py file instead of a notebook.")] = False,
    solution: Annotated[bool, typer.Option("--solution", help="The worked solution, for teachers.")] = False,
    data: DataFile = None,
    data_option: DataOptions = None,
) -> None:
    """Write a starter notebook or module, and its data."""
    from grader.exercise.loading import load_exercise
    from grader.starter.writing import write_starter

    loaded = load_exercise(exercise, own_data(data, data_option))
    # A check in the notebook could not know of the teacher's own data. A kit holds them.
    typer.echo(write_starter(loaded, out, lang.value, module, solution, source=None if data else exercise))
