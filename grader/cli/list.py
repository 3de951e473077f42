"""`grader list`: the bundled exercises, with their tasks and points."""

import typer

from grader.cli.options import Lang, Language


def command(lang: Lang = Language.en) -> None:
    """Show the exercises, with their tasks and points."""
    from grader.checking.api import list_exercises
    from grader.messages.words import Words

    for outline in list_exercises():
        words = Words(lang.value, outline)
        typer.secho(f"{outline.name}: {words('title')} ({sum(task.points for task in outline.tasks):g})", bold=True)
        for task in outline.tasks:
            by_hand = f" ({words('list.manual')})" if task.manual else ""
            typer.echo(f"  {task.id:<20}{task.points:>4g}  {words(f'task.{task.id}')}{by_hand}")
        typer.echo()
