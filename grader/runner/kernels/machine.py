"""Which isolation and which fast path this machine has."""

import functools
import os
import re
import subprocess
import sys
from pathlib import Path

from msgspec import Struct

from grader.core.settings import Settings
from grader.runner.kernels.command import command_line, environment, make_plan
from grader.runner.kernels.inside.syscalls import ARCHITECTURES

CAN_FORK = sys.platform == "linux"  # the system libraries of macOS are not safe to use after a fork
OLDEST_LINUX = (5, 14)  # the first to count processes by user namespace
USE_CONTAINER = "Grade in a container built from the project's Containerfile, as docs/sandbox.md describes."
# Settings of Linux that forbid user namespaces: the value that does, and one that does not.
SWITCHES = {
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "user.max_user_namespaces": ("0", "15000"),
}


class Isolation(Struct, frozen=True):
    available: bool
    reason: str = ""  # why not, as a sentence
    remedy: str = ""  # how to get it, as a sentence


@functools.cache
def isolation() -> Isolation:
    """Found by building a sandbox, once per process."""
    if sys.platform != "linux":
        return Isolation(False, "The sandbox needs Linux.", USE_CONTAINER)
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < OLDEST_LINUX:
        return Isolation(False, "The sandbox needs Linux {}.{} or later.".format(*OLDEST_LINUX), "Update Linux.")
    if os.uname().machine not in ARCHITECTURES:
        return Isolation(False, f"The sandbox needs {' or '.join(ARCHITECTURES)}.", "Grade on such a machine.")
    plan = make_plan(Settings())
    try:
        trial = subprocess.run(
            command_line("sandbox", plan), env=environment(plan), stdin=subprocess.DEVNULL, capture_output=True
        )
    finally:
        Path(plan.folder).rmdir()
    if trial.returncode == 0:
        return Isolation(True)
    detail = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return Isolation(False, f"Linux refused to build the sandbox ({detail}).", remedy())


def remedy(settings: Path = Path("/proc/sys")) -> str:
    for name, (forbids, allows) in SWITCHES.items():
        switch = settings / name.replace(".", "/")
        if switch.exists() and switch.read_text().strip() == forbids:
            return f"Allow user namespaces with `sudo sysctl {name}={allows}`."
    return "In a container, allow user namespaces with the options that docs/sandbox.md lists."
