"""A small exercise with a hook of each kind, and ways to answer it."""

import json
import os
import site
import subprocess
import venv
from pathlib import Path

from grader.exercise.loading import load_exercise
from grader.starter.writing import write_starter

SOLUTION = """# %%
import numpy as np

sample = np.loadtxt("sample.txt")


# %% centre
def centre(values):
    running_total = np.sum(values)
    return running_total / len(values)


# %% offsets
def offsets(values):
    return np.asarray(values) - centre(values)


# %% widest
widest = np.max(offsets(sample))
"""
CHECKS = """from grader.authoring import function, mistake, prose, variables

from . import reading


def samples(rng):
    for size in 3, 8:
        yield (rng.normal(5, 2, size).round(2),)


ONE_SHORT = mistake("one-short", {"len(values)": "(len(values) - 1)"}, "Divided by one too few.", "Count.", credit=0.9)
TASKS = [
    function("centre", "centre", 4, samples, [ONE_SHORT]),
    function("offsets", "offsets", 3, samples, view=reading.in_order),
    variables("widest", "widest", 2),
    prose("why", 1),
]
"""
READING = """from grader.reading import numbers


def in_order(output, values):
    return sorted(numbers(output))
"""
STATEMENT = """# Spread

Of a sample.

## The centre {#centre}

The mean.

## Offsets {#offsets}

From the mean, in any order.

## The widest {#widest}

The largest offset.

## Why {#why}

Explain.
"""
START = 'import numpy as np\nsample = np.loadtxt("sample.txt")'
CENTRE = "def centre(v):\n    return sum(v) / len(v)"
ONE_SHORT = "def centre(v):\n    return sum(v) / (len(v) - 1)"
OFFSETS = "def offsets(v):\n    return (v - centre(v))[::-1]"
WIDEST = "widest = offsets(sample).max()"
RIGHT = [START, CENTRE, OFFSETS, WIDEST]
WRONG = [START, ONE_SHORT, OFFSETS, WIDEST]


def write_exercise(folder: Path, **texts: str) -> Path:
    (folder / "data").mkdir(parents=True)
    files = {"solution": SOLUTION, "checks": CHECKS, "reading": READING, "notes": "TEACHERS_OWN_NOTE = 1\n", **texts}
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text, "utf-8")
    (folder / "statement.en.md").write_text(STATEMENT, "utf-8")
    (folder / "data" / "sample.txt").write_text("1\n2\n4\n9\n")
    return folder


def write_notebook(path: Path, cells: list[str], ran: bool = False) -> Path:
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": 1 if ran else None}
    notebook = {"cells": [{**blank, "source": cell.splitlines(True)} for cell in cells], "metadata": {}}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**notebook, "nbformat": 4, "nbformat_minor": 4}, indent=1), "utf-8")
    return path


def solve(exercise: str, starter: Path, scratch: Path) -> None:
    starter.write_bytes(write_starter(load_exercise(exercise), scratch, solved=True).read_bytes())


class Environment:
    """A new virtual environment. It borrows this one's libraries, so that no network is needed."""

    def __init__(self, folder: Path) -> None:
        venv.create(folder, symlinks=os.name != "nt")
        self.bin = folder / ("Scripts" if os.name == "nt" else "bin")
        own = self.run("python", "-c", "import site; print(site.getsitepackages()[-1 if site.os.name == 'nt' else 0])")
        # A folder named in a .pth file has its own .pth files left unread, so an editable install does not come along.
        Path(own.stdout.strip(), "libraries.pth").write_text("\n".join(site.getsitepackages()))
        if self.run("python", "-m", "pip", "--version").returncode:
            self.run("python", "-m", "ensurepip").check_returncode()

    def run(self, program: str, *args: object, cwd: Path | None = None, **more: str) -> subprocess.CompletedProcess:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "PYTEST"))}
        environment = {
            **inherited,
            "PIP_NO_INDEX": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PYTHONUTF8": "1",
            **more,
        }
        command = [str(self.bin / program), *map(str, args)]
        return subprocess.run(
            command, cwd=cwd or self.bin, env=environment, capture_output=True, encoding="utf-8", timeout=300
        )

    def install(self, folder: Path) -> "Environment":
        # The borrowed libraries include the record of the full installation, which would satisfy requirements.txt.
        own = "--ignore-installed", "--no-deps", *sorted(folder.glob("*.whl"))
        done = self.run("python", "-m", "pip", "install", "--no-compile", *own, cwd=folder)
        assert done.returncode == 0, done.stderr
        return self
