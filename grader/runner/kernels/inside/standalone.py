"""A kernel in a new interpreter, for macOS and Windows. A thread of its own watches its limits and cleans up.

It calls the grader back on a loopback port, given on standard input with a token by which the grader knows it.
"""

import contextlib
import json
import os
import socket
import sys
import threading
import time
from pathlib import Path

import psutil

from .monitor import INTERVAL, ResourceMonitor, descendants, kill, kill_group, remove
from .plan import EXIT_CODES, Plan
from .serving import serve_requests


def main(plan: Plan) -> None:
    order = json.loads(sys.stdin.readline())
    connection = socket.create_connection(("127.0.0.1", order["port"]))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall(order["token"].encode())
    scratch = Path(order["scratch"])
    monitor = ResourceMonitor(plan, [os.getpid()], scratch)
    threading.Thread(target=watch, args=(monitor, psutil.Process(order["grader"]), scratch), daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        serve_requests(plan, connection, scratch, None)
    leave(scratch)


def watch(monitor: ResourceMonitor, grader: psutil.Process, scratch: Path) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            if limit := monitor.passed_limit():
                kill(descendants(psutil.Process()))
                os._exit(EXIT_CODES[limit])
            time.sleep(INTERVAL)
    leave(scratch)


def leave(scratch: Path) -> None:
    """Clean up in the place of a grader that is gone."""
    kill(descendants(psutil.Process()))
    os.chdir(scratch.anchor)  # Windows removes no folder that is in use
    remove(scratch)
    kill_group(os.getpid())
    os._exit(0)
