"""Frames on a socket between the grader and a kernel: a length, then that many bytes.

Jupyter's messages travel as one JSON object each, with a `channel` field, as they do over Jupyter's WebSocket.
Unlike ZeroMQ, this needs no thread and no address, and the reader can refuse a message before holding it.
"""

import json
import socket
import struct
import time
from typing import Any

LENGTH = struct.Struct("!Q")


class TooLong(Exception):
    """The other end sent more than it was allowed."""


class Wire:
    """Raises TimeoutError past `deadline`, TooLong past `allowance`, and EOFError or OSError once the peer is gone."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.deadline: float | None = None
        self.allowance = float("inf")

    def send_bytes(self, data: bytes) -> None:
        self._set_timeout()
        self.connection.sendall(LENGTH.pack(len(data)) + data)

    def receive_bytes(self) -> bytearray:
        (length,) = LENGTH.unpack(self._read(LENGTH.size))
        self.allowance -= length
        if self.allowance < 0:
            raise TooLong
        return self._read(length)

    def send(self, message: object) -> None:
        self.send_bytes(json.dumps(message, default=str).encode())

    def receive(self) -> Any:
        return json.loads(self.receive_bytes())

    def _read(self, length: int) -> bytearray:
        data = bytearray(length)
        rest = memoryview(data)
        while rest:
            self._set_timeout()
            count = self.connection.recv_into(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return data

    def _set_timeout(self) -> None:
        if self.deadline is not None:
            left = self.deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            self.connection.settimeout(left)
