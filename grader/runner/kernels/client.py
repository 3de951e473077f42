"""nbclient, connected to a kernel by a wire. Importing this takes a while, so it is done while the server starts."""

import asyncio
from collections import deque
from typing import Any

from jupyter_client.session import Session
from nbclient import NotebookClient
from nbformat import NotebookNode

from grader.runner.kernels.inside.wire import Wire

Message = dict[str, Any]
MESSAGE_BYTES = 16_384  # without its buffer


class Channel:
    """Holds what has arrived for nbclient to collect."""

    def __init__(self) -> None:
        self.messages: deque[Message] = deque()

    async def get_msg(self, timeout: float | None = None) -> Message:
        return self.messages.popleft()


class Connection:
    """The part of a Jupyter kernel client that nbclient uses to execute a cell.

    The wire keeps the time, since nbclient counts whole seconds and looks for a dead kernel only once a second.
    """

    def __init__(self, wire: Wire, reply_bytes: int) -> None:
        self.wire = wire
        self.reply_bytes = reply_bytes
        self.session = Session()
        self.shell_channel = Channel()
        self.iopub_channel = Channel()

    def execute(self, code: str, store_history: bool, stop_on_error: bool) -> str:
        request = self.session.msg("execute_request", {"code": code, "silent": True, "stop_on_error": stop_on_error})
        self.wire.send(request)
        self.shell_channel.messages.append(self.receive("execute_reply", self.reply_bytes))
        self.iopub_channel.messages.append(self.receive("status", 0))
        return request["msg_id"]

    def receive(self, kind: str, buffer_bytes: int) -> Message:
        message = self.wire.receive(MESSAGE_BYTES)
        if message["msg_type"] != kind:
            raise ValueError(f"The kernel sent something else than its {kind}.")
        return {**message, "buffers": [self.wire.receive_bytes(buffer_bytes)]}

    async def is_alive(self) -> bool:
        return True  # or `execute` would have raised


class Driver:
    """Executes cells on an event loop of its own. Call it from a thread in which no other loop is running."""

    def __init__(self, wire: Wire, reply_bytes: int) -> None:
        self.loop = asyncio.new_event_loop()
        self.reply = ""
        self.client = NotebookClient(
            NotebookNode(cells=[None]), record_timing=False, allow_errors=True, on_cell_executed=self.keep_reply
        )
        self.client.kc = Connection(wire, reply_bytes)  # type: ignore[assignment]

    def keep_reply(self, execute_reply: Message, **_: object) -> None:
        self.reply = execute_reply["buffers"][0].decode(errors="surrogatepass")

    def execute(self, payload: str) -> str:
        cell = NotebookNode(cell_type="code", source=f"%%observe\n{payload}", metadata=NotebookNode())
        self.loop.run_until_complete(self.client.async_execute_cell(cell, 0, store_history=False))
        return self.reply

    def close(self) -> None:
        if pending := asyncio.all_tasks(self.loop):
            for task in pending:
                task.cancel()
            self.loop.run_until_complete(asyncio.wait(pending))
        self.loop.close()
