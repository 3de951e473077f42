"""A runner that replays a recording, so that judging and repair can be tested with no kernel."""

import hashlib
import json
from typing import Any

from grader.core.settings import Limits
from grader.runner.client import ObserverClient
from grader.runner.protocol import KernelLost, ObserverFault
from grader.submission.reader import Submission

Recording = dict[str, dict[str, str]]  # by the digest of a request: its `answer`, or the limit that `lost` the kernel


class RecordedRunner(ObserverClient):
    """A request that the recording lacks goes to `live`, and is added to it. Without `live` it is a fault."""

    def __init__(
        self, submission: Submission, limits: Limits, recording: Recording, live: ObserverClient | None = None
    ) -> None:
        super().__init__(submission, limits)
        self.recording = recording
        self.live = live
        if live:
            live.seconds_of = self.seconds_of

    def ensure_kernel(self) -> None:
        if self.live:
            self.live.ensure_kernel()

    def exchange(self, request: dict[str, Any], timeout: float) -> str:
        timeless = {name: value for name, value in request.items() if name != "seconds"}
        digest = hashlib.sha256(json.dumps(timeless).encode()).hexdigest()[:20]
        if digest not in self.recording:
            if not self.live:
                raise ObserverFault(f"the recording has no such `{request['do']}` request")
            try:
                self.recording[digest] = {"answer": self.live.exchange(request, timeout)}
            except KernelLost as lost:
                self.recording[digest] = {"lost": str(lost.failure.limit)}
        if "lost" in (reply := self.recording[digest]):
            raise KernelLost(reply["lost"])
        return reply["answer"]
