"""Runs one submission in one kernel, which is replaced whenever the student's code hangs or kills it."""

import json
from contextlib import ExitStack, suppress
from typing import Any

from grader.core.settings import Limits
from grader.runner.client import QUICK_SECONDS, SETUP_SECONDS, ObserverClient
from grader.runner.kernels import Kernel, KernelDied, KernelTimeout, Launcher
from grader.runner.protocol import KernelLost, ObserverFault, Watch
from grader.submission.imports import libraries_used
from grader.submission.reader import Submission

GRACE_SECONDS = 2  # for the observer to report a time-out itself, before the kernel is killed


class KernelRunner(ObserverClient):
    def __init__(
        self,
        launcher: Launcher,
        submission: Submission,
        files: dict[str, bytes],
        watch: Watch,
        limits: Limits,
        seed: int = 0,
    ) -> None:
        super().__init__(submission, limits)
        self.launcher = launcher
        self.files = {**submission.files, **files}
        self.setup = {**vars(watch), "items": limits.value_items, "depth": limits.value_depth, "seed": seed}
        self.imports = libraries_used(submission, launcher.preload)
        self.imports += ["matplotlib.pyplot"] if watch.figures else []
        self.kernel: Kernel | None = None
        self._stack = ExitStack()

    def forget_kernel(self) -> None:
        super().forget_kernel()
        self.close()

    def close(self) -> None:
        self.kernel = None
        self._stack.close()

    def exchange(self, request: dict[str, Any], timeout: float) -> str:
        kernel = self.kernel or self.start()
        try:
            return kernel.request(json.dumps(request), timeout + GRACE_SECONDS)
        except (KernelTimeout, KernelDied) as error:
            self.close()
            raise KernelLost("time" if isinstance(error, KernelTimeout) else error.limit or "crash") from error

    def start(self) -> Kernel:
        self.kernel = kernel = self._stack.enter_context(self.launcher.kernel(self.files, self.imports))
        try:
            self.ask("start", SETUP_SECONDS, **self.setup)
        except KernelLost as error:
            raise ObserverFault("the kernel was lost before any of the submission ran") from error
        for number, seconds in sorted(self.seconds_of.items()):
            if seconds < max(self.seconds_left, QUICK_SECONDS):
                del self.seconds_of[number]  # so that one which kills the kernel this time is not run a third
                self.run_unit(number, min(self.limits.cell_seconds, 2 * seconds + QUICK_SECONDS))
                self.seconds_of[number] = seconds
        return kernel

    def ensure_kernel(self) -> None:
        while not self.kernel:
            with suppress(KernelLost):
                self.start()
