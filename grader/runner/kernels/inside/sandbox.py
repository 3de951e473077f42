"""The sandbox: Linux namespaces, entered in three steps.

The supervisor enters a user namespace, which gives it the right to make the others. The server swaps the file system
for a read-only view of the libraries. Each kernel then gets processes, a network, a disk and a user of its own, and
gives up every right. Steps that are the same for all kernels are thus taken once.
"""

import contextlib
import os
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path

from . import linux, syscalls, view
from .plan import MB, Plan
from .supervisor import fork

SCRATCH = Path("/scratch")
NOBODY = 65534
STUDENT = 1000


def main(plan: Plan) -> None:
    """Take every step once, around an empty kernel. The exit status says whether this machine can."""

    def server() -> None:
        sandbox = Sandbox(plan)
        sandbox.close()
        with sandbox.new_pid_namespace():
            kernel = fork(sandbox.confine)
        os._exit(bool(os.waitpid(kernel, 0)[1]))

    enter_namespaces()
    os._exit(bool(os.waitpid(fork(server), 0)[1]))


def enter_namespaces() -> None:
    """The caller's next child is the first process of a new namespace."""
    user, group = os.geteuid(), os.getegid()
    flags = linux.NEW_USER | linux.NEW_PIDS
    if user == 0 and knows_nobody():
        supervisor = Path(f"/proc/{os.getpid()}")
        entered, tell = os.pipe()

        def map_all() -> None:  # only a process that stays outside may map more than one user
            os.close(tell)
            if os.read(entered, 1):
                for name in ("uid_map", "gid_map"):
                    (supervisor / name).write_text(f"0 0 {NOBODY + 1}")

        mapper = fork(map_all)
        linux.call("unshare", flags)
        os.write(tell, b".")
        if os.waitpid(mapper, 0)[1]:
            raise SystemExit(1)
    else:
        linux.call("unshare", flags)
        map_self(user, group, user, group)


def knows_nobody() -> bool:
    """Whether all ids from root's to nobody's exist here. In some containers only one does."""
    return all(
        sum(int(count) for count in Path("/proc/self", name).read_text().split()[2::3]) > NOBODY
        for name in ("uid_map", "gid_map")
    )


def map_self(user: int, group: int, outer_user: int, outer_group: int) -> None:
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {outer_user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {outer_group} 1")


class Sandbox:
    """Made by the server while it has one thread."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        linux.call("unshare", linux.NEW_MOUNTS | linux.NEW_NETWORK | linux.NEW_HOST | linux.NEW_CGROUP)
        linux.call("mount", None, Path("/"), None, linux.MS_REC | linux.MS_PRIVATE, None)
        linux.mount("proc", Path("/proc"), linux.MS_NODEV | linux.MS_NOEXEC)
        linux.mount("tmpfs", Path(plan.folder))
        socket.sethostname("sandbox")
        self.own_pids = os.open("/proc/self/ns/pid", os.O_RDONLY)
        self.silence, _ = os.pipe()
        self.idler = shutil.which("cat") or "/bin/cat"
        # Linux does not limit root's processes, so root's kernels run as nobody if nobody can read the libraries.
        self.as_nobody = os.geteuid() == 0 and knows_nobody() and view.is_public(plan)

    def close(self) -> None:
        """Leave the machine's file system for good."""
        root = Path(self.plan.folder, "root")
        view.build(root, self.plan, SCRATCH, STUDENT)
        os.chdir(root)
        linux.call("pivot_root", ".", ".")
        linux.call("umount2", ".", linux.MNT_DETACH)
        os.chdir("/")

    @contextlib.contextmanager
    def new_pid_namespace(self) -> Iterator[int]:
        """Children forked in this block see no other processes, and all end with the one whose id is given.

        That one is an idle `cat`, since Linux shields a namespace's first process from signals, even its own.
        """
        linux.call("unshare", linux.NEW_PIDS)
        yield os.posix_spawn(self.idler, ["cat"], {}, file_actions=[(os.POSIX_SPAWN_DUP2, self.silence, 0)])
        linux.call("setns", self.own_pids, linux.NEW_PIDS)

    def confine(self) -> None:
        """Called by a kernel, right after the fork."""
        linux.call("unshare", linux.NEW_MOUNTS | linux.NEW_NETWORK | linux.NEW_IPC)
        linux.mount("proc", Path("/proc"), linux.MS_NODEV | linux.MS_NOEXEC)
        linux.mount("devpts", Path("/dev/pts"), options="newinstance,ptmxmode=0666,max=64")  # `!command` needs one
        self.mount_scratch()
        Path("/proc/self/oom_score_adj").write_text("1000")  # a machine short of memory ends a kernel first
        if self.as_nobody:
            os.setgroups([])
            os.setresgid(NOBODY, NOBODY, NOBODY)
            os.setresuid(NOBODY, NOBODY, NOBODY)
            linux.prctl(linux.PR_SET_DUMPABLE, 1)  # or /proc/self would stay root's
        outer = os.geteuid(), os.getegid()
        linux.call("unshare", linux.NEW_USER | linux.NEW_MOUNTS)
        map_self(STUDENT, STUDENT, *outer)
        Path("/proc/sys/user/max_user_namespaces").write_text("0")  # in a further one it could mount a larger disk
        linux.make_read_only(Path("/proc"))
        linux.drop_privileges()
        syscalls.install_filter()

    def mount_scratch(self) -> None:
        """One disk in memory holds all that a kernel can write."""
        size = self.plan.disk_mb * MB
        linux.mount("tmpfs", SCRATCH, linux.MS_NODEV, f"size={size},nr_inodes={size // 4096}")
        for name, place in (("tmp", Path("/tmp")), ("shm", Path("/dev/shm"))):
            folder = SCRATCH / name
            folder.mkdir()
            folder.chmod(0o1777)
            for library in place.iterdir():  # an environment may be installed there
                (folder / library.name).mkdir()
                linux.bind(library, folder / library.name)
            linux.bind(folder, place)
