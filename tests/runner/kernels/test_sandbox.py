"""Each test aims at something that it set up, and shows that a kernel without the sandbox does reach it."""

import errno
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.runner.kernels.inside import syscalls
from grader.runner.kernels.inside.view import layers
from tests.runner.kernels.support import OBSERVER, WAIT, launch, needs_sandbox, run

pytestmark = needs_sandbox


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A teacher's machine."""
    top = tmp_path_factory.mktemp("world")
    site = top / "home/env/site-packages"
    for name in ("home/grades.csv", "elsewhere/s02.py", "checkout/solution.py"):
        write(top / name, "secret")
    for name in ("library.py", "answers/key.py", "key.json", "reference_solutions/__init__.py", "thetacheck/key"):
        write(site / name, "value = 'secret'")
    (site / "library.py").chmod(0o666)
    shutil.copytree(OBSERVER, top / "checkout/observer")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(top / "checkout")
        patch.syspath_prepend(site)
        patch.delitem(sys.modules, "reference_solutions", raising=False)
        patch.setenv("HOME", str(top / "home"))
        patch.setenv("XDG_CACHE_HOME", str(site))
        patch.setenv("COURSE_TOKEN", "secret")
        options = {"hidden": [site / "answers", site / "key.json"], "observer": top / "checkout/observer"}
        with launch("sandboxed", **options) as sandboxed, launch("open", **options) as unguarded:
            yield SimpleNamespace(top=top, site=site, sandboxed=sandboxed, open=unguarded)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    "name",
    [
        "home/grades.csv",
        "elsewhere/s02.py",
        "checkout/solution.py",
        "home/env/site-packages/answers/key.py",
        "home/env/site-packages/key.json",
        "home/env/site-packages/reference_solutions/__init__.py",
        "home/env/site-packages/thetacheck/key",
    ],
)
def test_files_are_out_of_sight(world, name):
    code = f"open('{world.top / name}').read()"
    assert "secret" in run(world.open, code)
    assert run(world.sandboxed, code) in ("FileNotFoundError", "")  # and not merely the lack of a permission
    for way in ("/..", "/proc/self/root", "/proc/1/root", "/proc/1/cwd"):
        assert "secret" not in run(world.sandboxed, f"open('{way}{world.top / name}').read()")


def test_a_cover_cannot_be_lifted(world):
    code = (
        f"import ctypes, os; ctypes.CDLL(None).umount2(b'{world.site}/answers', 2), os.listdir('{world.site}/answers')"
    )
    assert run(world.sandboxed, code) == "(-1, [])"


def test_libraries_can_be_imported_and_not_changed(world):
    assert run(world.sandboxed, "import library; library.value") == "secret"
    code = f"open('{world.site}/library.py', 'a').close()"
    assert (run(world.open, code), run(world.sandboxed, code)) == ("None", "OSError")


def test_the_environment_holds_no_secret(world):
    for launcher in (world.open, world.sandboxed):
        environment = run(launcher, "import os; dict(os.environ), open('/proc/self/environ').read()")
        assert "MPLBACKEND" in environment
        assert "COURSE_TOKEN" not in environment


@pytest.mark.parametrize("kind", ["loopback", "abstract", "file"])
def test_no_server_can_be_reached(world, kind):
    family = socket.AF_INET if kind == "loopback" else socket.AF_UNIX
    addresses = {"loopback": ("127.0.0.1", 0), "abstract": f"\0{world.top}", "file": str(world.top / "socket")}
    with socket.create_server(addresses[kind], family=family) as server:
        code = f"import socket; socket.socket({int(family)}).connect({server.getsockname()!r})"
        assert run(world.open, code) == "None"
        assert run(world.sandboxed, code) in ("OSError", "ConnectionRefusedError", "FileNotFoundError")


def test_kernels_cannot_reach_each_other(world):
    address = repr(f"\0{world.top}/kernel")
    serve = f"import socket; server = socket.create_server({address}, family=socket.AF_UNIX)"
    for launcher, outcome in ((world.open, "None"), (world.sandboxed, "ConnectionRefusedError")):
        with launcher.kernel({}) as first:
            assert first.request(serve, WAIT) == ""
            assert run(launcher, f"import socket; socket.socket(socket.AF_UNIX).connect({address})") == outcome


def test_no_other_process_can_be_seen_or_signalled(world):
    code = f"import os; os.kill({os.getpid()}, 0)"
    assert (run(world.open, code), run(world.sandboxed, code)) == ("None", "ProcessLookupError")
    with world.sandboxed.kernel({}):
        assert run(world.sandboxed, "import psutil; psutil.pids()") == "[1, 2]"


def test_a_kernel_holds_no_descriptor_but_its_own_socket(world):
    code = """
import glob, os
links = [os.readlink(path) for path in glob.glob("/proc/self/fd/*") if os.path.exists(path)]
[link.partition(":")[0] for link in links if link != "/dev/null"]
"""
    with world.sandboxed.kernel({}):
        assert run(world.sandboxed, code) == "['socket']"


def test_a_kernel_has_no_privilege_and_gains_none(world):
    status = run(world.sandboxed, "open('/proc/self/status').read()")
    assert "CapPrm:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status
    assert run(world.sandboxed, "import ctypes; ctypes.CDLL(None).unshare(1 << 28)") == "-1"
    assert run(world.sandboxed, "import os; os.statvfs('/proc').f_flag & os.ST_RDONLY") == "1"


def test_calls_that_pass_the_walls_are_refused(world):
    column = list(syscalls.ARCHITECTURES).index(os.uname().machine)
    numbers = [numbers[column] for numbers in (*syscalls.REFUSED.values(), syscalls.SOCKET)]
    code = f"""
import ctypes
libc = ctypes.CDLL(None, use_errno=True)
{{(libc.syscall(number, -1, 0, 0, 0, 0), ctypes.get_errno()) for number in {numbers}}}
"""
    assert run(world.sandboxed, code) == str({(-1, errno.ENOSYS)})
    code = "import ctypes; ctypes.CDLL(None).memfd_create(b'held', 0) > 0"
    assert (run(world.open, code), run(world.sandboxed, code)) == ("True", "False")


def test_the_grader_and_its_solutions_cannot_be_imported(launchers):
    for name in ("grader.core.settings", "reference_solutions", "thetacheck_exercises"):
        code = f"import {name}; len({name}.__file__) > 0"
        assert run(launchers("sandboxed"), code).endswith("Error")


def test_a_plain_kernel_is_sandboxed_too(tmp_path):
    with launch("plain") as launcher:
        assert run(launcher, f"import os; os.path.exists('{tmp_path}')") == "False"


def test_a_secret_is_covered_under_each_of_its_names(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    (real / "secret/observer").mkdir(parents=True)
    link.symlink_to(real)
    assert layers({real, link, real / "secret/observer"}, [real / "secret", tmp_path]) == [
        (link, True),
        (link / "secret", False),
        (real, True),
        (real / "secret", False),
        (real / "secret/observer", True),
    ]


@pytest.mark.skipif(not shutil.which("unshare"), reason="Needs util-linux.")
def test_an_ordinary_user_gets_the_sandbox(tmp_path):
    script = f"""
from tests.runner.kernels.support import launch, run
with launch("sandboxed") as launcher:
    print(run(launcher, "import os; os.getcwd(), os.path.exists('{tmp_path}')"))
"""
    command = ["unshare", "--map-user=1234", "--map-group=1234", sys.executable, "-c", script]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, timeout=WAIT)
    assert done.stdout == "('/scratch/work', False)\n", done.stderr
