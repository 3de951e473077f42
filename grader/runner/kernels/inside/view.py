"""The file system that a sandboxed kernel sees: libraries and programs, read-only, and nothing else."""

import os
import stat
import sys
from pathlib import Path

from . import linux
from .plan import Plan

PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "pyvenv.cfg")
SYSTEM = (
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/matplotlibrc"),
    *("/nix/store", "/sys/devices/system/cpu"),
    *("/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"),
)
LINKS = {
    "dev/fd": "/proc/self/fd",
    "dev/stdin": "/proc/self/fd/0",
    "dev/stdout": "/proc/self/fd/1",
    "dev/stderr": "/proc/self/fd/2",
    "dev/ptmx": "pts/ptmx",
}


def build(root: Path, plan: Plan, scratch: Path, user: int) -> None:
    umask = os.umask(0o022)
    root.mkdir()
    linux.mount("tmpfs", root, options="mode=755")
    for folder in ("dev/pts", "dev/shm", "etc", "proc", "tmp", scratch.name):
        (root / folder).mkdir(parents=True)
    for name, destination in LINKS.items():
        (root / name).symlink_to(destination)
    (root / "etc/passwd").write_text(f"student:x:{user}:{user}::{scratch}/home:/bin/sh\n")
    (root / "etc/group").write_text(f"student:x:{user}:\n")
    for path, shown in layers(shown_paths(plan), [Path(name).resolve() for name in plan.hidden]):
        target = root / path.relative_to("/")
        if shown:
            show(path, target)
        elif path.is_dir():
            linux.mount("tmpfs", target, options="mode=755")
        else:
            linux.bind(Path(os.devnull), target)
    link_interpreter(root)
    linux.make_read_only(root)
    linux.bind(Path("/proc"), root / "proc")  # Linux lets a kernel mount its own only where one is mounted already
    os.umask(umask)


def shown_paths(plan: Plan) -> set[Path]:
    """Only parts of a prefix are shown, since an environment may be made in a folder that holds other things."""
    prefixes = {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, sys.base_exec_prefix}
    paths = {Path(prefix, part) for prefix in prefixes for part in PREFIX_PARTS}
    paths |= {Path(name) for name in (*SYSTEM, *plan.libraries, plan.observer)} | {Path(__file__).parent}
    return {form for path in paths if path.exists() for form in (path, path.resolve())}


def layers(shown: set[Path], hidden: list[Path]) -> list[tuple[Path, bool]]:
    """What to mount, outermost first, and whether it shows or covers. The innermost rule for a path decides."""
    rules = dict.fromkeys(shown, True)
    for path in shown:
        real = path.resolve()  # a link such as /lib shows the same files under a second name
        for secret in hidden:
            if secret.is_relative_to(real) and secret.exists():
                rules[path / secret.relative_to(real)] = False
    mounts: dict[Path, bool] = {}
    for path in sorted(rules):
        visible = next((mounts[parent] for parent in path.parents if parent in mounts), False)
        if rules[path] != visible:
            mounts[path] = rules[path]
    return list(mounts.items())


def show(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        target.mkdir(exist_ok=True)
    else:
        target.touch()
    linux.bind(source, target)


def link_interpreter(root: Path) -> None:
    """`sys.executable` may reach the interpreter through links in folders that are not shown."""
    step = Path(sys.executable)
    while step.is_symlink():
        step = Path(os.path.normpath(step.parent / step.readlink()))
        target = root / step.relative_to("/")
        if not os.path.lexists(target) and step != step.resolve():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.symlink_to(step.resolve())


def is_public(plan: Plan) -> bool:
    """Whether any user may read the libraries, going by their folders and what those hold directly."""
    folders = [Path(name) for name in (*plan.libraries, plan.observer)] + [Path(os.__file__).parent]
    paths = [path for folder in folders if folder.is_dir() for path in (folder, *folder.iterdir())]
    return all(path.lstat().st_mode & stat.S_IROTH for path in paths if not path.name.startswith("."))
