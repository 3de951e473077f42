"""Arguments and options that several commands share."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from grader.core.settings import Limits


class Language(str, Enum):
    en = "en"
    es = "es"
    it = "it"


DEFAULT_LIMITS = Limits()

ExerciseName = Annotated[
    str, typer.Argument(metavar="EXERCISE", help="A solution notebook, a bundled name, or a folder.")
]
Lang = Annotated[Language, typer.Option("--lang", help="The students' language.")]
CellTimeout = Annotated[float, typer.Option("--cell-timeout", min=0.1, metavar="S", help="Seconds for one cell.")]
Timeout = Annotated[float, typer.Option("--timeout", min=0.1, metavar="S", help="Seconds for a whole submission.")]
Memory = Annotated[int, typer.Option("--memory", min=64, metavar="MB", help="Memory for one submission.")]
Search = Annotated[bool, typer.Option("--search/--no-search", help="Look for the line of each mistake.")]
FREE_FORM = "Give a right answer full marks, whatever its name and form."
FreeForm = Annotated[bool, typer.Option("--free-form", help=FREE_FORM)]
DataFile = Annotated[Path | None, typer.Option("--data", metavar="FILE", help="Your own table, as CSV or xlsx.")]
DataOptions = Annotated[
    list[str] | None,
    typer.Option("--data-option", metavar="KEY=VALUE", help="How to read it, such as target=USD. May be repeated."),
]


def own_data(file: Path | None, options: list[str] | None) -> dict[str, str]:
    """The two options above, as `load_exercise` takes them."""
    if options and not file:
        raise typer.BadParameter("--data-option needs --data.")
    if not all("=" in option for option in options or []):
        raise typer.BadParameter("--data-option is written KEY=VALUE.")
    pairs = (option.partition("=") for option in options or [])
    return {**{key.strip(): value for key, _, value in pairs}, "file": str(file.absolute())} if file else {}
