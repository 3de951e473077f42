"""nbclient, connected to a kernel by a wire. Importing this takes a while, so it is done while the server starts."""

import asyncio
from collections import deque
from typing import Any

from jupyter_client.session import Session
from nbclient import NotebookClient
from nbformat import NotebookNode

from grader.execution.inside.wire import Wire

Message = dict[str, Any]


class Channel:
    def __init__(self, name: str, connection: "Connection") -> None:
        self.name = name
        self.connection = connection

    async def get_msg(self, timeout: float | None = None) -> Message:
        return self.connection.next_message(self.name)


class Connection:
    """The part of a Jupyter kernel client that nbclient uses to execute a cell. The wire keeps the time."""

    def __init__(self, wire: Wire) -> None:
        self.wire = wire
        self.session = Session()
        self.shell_channel = Channel("shell", self)
        self.iopub_channel = Channel("iopub", self)
        self.inbox: dict[str, deque[Message]] = {}
        self.failure: Exception | None = None

    def execute(self, code: str, store_history: bool, stop_on_error: bool) -> str:
        request = self.session.msg("execute_request", {"code": code, "silent": True, "stop_on_error": stop_on_error})
        self.inbox = {"shell": deque(), "iopub": deque()}
        self.wire.send(request)
        return request["msg_id"]

    def next_message(self, channel: str) -> Message:
        while not self.inbox[channel]:
            if self.failure:  # both channels must hear of it
                raise self.failure
            try:
                self.sort(self.wire.receive())
            except Exception as error:
                self.failure = error
        return self.inbox[channel].popleft()

    def sort(self, message: Message) -> None:
        if (message["channel"], message["msg_type"]) not in (("shell", "execute_reply"), ("iopub", "status")):
            raise ValueError("A kernel sends no such message.")
        self.inbox[message["channel"]].append(message)

    async def is_alive(self) -> bool:
        return self.failure is None


class Driver:
    """Executes cells on an event loop of its own. Call it from a thread in which no other loop is running."""

    def __init__(self, wire: Wire) -> None:
        self.loop = asyncio.new_event_loop()
        self.reply: Message = {}
        self.client = NotebookClient(
            NotebookNode(cells=[None]), record_timing=False, allow_errors=True, on_cell_executed=self.keep_reply
        )
        self.client.kc = Connection(wire)  # type: ignore[assignment]

    def keep_reply(self, execute_reply: Message, **_: object) -> None:
        self.reply = execute_reply["content"]

    def execute(self, payload: str) -> str:
        cell = NotebookNode(cell_type="code", source=f"%%observe\n{payload}", metadata=NotebookNode())
        self.loop.run_until_complete(self.client.async_execute_cell(cell, 0, store_history=False))
        reply = self.reply.pop("reply")
        if not isinstance(reply, str):
            raise TypeError("A kernel's reply is text.")
        return reply

    def close(self) -> None:
        if pending := asyncio.all_tasks(self.loop):
            for task in pending:
                task.cancel()
            self.loop.run_until_complete(asyncio.wait(pending))
        self.loop.close()
