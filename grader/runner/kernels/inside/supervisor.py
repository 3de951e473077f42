"""Starts the fork server, and kills it and every kernel once the grader has ended.

Its standard input closes when the grader does, however that ends. Its standard output is the socket on which the
server takes requests for kernels.
"""

import contextlib
import os
import select
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from . import linux
from .plan import Plan

PARENT_LINK, REQUESTS, LOG = range(3)


def main(plan: Plan) -> None:
    if plan.sandbox:
        from . import sandbox

        sandbox.enter_namespaces()
    else:
        linux.adopt_orphans()
    server_gone, server_alive = os.pipe()
    server = fork(lambda: run_server(plan))
    os.close(server_alive)
    os.close(REQUESTS)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        select.select([PARENT_LINK, server_gone], [], [])
    finally:
        clean_up(plan, server)
        os._exit(0)


def run_server(plan: Plan) -> None:
    linux.die_with_parent()
    requests = socket.socket(fileno=os.dup(REQUESTS))
    os.dup2(os.open(os.devnull, os.O_RDONLY), PARENT_LINK)
    os.dup2(LOG, REQUESTS)
    from .server import Server

    Server(plan, requests).run()


def clean_up(plan: Plan, server: int) -> None:
    if plan.sandbox:  # the server is the first process of a namespace, whose end is the end of all the others
        os.kill(server, signal.SIGKILL)
        os.waitpid(server, 0)
        with contextlib.suppress(FileNotFoundError):
            Path(plan.folder).rmdir()
    else:
        from .monitor import remove, sweep

        sweep(set())
        remove(Path(plan.folder))


def fork(work: Callable[[], object]) -> int:
    """Start a child that does `work` and never returns into its parent's code."""
    if pid := os.fork():
        return pid
    try:
        work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
