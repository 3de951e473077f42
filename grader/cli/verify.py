"""`grader verify`: proves that an exercise grades right."""

from collections import Counter
from typing import Annotated

import typer

from grader.cli.options import DataFile, DataOptions, ExerciseName, own_data


def command(
    exercise: ExerciseName,
    mutants: Annotated[bool, typer.Option(help="Also try small automatic changes of the solution.")] = True,
    data: DataFile = None,
    data_option: DataOptions = None,
) -> None:
    """List an exercise's tasks, prove that it grades right, and say what to improve. Exits with 1 for a fault."""
    from grader.exercise.loading import load_exercise
    from grader.verify.advice import advice, listing
    from grader.verify.proofs import Proof, grouped, verify

    tried: Counter[str] = Counter()
    faults = explained = 0
    survivors: list[Proof] = []
    loaded = load_exercise(exercise, own_data(data, data_option))
    typer.echo("\n".join(listing(loaded)))
    for proof in verify(loaded, mutants):
        tried[proof.kind] += 1
        explained += bool(proof.remark)
        if proof.survived:
            survivors.append(proof)
        elif proof.fault:
            faults += 1
            typer.secho(f"FAULT {proof.kind} {proof.name}\n    {proof.fault}", fg="red")
        elif proof.remark:
            typer.echo(f"survivor {proof.name}\n    {proof.remark}")
    for text in grouped(survivors):
        faults += 1
        typer.secho(f"FAULT {text}", fg="red")
    if to_do := list(advice(loaded, mutants)):
        typer.echo("\n".join(["Worth a look:", *(f"- {text}" for text in to_do)]))
    counts = ", ".join(f"{tried[kind]} {kind}s" for kind in ("solution", "starter", "convention", "mistake", "mutant"))
    typer.echo(f"{loaded.name}: tried {counts}; {explained} survivors explained, {faults} faults.")
    raise typer.Exit(int(bool(faults)))
