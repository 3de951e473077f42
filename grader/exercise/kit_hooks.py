"""Finds the hooks that a kit's file names, also when the kit is older than this grader."""

import importlib
import inspect
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from grader.exercise.public_code import ENGINE_MODULES, PACKAGE, digest_of, installed_folder, own_folder
from grader.exercise.task import Hook

FIRST_RELEASES_OWN = (
    f"{PACKAGE}.own_"  # it put an author's reading.py into the grader's wheel, so an upgrade removes it
)
RENAMED = {"grader.compare": "grader.core.compare"}
LARGEST_MODULE = 2**22


class HookMissing(Exception):
    """A task cannot be judged without a function that this installation lacks."""


def lacking(*args: object) -> None:
    raise HookMissing


class KitHooks:
    def __init__(self, digests: dict[str, str], folder: Path, trusted: bool) -> None:
        """Only a `trusted` kit may bring code that is not installed, in a wheel in its `folder`."""
        self.digests, self.folder, self.trusted = digests, folder, trusted

    def named(self, name: str | None) -> Hook | None:
        """`lacking` takes the place of one that is not at hand."""
        if name is None:
            return None
        path, _, function = name.partition(":")
        path = RENAMED.get(path, path)
        if not (path in ENGINE_MODULES or path.startswith(f"{PACKAGE}.") or own_folder(path.partition(".")[0])):
            raise ValueError(f"{name} is not a hook")
        module = self._authors(path) if path.startswith(FIRST_RELEASES_OWN) else _installed(path)
        hook = getattr(module, function, lacking)
        if not inspect.isfunction(hook) or hook is not lacking and not _same_package(hook.__module__, module):
            raise ValueError(f"{name} is not a hook")
        return hook

    def _authors(self, path: str) -> ModuleType | None:
        file = path.removeprefix(f"{PACKAGE}.").replace(".", "/") + ".py"
        digest, installed = self.digests[file], installed_folder() / file
        if installed.is_file() and digest_of(installed.read_bytes()) == digest:
            return importlib.import_module(path)
        for wheel in sorted(self.folder.glob("thetacheck-*.whl")) if self.trusted else []:
            with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
                with archive.open(f"{PACKAGE}/{file}") as member:
                    source = member.read(LARGEST_MODULE)
                if digest_of(source) == digest:
                    return _module_from(source, f"_kit_{digest}", f"{wheel}/{file}")
        return None


def _installed(path: str) -> ModuleType | None:
    try:
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        if path.startswith(error.name or "?"):
            return None
        raise


def _same_package(home: str, module: ModuleType | None) -> bool:
    """A bundled hook may have moved since, if its old module still imports it."""
    return bool(module and (home == module.__name__ or home.startswith(f"{PACKAGE}.")))


def _module_from(source: bytes, name: str, file: str) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module
