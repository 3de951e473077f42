"""The installed engine as a wheel, made with neither a checkout nor a network."""

import hashlib
import io
import re
import sys
import zipfile
from base64 import urlsafe_b64encode
from importlib import metadata
from pathlib import Path

from grader.exercise.public_code import PACKAGE

DISTRIBUTION = "thetacheck"
ENGINE = Path(__file__).parent.parent
TEACHERS_ONLY = ("scaffold/",)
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


def build_wheel(public: dict[str, bytes]) -> tuple[str, bytes]:
    """Its file's name and content. `public` is all that it holds of the exercises' package."""
    files = {f"grader/{name}": data for name, data in files_under(ENGINE).items() if not name.startswith(TEACHERS_ONLY)}
    files |= {f"{PACKAGE}/{name}": data for name, data in public.items()}
    installed = metadata.distribution(DISTRIBUTION)
    # pip keeps an installed wheel of the same version, so the version follows the content.
    version = f"{installed.version.partition('+')[0]}+kit{hashlib.sha256(_record(files).encode()).hexdigest()[:8]}"
    headers = [
        "Metadata-Version: 2.1",
        f"Name: {DISTRIBUTION}",
        f"Version: {version}",
        *(f"{key}: {installed.metadata[key]}" for key in ("Summary", "Requires-Python")),
        *(f"Requires-Dist: {requirement}" for requirement in _dependencies()),
    ]
    texts = {
        "METADATA": "\n".join(headers) + "\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: {DISTRIBUTION}\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": ENTRY_POINTS,
        **{path.name: path.read_text("utf-8") for path in installed.files or [] if path.name == "LICENSE"},
    }
    info = f"{DISTRIBUTION}-{version}.dist-info"
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items()}
    files[f"{info}/RECORD"] = f"{_record(files)}{info}/RECORD,,\n".encode()
    return f"{DISTRIBUTION}-{version}-py3-none-any.whl", zipped(files)


def _record(files: dict[str, bytes]) -> str:
    digests = {name: urlsafe_b64encode(hashlib.sha256(data).digest()).decode() for name, data in files.items()}
    return "".join(f'"{name}",sha256={digests[name].rstrip("=")},{len(data)}\n' for name, data in files.items())


def _dependencies() -> list[str]:
    return [requirement for requirement in metadata.requires(DISTRIBUTION) or [] if "extra ==" not in requirement]


def requirements(wheel: str, modules: list[str]) -> bytes:
    """The wheel, and the libraries that an exercise imports beyond those which the wheel brings."""
    # By their files, since `packages_distributions` misses most libraries on Python 3.10.
    homes = {
        line.partition("/")[0].partition(".py,")[0]: library
        for library in metadata.distributions()
        for line in (library.read_text("RECORD") or "").splitlines()
    }
    imported = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    brought = {re.split(r"[^\w.-]", requirement)[0] for requirement in _dependencies()}
    # A build that is named `library-cpu` may not exist for every student's machine.
    wanted = {homes[module].name.lower().removesuffix("-cpu") for module in imported if module in homes}
    return "".join(f"{line}\n" for line in [f"./{wheel}", *sorted(wanted - brought - {DISTRIBUTION})]).encode()
