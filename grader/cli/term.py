"""`grader term`: one gradebook over several graded assignments."""

from pathlib import Path
from typing import Annotated

import typer

from grader.core.text import visible


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders that `grader grade` wrote.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where term.csv and term.html go.")] = Path(),
    weight: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=NUMBER", help="An assignment's weight, by its folder's name. Default: all alike."),
    ] = None,
) -> None:
    """Add up a term's assignments, and list each student's recurring mistakes."""
    from grader.classroom.term import grade_term

    term = grade_term(folders, out, dict(map(_weight, weight or [])))
    for notice in term.notices:
        print(visible(notice))
    print(visible("Weights: " + ", ".join(f"{one.name} {100 * one.weight:.3g}%" for one in term.assignments) + "."))
    open_rows = sum(not row.is_complete(term.assignments) for row in term.rows)
    print(f"Students: {len(term.rows):,}, of whom {open_rows:,} have an incomplete total. Missing work counts as 0.")
    print(f"Wrote {term.sheet}\nOpen {term.page}")


def _weight(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        if name:
            return Path(name).as_posix(), float(number.removesuffix("%").replace(",", "."))
    except ValueError:
        pass
    raise typer.BadParameter(f"--weight is written NAME=NUMBER, such as hw1=30, not {text}.")
