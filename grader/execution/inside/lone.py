"""A kernel that is its own keeper and ward, for Windows, where nothing forks.

It calls the grader back on a loopback port, given on standard input with a token by which the grader knows it.
"""

import json
import os
import socket
import sys
import threading
import time
from pathlib import Path

import psutil

from .life import live
from .plan import Plan
from .ward import INTERVAL, Ward, descendants, kill

EXIT_CODES = {"memory": 71, "disk": 72, "processes": 73}


def main(plan: Plan) -> None:
    order = json.loads(sys.stdin.readline())
    connection = socket.create_connection(("127.0.0.1", order["port"]))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall(order["token"].encode())
    scratch = Path(order["scratch"])
    ward = Ward(plan, [os.getpid()], scratch)
    threading.Thread(target=watch, args=(ward, psutil.Process(order["grader"])), daemon=True).start()
    try:
        live(plan, connection, scratch, None)
    finally:
        leave(0)


def watch(ward: Ward, grader: psutil.Process) -> None:
    while grader.is_running():
        if limit := ward.passed_limit():
            leave(EXIT_CODES[limit])
        time.sleep(INTERVAL)
    leave(0)


def leave(code: int) -> None:
    kill(descendants(psutil.Process()))
    os._exit(code)
