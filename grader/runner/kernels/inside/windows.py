"""The limits that Windows enforces through a job object. Names and numbers are those of winnt.h."""

import ctypes
import sys
from ctypes import c_int64, c_size_t, c_uint32, c_uint64, c_void_p

EXTENDED_LIMIT_INFORMATION = 9
ACTIVE_PROCESS, JOB_MEMORY, DIE_ON_UNHANDLED_EXCEPTION, KILL_ON_JOB_CLOSE = 0x8, 0x200, 0x400, 0x2000


class BasicLimits(ctypes.Structure):
    _fields_ = [
        ("PerProcessUserTimeLimit", c_int64),
        ("PerJobUserTimeLimit", c_int64),
        ("LimitFlags", c_uint32),
        ("MinimumWorkingSetSize", c_size_t),
        ("MaximumWorkingSetSize", c_size_t),
        ("ActiveProcessLimit", c_uint32),
        ("Affinity", c_size_t),
        ("PriorityClass", c_uint32),
        ("SchedulingClass", c_uint32),
    ]


class ExtendedLimits(ctypes.Structure):
    _fields_ = [
        ("BasicLimitInformation", BasicLimits),
        ("IoInfo", c_uint64 * 6),
        ("ProcessMemoryLimit", c_size_t),
        ("JobMemoryLimit", c_size_t),
        ("PeakProcessMemoryUsed", c_size_t),
        ("PeakJobMemoryUsed", c_size_t),
    ]


def enter_job(memory_bytes: int, processes: int) -> None:
    """Put this process and its future children in a job. Only this process holds it, so they all end when it does."""
    if sys.platform == "win32":
        kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel32.CreateJobObjectW.restype = kernel32.GetCurrentProcess.restype = c_void_p
        limits = ExtendedLimits(JobMemoryLimit=memory_bytes)
        basic = limits.BasicLimitInformation
        basic.ActiveProcessLimit = processes + 1  # so that the monitor sees the limit passed, and names it
        basic.LimitFlags = ACTIVE_PROCESS | JOB_MEMORY | DIE_ON_UNHANDLED_EXCEPTION | KILL_ON_JOB_CLOSE
        job, size = c_void_p(kernel32.CreateJobObjectW(None, None)), ctypes.sizeof(limits)
        if not (
            job
            and kernel32.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size)
            and kernel32.AssignProcessToJobObject(job, c_void_p(kernel32.GetCurrentProcess()))
        ):
            raise ctypes.WinError(ctypes.get_last_error())
