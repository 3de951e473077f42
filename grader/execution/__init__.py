"""Runs untrusted code in fresh Jupyter kernels, within limits and, on Linux, in a sandbox."""

from grader.execution.errors import KernelDied, KernelTimeout, LaunchError
from grader.execution.kernel import Kernel
from grader.execution.launcher import Launcher
from grader.execution.machine import Isolation, isolation

__all__ = ["Isolation", "Kernel", "KernelDied", "KernelTimeout", "LaunchError", "Launcher", "isolation"]
