"""No process and no folder is left, however a kernel or the grader ends. The strays here end by themselves too."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from grader.runner.kernels import KernelDied, KernelTimeout
from tests.runner.kernels.support import OPEN, SANDBOXED, WAIT, eventually, is_gone, needs_fork, run, sleepers

pytestmark = needs_fork

DAEMON = "import subprocess; subprocess.run('sleep 41 &', shell=True, start_new_session=True)"
GRADER = """
import signal, sys
from tests.runner.kernels.support import launch, run
signal.signal(signal.SIGINT, signal.default_int_handler)
with launch(sys.argv[1], preload=sys.argv[3:]) as launcher:
    run(launcher, sys.argv[2])
"""


@pytest.mark.parametrize("ending", ["close", "timeout", "crash"])
def test_a_daemon_ends_with_its_kernel(forking, ending):
    with forking.kernel({}) as kernel:
        kernel.request(DAEMON, WAIT)
        (daemon,) = eventually(lambda: sleepers(psutil.Process(), "41"))
        if ending == "timeout":
            pytest.raises(KernelTimeout, kernel.request, "import time; time.sleep(10)", 0.05)
        if ending == "crash":
            pytest.raises(KernelDied, kernel.request, "import os; os._exit(1)", WAIT)
    assert is_gone(daemon)


def test_a_folder_without_permissions_is_removed(launchers):
    code = "import os; os.makedirs('a/b'); os.chmod('a', 0); os.getcwd()"
    assert not Path(run(launchers("open"), code)).exists()


def start_grader(tmp_path, *arguments):
    (tmp_path / "tmp").mkdir()
    return psutil.Popen(
        [sys.executable, "-c", GRADER, *arguments],
        cwd=Path(__file__).parents[3],
        env={**os.environ, "TMPDIR": str(tmp_path / "tmp"), "PYTHONPATH": str(tmp_path / "site-packages")},
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def assert_nothing_is_left(grader, stop, tmp_path):
    family = grader.children(recursive=True)
    os.killpg(grader.pid, stop)
    grader.wait(20)
    assert eventually(lambda: all(map(is_gone, family)))
    assert not list((tmp_path / "tmp").glob("*/*"))


@pytest.mark.parametrize("stop", [signal.SIGINT, 9])
@pytest.mark.parametrize("mode", [SANDBOXED, OPEN, "spawned"])
def test_the_end_of_the_grader_is_the_end_of_all(mode, stop, tmp_path):
    code = "import subprocess; subprocess.run(['sleep', '42'])"
    if mode != "spawned":  # there, nothing adopts a daemon
        code = f"{DAEMON}; {code}"
    grader = start_grader(tmp_path, mode, code)
    assert eventually(lambda: sleepers(grader, "42"))
    assert_nothing_is_left(grader, stop, tmp_path)


@pytest.mark.parametrize("stop", [signal.SIGINT, 9])
@pytest.mark.parametrize("mode", [SANDBOXED, OPEN])
def test_a_server_that_is_still_importing_ends_too(mode, stop, tmp_path):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/slow.py").write_text("import subprocess; subprocess.run(['sleep', '43'])")
    grader = start_grader(tmp_path, mode, "1", "slow")
    assert eventually(lambda: sleepers(grader, "43"))
    assert_nothing_is_left(grader, stop, tmp_path)
