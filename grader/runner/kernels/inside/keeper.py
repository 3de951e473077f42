"""A small process that outlives the grader just long enough to end all that the launcher started.

Its standard input is the lifeline, which closes when the grader does, however it ends. Its standard output is the
socket on which the server takes orders.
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

LIFELINE, ORDERS, LOG = range(3)


def main(plan: Plan) -> None:
    if plan.sandbox:
        from . import sandbox

        sandbox.enter_namespaces()
    else:
        linux.adopt_orphans()
    server_gone, server_alive = os.pipe()
    server = fork(lambda: run_server(plan))
    os.close(server_alive)
    os.close(ORDERS)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        select.select([LIFELINE, server_gone], [], [])
    finally:
        clean_up(plan, server)
        os._exit(0)


def run_server(plan: Plan) -> None:
    linux.die_with_parent()
    orders = socket.socket(fileno=os.dup(ORDERS))
    os.dup2(os.open(os.devnull, os.O_RDONLY), LIFELINE)
    os.dup2(LOG, ORDERS)
    from .server import Server

    Server(plan, orders).run()


def clean_up(plan: Plan, server: int) -> None:
    if plan.sandbox:  # the server is the first process of a namespace, whose end is the end of all the others
        os.kill(server, signal.SIGKILL)
        os.waitpid(server, 0)
        with contextlib.suppress(FileNotFoundError):
            Path(plan.folder).rmdir()
    else:
        from .ward import remove, sweep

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
