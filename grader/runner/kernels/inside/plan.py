"""What a launcher tells the processes that it starts."""

from typing import NamedTuple

OBSERVER = "_thetacheck_observer"  # its package's name in a kernel
MB = 2**20
EXIT_CODES = {"memory": 71, "disk": 72, "processes": 73}  # of a kernel that stops itself at a limit
LIMIT_BY_EXIT_CODE = {code: limit for limit, code in EXIT_CODES.items()}


class Plan(NamedTuple):
    observer: str  # the folder of the package whose `serve` answers requests
    preload: list[str]
    libraries: list[str]  # folders of installed packages
    hidden: list[str]
    folder: str  # the launcher's own temporary folder
    warm: bool
    sandbox: bool
    memory_mb: int
    processes: int
    disk_mb: int
