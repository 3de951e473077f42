"""A kernel's main loop: receives the submission's files, sets the limits, and answers requests."""

import contextlib
import errno
import importlib
import os
import re
import socket
import sys
import tempfile
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from .plan import EXIT_CODES, MB, Plan
from .wire import Wire

if TYPE_CHECKING:
    from .jupyter import ObservedKernel

NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d) *(?:[./]|$)', re.I)


def serve_requests(plan: Plan, connection: socket.socket, scratch: Path, kernel: "ObservedKernel | None") -> None:
    """`kernel` is the one that the server built before the fork, if it did."""
    connection.setblocking(True)  # whatever default time-out the grader's process had
    wire = Wire(connection)
    try:
        move_into(scratch)
        if kernel is None:
            from .warmup import prepare

            kernel = prepare(plan, scratch / "home")
        os.environ["MPLCONFIGDIR"] = str(scratch / "home")
        receive_files(wire)
        sys.path.append(str(Path.cwd()))
        importlib.invalidate_caches()
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()  # or every kernel would draw what the server would have drawn
        set_limits(plan)
    except Exception as error:
        full = isinstance(error, OSError) and error.errno == errno.ENOSPC and plan.sandbox
        wire.send({"limit": "disk"} if full else {"error": traceback.format_exc()})
        return
    with Path(os.devnull).open("r+b") as nowhere:
        for descriptor in range(3):
            os.dup2(nowhere.fileno(), descriptor)
    wire.send({})
    try:
        while True:
            kernel.answer(wire)
    except MemoryError:  # the submission left too little even to answer with
        os._exit(EXIT_CODES["memory"])


def move_into(scratch: Path) -> None:
    for name in ("work", "home", "tmp"):
        (scratch / name).mkdir(parents=True, exist_ok=True)
    os.chdir(scratch / "work")
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE"), str(scratch / "home")))
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "tmp")))
    tempfile.tempdir = None


def receive_files(wire: Wire) -> None:
    files = {Path(name): wire.receive_bytes() for name in wire.receive()}
    for path, content in files.items():
        if sys.platform == "win32" and NOT_ON_WINDOWS.search(path.as_posix()):
            continue  # the code that needs this file will say so itself
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def set_limits(plan: Plan) -> None:
    """The limits that the system enforces at once, as an exception in the cell. A monitor watches the totals."""
    if sys.platform == "win32":
        from .windows import enter_job

        with contextlib.suppress(OSError):  # refused inside some other jobs; the monitor still keeps the limits
            enter_job(psutil.Process().memory_info().private + plan.memory_mb * MB, plan.processes)
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: plan.disk_mb * MB}
    if sys.platform == "linux":
        # Unlike the address space, this leaves out libraries' code and what an allocator only reserves.
        limits[resource.RLIMIT_DATA] = psutil.Process().memory_info().data + plan.memory_mb * MB
    if plan.sandbox:  # elsewhere it would count all of the user's processes
        limits[resource.RLIMIT_NPROC] = plan.processes
    for kind, limit in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (value, value))
