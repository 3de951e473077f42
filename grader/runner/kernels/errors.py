"""The ways in which a kernel fails to answer."""


class KernelTimeout(Exception):
    """A request ran out of time. The kernel and its children are gone."""


class KernelDied(Exception):
    """The kernel ended. `limit` is "memory", "disk", "processes" or "output" if it was stopped for passing one."""

    def __init__(self, limit: str | None = None) -> None:
        super().__init__(limit)
        self.limit = limit

    def __str__(self) -> str:
        return f"The kernel passed its {self.limit} limit." if self.limit else "The kernel died."


class LaunchError(Exception):
    """A kernel could not be started. No submission's code had run in it, so the fault is the grader's."""
