"""Refuses the system calls that reach past namespaces or past the memory limit, with a seccomp filter."""

import ctypes
import errno
import os
import socket
import struct

from . import linux

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # AUDIT_ARCH_*, in the order of the numbers below
SOCKET = (41, 198)
REFUSED = {
    # The session's keyring, which may hold a user's tickets, is inherited across all namespaces.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # These hold memory that is counted against no process.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    # No coursework needs these, and the first makes calls that no filter sees.
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}

LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16  # offsets in struct seccomp_data
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.ENOSYS
X32 = 0x40000000  # the same calls under other numbers
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2


def install_filter() -> None:
    machine = os.uname().machine
    column = list(ARCHITECTURES).index(machine)
    program = [step(LOAD, ARCHITECTURE), *unless_equal(ARCHITECTURES[machine], REFUSE), step(LOAD, NUMBER)]
    program += when(IF_AT_LEAST, X32, REFUSE)
    for numbers in REFUSED.values():
        program += when(IF_EQUAL, numbers[column], REFUSE)
    program += [*unless_equal(SOCKET[column], ALLOW), step(LOAD, FIRST_ARGUMENT)]
    # A network namespace contains these families, but not all others: AF_VSOCK reaches a virtual machine's host.
    for family in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK):
        program += when(IF_EQUAL, family, ALLOW)
    program.append(step(RETURN, REFUSE))
    code = ctypes.create_string_buffer(b"".join(program))
    linux.call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, struct.pack("HP", len(program), ctypes.addressof(code)))


def step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)


def when(test: int, value: int, verdict: int) -> list[bytes]:
    return [step(test, value, skip_if_false=1), step(RETURN, verdict)]


def unless_equal(value: int, verdict: int) -> list[bytes]:
    return [step(IF_EQUAL, value, skip_if_true=1), step(RETURN, verdict)]
