"""Times `grader grade` on a class and on a larger one, with the sandbox on and the search off, on Linux.

python benchmarks/scaling.py [--counts 100 1000]
"""

import argparse
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from cohort import EXERCISE, make_class, write_class
from timing import CORES, LONGEST_SECONDS, grade_command, prepare, print_table, timed

from grader.classroom.store import Store
from grader.exercise.loading import load_exercise


def peak_megabytes(command: list, folder: Path) -> float:
    """Run the command, and follow its own process's high-water mark. (`ru_maxrss` would count this process too.)"""
    peak, deadline = 0, time.monotonic() + LONGEST_SECONDS
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError):
                if mark := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                    peak = int(mark[1])
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"grader grade exited with {process.returncode}.")
    return peak * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--counts", type=int, nargs="+", default=[100, 1000], help="the classes' sizes")
    counts = parser.parse_args().counts
    runs = []
    with TemporaryDirectory() as name:
        scratch = Path(name)
        prepare(scratch)
        submissions = make_class(load_exercise(EXERCISE), max(counts))
        for number, count in enumerate([counts[0], *counts]):
            inbox, out = write_class(submissions[:count], scratch / f"class-{number}"), scratch / f"out-{number}"
            runs.append((count, *timed(peak_megabytes, grade_command(inbox, out, search=False), scratch)))
            if len(Store(out).students()) != count:
                sys.exit(f"Not all of the {count} submissions were graded.")
    del runs[0]  # it warmed the caches, which would otherwise flatter the ratio
    print(f"{CORES} cores, sandbox on, search off, warm key cache.\n")
    print_table(
        ["Submissions", "Wall s", "This ÷ first", "Peak MB of the grading process"],
        [[f"{count:,}", f"{s:.2f}", f"{s / runs[0][1]:.1f}", f"{peak:.0f}"] for count, s, peak in runs],
    )


if __name__ == "__main__":
    main()
