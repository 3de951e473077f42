import time
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from grader.cli.options import (
    DEFAULT_LIMITS,
    CellTimeout,
    DataFile,
    DataOptions,
    FreeForm,
    Language,
    Memory,
    Search,
    Timeout,
    own_data,
)
from grader.core.model import Outline, Result
from grader.core.settings import Limits, Settings

WATCH_SECONDS = 0.1


def command(
    file: Annotated[Path, typer.Argument(help="A notebook or a module.")],
    exercise: Annotated[
        str | None, typer.Option(metavar="E", help="Its exercise, if the file does not show it.")
    ] = None,
    lang: Annotated[Language | None, typer.Option(help="The report's language. Default: the kit's, or en.")] = None,
    json: Annotated[Path | None, typer.Option(metavar="F", help="Write the result as JSON.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="F", help="Write the report as a page.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="F", help="Write JUnit XML.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again at every save, until Ctrl-C.")] = False,
    search: Search = True,
    cell_timeout: CellTimeout = DEFAULT_LIMITS.cell_seconds,
    timeout: Timeout = DEFAULT_LIMITS.total_seconds,
    memory: Memory = DEFAULT_LIMITS.memory_mb,
    data: DataFile = None,
    data_option: DataOptions = None,
    free_form: FreeForm = False,
) -> None:
    """Check one submission. Exits with 0 if no automatic point is lost, and with 1 if some are."""
    from grader.checking.api import check_with, exercise_for, exit_code
    from grader.exercise.loading import load_exercise
    from grader.grading.pipeline import Grader

    file = file.absolute()
    if file.resolve() in [path.resolve() for path in (json, html, junit) if path]:
        raise typer.BadParameter("a report cannot be written over the submission.")
    limits = Limits(cell_seconds=cell_timeout, total_seconds=timeout, memory_mb=memory)
    loaded = load_exercise(exercise) if exercise else exercise_for(file, limits)
    if own := own_data(data, data_option):
        loaded = load_exercise(exercise or loaded.name, own)
    settings = Settings(limits=limits, lang=lang.value if lang else loaded.lang, search=search, free_form=free_form)
    with Grader(loaded, settings) as grader:
        while True:
            saved = _saved_at(file)
            result = check_with(grader, file)
            _report(result, loaded.outline, json, html, junit)
            if not watch:
                raise typer.Exit(exit_code(result))
            typer.echo(grader.words("check.watching"))
            while _saved_at(file) in (saved, None):  # some editors save by deleting and renaming
                time.sleep(WATCH_SECONDS)


def _saved_at(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return None


def _report(result: Result, outline: Outline, json: Path | None, html: Path | None, junit: Path | None) -> None:
    from grader.core.text import visible
    from grader.reports import junit as junit_report
    from grader.reports import page, terminal

    if result.unreadable:
        typer.echo(f"grader: {visible(result.unreadable.message)}", err=True)
    else:
        terminal.show(result, outline)
    for fault in {
        f.repair for f in [*result.findings, *(f for task in result.tasks for f in task.findings)] if f.repair
    }:
        typer.echo(visible(fault), err=True)
    renderers = {
        json: lambda: msgspec.json.format(msgspec.json.encode(result).decode()),
        html: lambda: page.report_page(result, outline),
        junit: lambda: junit_report.junit_xml(result, outline),
    }
    for path, render in renderers.items():
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(render(), encoding="utf-8")
