"""`grader doctor`"""

import os
import platform

import typer

from grader.core.settings import Limits


def command() -> None:
    """Say which isolation and which fast path this machine has, and how to get the rest."""
    from grader.runner.kernels.machine import CAN_FORK, isolation

    found, limits = isolation(), Limits()
    rows = [("Machine", f"{platform.system()} {platform.release()}, {os.cpu_count()} cores")]
    rows.append(("Python", platform.python_version()))
    if found.available:
        rows.append(("Sandbox", "yes: a submission sees its own folder and the libraries, and has no network"))
    else:
        rows += [
            ("Sandbox", f"no. {found.reason}"),
            ("", "A submission can do all that you can. `check` runs as usual; `grade` needs --no-sandbox."),
            ("", found.remedy),
        ]
    if CAN_FORK:
        rows.append(("Fast path", "yes: kernels are forked from a process that holds the imports"))
    else:
        rows.append(("Fast path", "no: each kernel imports its libraries anew. Forking needs Linux or a container."))
    rows += [
        ("Time", f"{limits.cell_seconds:g} s per cell, {limits.total_seconds:g} s per submission"),
        ("Space", f"{limits.memory_mb} MB of memory, {limits.disk_mb} MB of disk, {limits.processes} processes"),
    ]
    for label, text in rows:
        typer.echo(f"{label:<11}{text}")
