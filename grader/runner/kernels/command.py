"""The plan, the command line and the environment of the processes that a launcher starts."""

import importlib.util
import json
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from grader.core.settings import Settings
from grader.runner.kernels.inside.plan import Plan

OBSERVER = Path(__file__).parents[2] / "observer"
OWN_PACKAGES = ("grader", "reference_solutions", "thetacheck_exercises")
INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT")
THREAD_COUNTS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMEXPR_NUM_THREADS", "POLARS_MAX_THREADS", "LOKY_MAX_CPU_COUNT"),
)


def make_plan(
    settings: Settings, preload: Iterable[str] = (), hidden: Iterable[Path] = (), observer: Path = OBSERVER
) -> Plan:
    """Takes `settings.warm` and `settings.sandbox` at their word. The caller removes the plan's folder."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111  (unlike Path.home, it does not fail for a user without one)
    secrets = [*hidden, *own_packages(), cache_folder(), home, home / ".local/share"]
    return Plan(
        observer=str(observer.resolve()),
        preload=list(preload),
        libraries=library_folders(),
        hidden=[str(Path(path).resolve()) for path in secrets if Path(path) != Path("/")],
        folder=str(Path(tempfile.mkdtemp(prefix="thetacheck-")).resolve()),
        warm=settings.warm,
        sandbox=settings.sandbox,
        memory_mb=settings.limits.memory_mb,
        processes=settings.limits.processes,
        disk_mb=settings.limits.disk_mb,
    )


def cache_folder() -> Path:
    return Path(platformdirs.user_cache_dir("thetacheck"))


def own_packages() -> list[Path]:
    """Ours, and any other copy that is installed under this interpreter or the system's."""
    specs = [importlib.util.find_spec(name) for name in OWN_PACKAGES]
    folders = [Path(folder) for spec in specs if spec for folder in spec.submodule_search_locations or ()]
    for prefix in {sys.prefix, sys.base_prefix, "/usr", "/usr/local"}:
        folders += [site / name for site in Path(prefix).glob("lib/python3*/*-packages") for name in OWN_PACKAGES]
    return folders


def library_folders() -> list[str]:
    """Where packages are installed, as against the checkouts and working folders that are also on the path."""
    folders = [Path(entry) for entry in sys.path]
    return [
        str(folder)
        for folder in folders
        if folder.is_absolute()
        and (folder.name in ("site-packages", "dist-packages") or any(folder.glob("numpy-*.dist-info")))
    ]


def command_line(role: str, plan: Plan) -> list[str]:
    script = Path(__file__).resolve().parent / "inside" / "__main__.py"
    return [sys.executable, "-s", str(script), role, json.dumps(plan._asdict())]


def environment(plan: Plan) -> dict[str, str]:
    """Made from nothing, so that it holds no secret. Python's `-I` would do less, and ignore the hash seed."""
    programs = os.environ.get("PATH", "") if sys.platform == "win32" else "/usr/local/bin:/usr/bin:/bin"
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(THREAD_COUNTS, "1"),
        **dict.fromkeys(("HOME", "USERPROFILE"), plan.folder),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{programs}",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` runs in the kernel itself, where the observer sees the calls
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": str(cache_folder() / "matplotlib"),
        "PIP_NO_INDEX": "1",  # pip, however it is called, fetches nothing and waits for no network
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
