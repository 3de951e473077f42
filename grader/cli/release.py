"""`grader release`: a kit for students, and its autograders."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.options import DataFile, DataOptions, ExerciseName, FreeForm, Lang, Language, own_data


def command(
    exercise: ExerciseName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the kit goes. Students see all of it.")],
    lang: Lang = Language.en,
    module: Annotated[bool, typer.Option("--module", help="A .py file instead of a notebook.")] = False,
    course: Annotated[Path | None, typer.Option(metavar="FILE", help="The marking scheme, course.toml.")] = None,
    data: DataFile = None,
    data_option: DataOptions = None,
    classroom50: Annotated[
        Path | None, typer.Option("--classroom50", metavar="DIR", help="Also write a Classroom 50 autograder.")
    ] = None,
    gradescope: Annotated[
        Path | None, typer.Option(metavar="ZIP", help="Also write a Gradescope autograder. It holds the solution.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Write over an earlier release.")] = False,
    free_form: FreeForm = False,
    open: Annotated[bool, typer.Option("--open", help="Include the solution, for self-study.")] = False,
) -> None:
    """Write the students' kit, which holds no solution and is ready to be a template repository."""
    from rich.console import Console

    from grader.kit.release import release

    if not course and Path("course.toml").exists():
        typer.echo("course.toml is not used. To use it, add: --course course.toml")
    with Console(stderr=True).status("Working out the key. The first time, this can take a minute or two."):
        release(
            exercise,
            out,
            lang=lang.value,
            module=module,
            course=course,
            data=own_data(data, data_option),
            classroom50=classroom50,
            gradescope=gradescope,
            replace=replace,
            free_form=free_form,
            open=open,
        )
    typer.echo(f"For students{', with the solution, its hidden tests and its mark schemes' if open else ''}: {out}")
    if classroom50:
        typer.echo(f"For Classroom 50, as CLASSROOM/autograders/ASSIGNMENT: {classroom50}")
    if gradescope:
        typer.echo(f"For Gradescope, and never for students: {gradescope}")
