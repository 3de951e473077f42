"""Every runaway here stops by itself, a little past its limit."""

import pytest

from grader.core.settings import Limits
from grader.runner.kernels import KernelDied, KernelTimeout
from tests.runner.kernels.support import WAIT, launch, needs_fork, needs_sandbox, run


def limit_passed_by(launcher, code, files=None):
    with pytest.raises(KernelDied) as death:
        run(launcher, code, files)
    return death.value.limit


def test_a_cell_that_ignores_signals_is_stopped(any_launcher):
    with any_launcher.kernel({}) as kernel:
        kernel.request("import signal, time; signal.signal(2, signal.SIG_IGN); signal.signal(15, signal.SIG_IGN)", WAIT)
        with pytest.raises(KernelTimeout):
            kernel.request("time.sleep(10)", 0.05)
        with pytest.raises(KernelDied):
            kernel.request("1", WAIT)


@needs_fork
def test_too_large_an_array_is_a_memory_error():
    with launch("sandboxed", Limits(memory_mb=1500)) as launcher, launcher.kernel({}) as kernel:
        assert kernel.request("import numpy as np; np.ones((20000, 20000))", WAIT).endswith("MemoryError")
        assert kernel.request("np.empty((13000, 13000)).nbytes", WAIT) == "1352000000"


def test_the_memory_of_all_processes_counts_together(forking):
    code = "import os, time\nos.fork(); os.fork()\nheld = b'x' * 200_000_000\ntime.sleep(10)"
    assert limit_passed_by(forking, code) == "memory"


def test_shared_memory_counts(any_launcher):
    code = """
import mmap, time
held = mmap.mmap(-1, 700 * 2**20)
for _ in range(700):
    held.write(b"x" * 2**20)
time.sleep(10)
"""
    assert limit_passed_by(any_launcher, code) == "memory"


def test_a_reply_that_memory_cannot_hold_names_the_limit(forking):
    assert limit_passed_by(forking, "'x' * 200_000_000") == "memory"


MANY_PROCESSES = "import subprocess, time\nheld = [subprocess.Popen(['sleep', '10']) for _ in range(30)]\n"
# Windows has no `sleep`, and its job object refuses those past the limit.
MANY_PYTHONS = """import contextlib, subprocess, sys, time
with contextlib.suppress(OSError):
    held = [subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(10)"]) for _ in range(18)]
"""
MANY_FILES = "import time\nfor n in range(20):\n    with open(f'{}/{{n}}', 'wb') as file: file.write(bytes(2**20))\n"


@needs_sandbox
def test_the_sandbox_refuses_further_processes(launchers):
    with launchers("sandboxed").kernel({}) as first:
        assert first.request(MANY_PROCESSES, WAIT) == "BlockingIOError"
        assert run(launchers("sandboxed"), "import os; os.system('true')") == "0"


@needs_sandbox
@pytest.mark.parametrize("folder", [".", "/tmp", "/dev/shm", "/scratch/home"])
def test_the_sandbox_has_a_small_disk(launchers, folder):
    assert run(launchers("sandboxed"), MANY_FILES.format(folder)) == "OSError"


@needs_sandbox
def test_empty_files_fill_the_disk_too(launchers):
    assert run(launchers("sandboxed"), "for n in range(3000): open(str(n), 'w').close()") == "OSError"
    assert limit_passed_by(launchers("sandboxed"), "1", {str(n): b"" for n in range(3000)}) == "disk"


@pytest.mark.parametrize("mode", ["open", "spawned"])
def test_without_a_sandbox_processes_and_disk_are_watched(launchers, mode):
    assert limit_passed_by(launchers(mode), MANY_PYTHONS + "time.sleep(10)") == "processes"
    assert limit_passed_by(launchers(mode), MANY_FILES.format(".") + "time.sleep(10)") == "disk"


def test_one_file_cannot_outgrow_the_disk(forking):
    assert run(forking, "open('large', 'wb').truncate(9 * 2**20)") == "OSError"


def test_files_that_do_not_fit_fail_the_first_request(forking):
    assert limit_passed_by(forking, "1", {"large": bytes(9 * 2**20)}) == "disk"


def test_a_reply_has_a_limit(forking):
    assert run(forking, "'\"' * 2**20") == '"' * 2**20
    assert limit_passed_by(forking, "'x' * (2**20 + 1)") == "output"


def test_other_output_is_dropped(forking):
    code = """
import os
for _ in range(20):
    print("x" * 2**20); os.write(1, bytes(2**20)); os.write(2, bytes(2**20)); display("x" * 2**20)
"done"
"""
    assert run(forking, code) == "done"
