"""Where the review listens. Waitress serves it, on every system."""

import ipaddress
import logging
import socket
from typing import Any
from urllib.parse import urlsplit

from waitress import create_server, wasyncore

from grader.core.errors import GraderError

LOOPBACK = "127.0.0.1"
THREADS = 8


class ReviewServer:
    """`url` is where markers reach it, and `own_url` where this machine does."""

    def __init__(self, host: str, port: int, url: str | None = None) -> None:
        public = urlsplit(url.lower()) if url else None
        if public and (public.scheme not in ("http", "https") or not public.netloc or public.path.strip("/")):
            raise GraderError("Write --url as a scheme and a host alone, such as https://marks.example.org.")
        try:
            self.socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise GraderError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
        address, self.port = self.socket.getsockname()[:2]
        listening = ipaddress.ip_address(address)
        name = socket.gethostname() if listening.is_unspecified else f"[{host}]" if ":" in host else host
        self.url = f"{public.scheme}://{public.netloc}" if public else f"http://{name.lower()}:{self.port}"
        self.own_url = f"http://{LOOPBACK}:{self.port}" if address in (LOOPBACK, "0.0.0.0") else self.url
        self.is_unencrypted = not listening.is_loopback and not self.url.startswith("https:")
        self._channels: dict[int, Any] = {}

    def mount(self, app: Any) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it tells of every request that waits its turn
        self._waitress = create_server(app, self._channels, sockets=[self.socket], threads=THREADS)

    def serve_forever(self) -> None:
        """Returns on Ctrl-C, or after `shutdown` from another thread."""
        try:
            self._waitress.run()
        finally:
            self.server_close()

    def shutdown(self) -> None:
        self._waitress.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))

    def server_close(self) -> None:
        self._waitress.task_dispatcher.shutdown()
        wasyncore.close_all(self._channels)
