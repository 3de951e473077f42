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
    """Prove that an exercise grades right. Exits with 1 if it does not."""
    from grader.exercise.loading import load_exercise
    from grader.verify.proofs import verify

    tried: Counter[str] = Counter()
    faults = survivors = 0
    loaded = load_exercise(exercise, own_data(data, data_option))
    for proof in verify(loaded, mutants):
        tried[proof.kind] += 1
        faults += bool(proof.fault)
        survivors += bool(proof.remark)
        if proof.fault:
            typer.secho(f"FAULT {proof.kind} {proof.name}\n    {proof.fault}", fg="red")
        elif proof.remark:
            typer.echo(f"survivor {proof.name}\n    {proof.remark}")
    counts = ", ".join(f"{tried[kind]} {kind}s" for kind in ("solution", "starter", "convention", "mistake", "mutant"))
    typer.echo(f"{loaded.name}: tried {counts}; {survivors} survivors explained, {faults} faults.")
    raise typer.Exit(int(bool(faults)))
