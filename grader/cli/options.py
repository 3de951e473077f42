"""Arguments and options that several commands share."""

from enum import Enum
from typing import Annotated

import typer

from grader.settings import Limits


class Language(str, Enum):
    en = "en"
    es = "es"
    it = "it"


DEFAULT_LIMITS = Limits()

ExerciseName = Annotated[str, typer.Argument(metavar="EXERCISE", help="A bundled exercise's name, or a folder.")]
Lang = Annotated[Language, typer.Option("--lang", help="The students' language.")]
CellTimeout = Annotated[float, typer.Option("--cell-timeout", min=0.1, metavar="S", help="Seconds for one cell.")]
Timeout = Annotated[float, typer.Option("--timeout", min=0.1, metavar="S", help="Seconds for a whole submission.")]
Memory = Annotated[int, typer.Option("--memory", min=64, metavar="MB", help="Memory for one submission.")]
Search = Annotated[bool, typer.Option("--search/--no-search", help="Look for the line of each mistake.")]
