"""`grader export`: marks and feedback, ready for Canvas or Moodle."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from grader.core.text import visible


class Target(str, Enum):
    canvas = "canvas"
    moodle = "moodle"


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grader grade` wrote.")],
    to: Annotated[Target, typer.Option(help="The system that the sheet came from.")],
    sheet: Annotated[Path, typer.Option(metavar="FILE", help="Canvas's gradebook, or Moodle's grading worksheet.")],
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The Canvas assignment's name or number.")] = None,
    unmarked_as_zero: Annotated[
        bool, typer.Option("--unmarked-as-zero", help="Count unmarked prose and ungraded tasks as 0.")
    ] = False,
    absent_as_zero: Annotated[bool, typer.Option("--absent-as-zero", help="Give 0 to who handed in nothing.")] = False,
    drafts: Annotated[bool, typer.Option("--drafts", help="Count drafts that were never submitted to Moodle.")] = False,
) -> None:
    """Fill a copy of the grade sheet, and zip the feedback for upload."""
    from grader.classroom.export import export_class

    exported = export_class(
        folder,
        "canvas" if to is Target.canvas else "moodle",
        sheet,
        column=column,
        unmarked_as_zero=unmarked_as_zero,
        absent_as_zero=absent_as_zero,
        drafts=drafts,
    )
    for notice in exported.notices:
        print(visible(notice))
    print(visible(f'Marks filled in under "{exported.column}": {exported.filled:,}. Upload {exported.sheet}'))
    print(f"Reports zipped: {exported.reports:,}. Upload {exported.feedback}")
    for advice in exported.advice:
        print(advice)
