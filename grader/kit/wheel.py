"""The installed engine as a wheel, made with neither a checkout nor a network."""

import hashlib
import io
import re
import sys
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from grader.exercise.public_code import PACKAGE

DISTRIBUTION = "thetacheck"
ENGINE = Path(__file__).parent.parent
TEACHERS_ONLY = ("scaffold/", "classroom/", "verify/")
FOR_A_CLASS = ("filelock", "flask", "python-dateutil", "waitress")
# A kit lists any of these that its exercise needs.
NOT_FOR_STUDENTS = (*FOR_A_CLASS, "ipywidgets", "openpyxl", "pyyaml", "scikit-learn", "seaborn", "tqdm")
ENTRY_POINTS = "[console_scripts]\ngrader = grader.cli.student:main\n\n[pytest11]\nthetacheck = grader.pytest_plugin\n"


def files_under(folder: Path, prefix: str = "", pattern: str = "**/*") -> dict[str, bytes]:
    """By their names in an archive, without bytecode or hidden files."""
    names = {path: path.relative_to(folder).as_posix() for path in sorted(folder.glob(pattern)) if path.is_file()}
    return {prefix + name: path.read_bytes() for path, name in names.items() if not re.search(r"(^|/)(\.|__pyc)", name)}


def zipped(files: dict[str, bytes]) -> bytes:
    """The same files give the same bytes. Those that start with `#!` are executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode would be ignored
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _version() -> str:
    return metadata.version(DISTRIBUTION).partition("+")[0]


def build_wheel(public: dict[str, bytes]) -> tuple[str, bytes]:
    """The engine's file name and content. `public` is all that it holds of the bundled exercises."""
    files = {f"grader/{name}": data for name, data in files_under(ENGINE).items() if not name.startswith(TEACHERS_ONLY)}
    files |= {f"{PACKAGE}/{name}": data for name, data in public.items()}
    installed = metadata.distribution(DISTRIBUTION)
    headers = [f"{key}: {installed.metadata[key]}" for key in ("Summary", "Requires-Python")]
    headers += [f"Requires-Dist: {each}" for each in _dependencies() if _name_in(each) not in NOT_FOR_STUDENTS]
    licence = {path.name: path.read_text("utf-8") for path in installed.files or [] if path.name == "LICENSE"}
    return _wheel(DISTRIBUTION, files, headers, {"entry_points.txt": ENTRY_POINTS, **licence})


def exercise_wheel(package: str, files: dict[str, bytes]) -> tuple[str, bytes]:
    """One exercise's own code, which is installed beside the engine and beside any other exercise's."""
    return _wheel(package, {f"{package}/{name}": data for name, data in {"__init__.py": b"", **files}.items()}, [], {})


def _wheel(name: str, files: dict[str, bytes], headers: list[str], more: dict[str, str]) -> tuple[str, bytes]:
    # pip keeps an installed wheel of the same version, so the version follows the content.
    version = f"{_version()}+kit{hashlib.sha256(_record(files).encode()).hexdigest()[:8]}"
    texts = {
        "METADATA": "\n".join(["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers]) + "\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: {DISTRIBUTION}\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        **more,
    }
    info = f"{name}-{version}.dist-info"
    files = files | {f"{info}/{file}": text.encode() for file, text in texts.items()}
    files[f"{info}/RECORD"] = f"{_record(files)}{info}/RECORD,,\n".encode()
    return f"{name}-{version}-py3-none-any.whl", zipped(files)


def _record(files: dict[str, bytes]) -> str:
    digests = {name: urlsafe_b64encode(hashlib.sha256(data).digest()).decode() for name, data in files.items()}
    return "".join(f'"{name}",sha256={digests[name].rstrip("=")},{len(data)}\n' for name, data in files.items())


def _dependencies() -> list[str]:
    return [requirement for requirement in metadata.requires(DISTRIBUTION) or [] if "extra ==" not in requirement]


def _name_in(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower()


def requirements(
    wheel: str, modules: list[str], own_wheels: Iterable[str] = (), *, shared: bool = False, for_grading: bool = False
) -> bytes:
    """The engine's wheel, an exercise's own, and the libraries that it imports beyond those which the engine brings.

    A `shared` engine goes by its version, which a full installation or an earlier kit's wheel satisfies. `for_grading`
    adds the libraries that any submission may use.
    """
    # By their files, since `packages_distributions` misses most libraries on Python 3.10.
    homes = {
        line.partition("/")[0].partition(".py,")[0]: library
        for library in metadata.distributions()
        for line in (library.read_text("RECORD") or "").splitlines()
    }
    imported = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    # A build that is named `library-cpu` may not exist for every student's machine.
    wanted = {homes[module].name.lower().removesuffix("-cpu") for module in imported if module in homes}
    known = {_name_in(requirement): requirement for requirement in _dependencies()}
    wanted |= (set(NOT_FOR_STUDENTS) - set(FOR_A_CLASS)) & set(known) if for_grading else set()
    wanted -= {DISTRIBUTION, *(set(known) - set(NOT_FOR_STUDENTS))}
    lines = ["--find-links .", f"{DISTRIBUTION}=={_version()}"] if shared else [f"./{wheel}"]
    lines += ["==".join(name.split("-")[:2]) if shared else f"./{name}" for name in own_wheels]
    return "".join(f"{line}\n" for line in [*lines, *(known.get(name, name) for name in sorted(wanted))]).encode()
