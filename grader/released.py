"""Keeps the import paths of the first release working. New code uses the paths on the right."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# A module inside a package that moved follows it, unless it has an entry of its own.
MOVED = {
    **{name: f"core.{name}" for name in ("compare", "errors", "model", "observations", "settings", "tables")},
    **{name: f"exercise.{name}" for name in ("compile", "key", "key_cache", "reference", "statement", "task")},
    "api": "checking.api",
    "classroom.review.desk": "classroom.review.session",
    "classroom.scheme": "exercise.scheme",
    "demo": "classroom.demo",
    "execution": "runner.kernels",
    "execution.sources": "runner.kernels.factories",
    "execution.inside.keeper": "runner.kernels.inside.supervisor",
    "execution.inside.life": "runner.kernels.inside.serving",
    "execution.inside.lone": "runner.kernels.inside.standalone",
    "execution.inside.ward": "runner.kernels.inside.monitor",
    "feedback": "reports",
    "feedback.text": "core.text",
    "feedback.words": "messages.words",
    "judging.forms": "binding.forms",
    "judging.marking": "grading.marking",
    "judging.moments": "judging.states",
    "judging.scale": "exercise.matching",
    "judging.sharing": "repair.sharing",
    "kernel": "observer",
    "kernel.surroundings": "observer.environment",
    **{f"kit.{name}": f"checking.{name}" for name in ("collection", "live", "replay", "work")},
    "kit.hooks": "exercise.public_code",
    "kit.command": "cli.student",
    "kit.stored": "exercise.kit_file",
    "kit.summary": "reports.summary",
    "magics": "submission.magics",
    "notebook": "checking.notebook",
    "search": "edits",
    "search.edits": "edits.statements",
    "search.expression_edits": "edits.expressions",
    "search.slices": "submission.slices",
    "session": "runner.protocol",
}
# By a module's old path: its names that changed, each with its new name.
RENAMED = {
    "execution.inside.life": {"live": "serve_requests"},
    "execution.inside.sandbox": {"Walls": "Sandbox"},
    "execution.inside.ward": {"Ward": "ResourceMonitor"},
    "execution.sources": {"Source": "KernelFactory", "ForkSource": "ForkFactory", "SpawnSource": "SpawnFactory"},
    "feedback.drawing.chart": {"Trace": "PlacedSeries"},
    "feedback.drawing.paths": {"Frame": "Viewport"},
    "judging.moments": {"Moment": "State", "moment_at": "state_at", "moments_of": "states_of"},
    "judging.scale": {"Scale": "Matcher"},
    "kernel.surroundings": {"furnish": "prepare_namespace"},
}


def _new_path(name: str) -> str | None:
    old = name.removeprefix("grader.")
    head, dot, rest = old.partition(".")
    new = MOVED.get(old) or (head in MOVED and MOVED[head] + dot + rest)
    return f"grader.{new}" if new and old != name else None


class _Alias:
    """An import hook that gives the module at the new path for the old one."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _new_path(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        moved = sys.modules[module.__name__] = import_module(str(_new_path(module.__name__)))
        for old, new in RENAMED.get(module.__name__.removeprefix("grader."), {}).items():
            setattr(moved, old, getattr(moved, new))


def install() -> None:
    sys.meta_path.insert(0, _Alias())


def names_from(package: str, *modules: str) -> Callable[[str], Any]:
    """The `__getattr__` of a package that used to be one module, whose names are now in these."""

    def find(name: str) -> Any:
        for module in () if name.startswith("_") else modules:
            if hasattr(found := import_module(f"{package}.{module}"), name):
                return getattr(found, name)
        raise AttributeError(f"module '{package}' has no attribute '{name}'")

    return find
