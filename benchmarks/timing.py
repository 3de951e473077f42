"""What the benchmarks share: the clock, the conditions, and our own command."""

import compileall
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cohort import EXERCISE

import grader
from grader.exercise.bundled import bundled_exercises

CORES = len(os.sched_getaffinity(0))
GRADER = [sys.executable, "-m", "grader"]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
LONGEST_SECONDS = 3600


def prepare(scratch: Path) -> None:
    """Compile bytecode, as an install does, and start from an empty key cache and no resident process."""
    for folder in [Path(grader.__file__).parent, *(each.parent for each in bundled_exercises()[EXERCISE])]:
        compileall.compile_dir(folder, quiet=1)
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    os.environ["TMPDIR"] = str(scratch)  # the resident process ends when this folder is removed
    os.environ.pop("THETACHECK_KEEP_ALIVE", None)


def run(command: list, codes: tuple[int, ...] = (0,), **options) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=LONGEST_SECONDS, **options)
    if done.returncode not in codes:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def timed(function, *args, **options):
    """The wall seconds of a call, and what it returns."""
    start = time.perf_counter()
    value = function(*args, **options)
    return time.perf_counter() - start, value


def side_by_side(function, shards: list) -> list:
    with ThreadPoolExecutor(len(shards)) as pool:
        return list(pool.map(function, shards))


def grade_command(inbox: Path, out: Path, search: bool, *more: str) -> list:
    return [*GRADER, "grade", EXERCISE, inbox, "--out", out, "--search" if search else "--no-search", *more]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---", *["---:"] * (len(header) - 1)], *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
