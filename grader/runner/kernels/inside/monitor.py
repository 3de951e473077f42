"""Measures the memory, processes and disk that a kernel and its children use together, and kills them."""

import contextlib
import os
import shutil
import signal
import stat
import sys
from collections.abc import Callable
from pathlib import Path

import psutil

from .plan import MB, Plan

INTERVAL = 0.2  # seconds between two looks
LIBRARIES_MB = 300  # allowed on top of the memory limit, for Python and the imports that a kernel starts with
BLOCK = 4096  # the least that a file counts for


class ResourceMonitor:
    def __init__(self, plan: Plan, roots: list[int], scratch: Path | None) -> None:
        """`roots` are the processes whose families count. `scratch` is None where the system bounds it."""
        self.plan = plan
        self.roots = [psutil.Process(pid) for pid in roots]
        self.scratch = scratch

    def passed_limit(self) -> str | None:
        family = [member for root in self.roots for member in (root, *descendants(root))]
        if len(family) - len(self.roots) >= self.plan.processes:
            return "processes"
        memory = (self.plan.memory_mb + LIBRARIES_MB) * MB
        if total(family, resident) > memory and total(family, proportional) > memory:
            return "memory"
        if self.scratch and holds_more(self.scratch, self.plan.disk_mb * MB):
            return "disk"
        return None


def descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []


def total(family: list[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    used = 0
    for process in family:
        with contextlib.suppress(psutil.Error):
            used += measure(process)
    return used


def resident(process: psutil.Process) -> int:
    return process.memory_info().rss


def proportional(process: psutil.Process) -> int:
    """Counts a shared page once among those that share it. Slower to read, and only on Linux."""
    if sys.platform == "linux":
        with contextlib.suppress(psutil.AccessDenied):
            return process.memory_full_info().pss
    return resident(process)


def holds_more(folder: Path, room: int) -> bool:
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with contextlib.suppress(OSError):
                room -= max(Path(parent, name).lstat().st_size, BLOCK)
            if room < 0:
                return True
    return False


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def kill_group(leader: int) -> None:
    """Reaches the orphans too, unless they have left the group."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def sweep(spared: set[int]) -> None:
    """Kill and reap every child of this process but `spared`, and the orphans that it adopts meanwhile."""
    while strays := [child for child in psutil.Process().children() if child.pid not in spared]:
        kill([member for stray in strays for member in (stray, *descendants(stray))])
        for stray in strays:
            os.waitpid(stray.pid, 0)


def remove(folder: Path) -> None:
    """Remove a folder, also where its user took away the right to."""
    with contextlib.suppress(OSError):
        folder.chmod(stat.S_IRWXU)
    for parent, folders, _ in os.walk(folder):
        for path in (Path(parent, name) for name in folders):
            if not path.is_symlink():
                with contextlib.suppress(OSError):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
