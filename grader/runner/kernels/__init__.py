"""Runs untrusted code in fresh Jupyter kernels, within limits and, on Linux, in a sandbox."""

from grader.runner.kernels.errors import KernelDied, KernelTimeout, LaunchError
from grader.runner.kernels.kernel import Kernel
from grader.runner.kernels.launcher import Launcher
from grader.runner.kernels.machine import Isolation, isolation

__all__ = ["Isolation", "Kernel", "KernelDied", "KernelTimeout", "LaunchError", "Launcher", "isolation"]
