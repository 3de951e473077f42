"""What the tests of the kernels share."""

import contextlib
import time
from pathlib import Path

import psutil
import pytest

from grader.core.settings import Limits, Settings
from grader.runner.kernels import Launcher, factories, isolation, launcher

OBSERVER = Path(__file__).parent / "observer"
LIMITS = Limits(memory_mb=300, processes=16, disk_mb=8, reply_mb=1)
WAIT = 60

needs_sandbox = pytest.mark.skipif(not isolation().available, reason=isolation().reason)
needs_fork = pytest.mark.skipif(not launcher.CAN_FORK, reason="Only Linux forks kernels.")
SANDBOXED, OPEN = pytest.param("sandboxed", marks=needs_sandbox), pytest.param("open", marks=needs_fork)


@contextlib.contextmanager
def launch(mode, limits=LIMITS, observer=OBSERVER, **options):
    """`mode` is "sandboxed", "open" (warm, no sandbox), "plain" (sandboxed, not warm) or "spawned" (as on macOS)."""
    settings = Settings(limits=limits, sandbox=mode in ("sandboxed", "plain"), warm=mode in ("sandboxed", "open"))
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            if mode == "spawned":
                patch.setattr(launcher, "FACTORY", factories.SpawnFactory)
            opened = stack.enter_context(Launcher(settings, observer=observer, **options))
        yield opened


def run(opened, code, files=None):
    with opened.kernel(files or {}) as kernel:
        return kernel.request(code, WAIT)


def sleepers(process, seconds):
    """The descendants of `process` that run `sleep seconds`."""
    found = []
    for child in process.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if child.cmdline() == ["sleep", seconds]:
                found.append(child)
    return found


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result
