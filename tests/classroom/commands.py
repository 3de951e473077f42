"""Run the `grader` command as a teacher does, with the real grader or the fake one."""

import subprocess
import sys
from contextlib import contextmanager

import psutil

from tests.classroom.fakes import ROOT

REAL, FAKE = "grader", "tests.classroom.fakes"


def start(program, *arguments, **options):
    command = [sys.executable, "-m", program, *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, stdout=pipe, stderr=pipe, encoding="utf-8", **options)


def run(program, *arguments, code=0):
    process = start(program, *arguments)
    output, errors = process.communicate(timeout=300)
    assert process.returncode == code, output + errors
    return output + errors


@contextmanager
def reviewing(folder):
    """Gives the page's address."""
    with start(REAL, "review", folder, "--no-browser") as process:
        try:
            yield process.stdout.readline().split()[1]
        finally:
            process.terminate()
            errors = process.communicate(timeout=60)[1]
    assert errors == ""


def survivors(process, stop):
    """Stop the process with a signal, and give whichever of its descendants outlive it for long."""
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(stop)
    process.wait(60)
    left = psutil.wait_procs(family, timeout=0)[1]
    for _ in range(300):
        if not (left := [member for member in left if _is_alive(member)]):
            break
        psutil.wait_procs(left, timeout=0.05)
    for member in left:
        member.kill()
    process.communicate()
    return left


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def published(out):
    return {path.relative_to(out): path.read_bytes() for path in [*out.glob("re*/*"), *out.glob("*.*")]}
