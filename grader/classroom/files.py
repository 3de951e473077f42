"""Files in folders and in zips, listed alike and read only when needed. Nothing is unpacked."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path, PurePosixPath

from grader.core.errors import GraderError
from grader.core.text import visible
from grader.submission.choosing import is_clutter, suffix_of

MB = 2**20
LONGEST_NAME_BYTES = 240
UNFIT_FOR_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f/\\" + ('<>:"|?*]' if os.name == "nt" else "]"))
WINDOWS = os.name == "nt"
DEVICE = re.compile(r"(?i)^(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³])(?= *(?:\.|$))")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800


@dataclass(frozen=True)
class ZipLimits:
    megabytes: int
    files: int
    folder_depth: int = 30
    nesting: int = 3


CLASS_ZIP = ZipLimits(megabytes=20_000, files=200_000)
STUDENT_ZIP = ZipLimits(megabytes=200, files=20_000)


class RefusedZip(GraderError):
    """`reason` is the catalogue's `finding.zip-<reason>`, for the student."""

    def __init__(self, name: str, reason: str, why: str) -> None:
        super().__init__(visible(f"{name} is refused: {why}."))
        self.name, self.reason = name, reason


@dataclass(frozen=True, slots=True)
class File:
    parts: tuple[str, ...]  # its place, as seen from the folder that is being looked at
    size: int
    modified: float
    path: Path
    members: tuple[str, ...] = ()  # the way from `path` through zips within zips
    link: bool = False

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def suffix(self) -> str:
        return suffix_of(self.parts[-1])

    def at(self, *parts: str) -> "File":
        return replace(self, parts=parts)

    def read(self) -> bytes:
        if not self.members:
            return self.path.read_bytes()
        try:
            with _open_zip(self.path, self.members[:-1]).open(self.members[-1]) as member:
                return member.read(self.size + 1)  # bounded, since a zip can lie about sizes
        except ZIP_ERRORS as error:
            raise RefusedZip(self.name, "damaged", "the zip that holds it is damaged") from error


def fit_name(name: str) -> str:
    """The name as one harmless part of a path, spelt alike on every system."""
    # Bytes that are not UTF-8 are spelt out, so that such names stay distinct.
    name = re.sub(r"[\ud800-\udfff]", lambda found: f"%{ord(found[0]) & 0xFF:02X}", from_disk(name))
    name = UNFIT_FOR_A_NAME.sub("_", unicodedata.normalize("NFC", name))
    return shortened(name, LONGEST_NAME_BYTES)


def on_disk(name: str) -> str:
    """The name as this process can open it. Under an ASCII locale, it is written in UTF-8 all the same."""
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        return os.fsdecode(name.encode("utf-8", "surrogateescape"))
    return name


def from_disk(name: str) -> str:
    """The reverse of `on_disk`."""
    with suppress(UnicodeError):
        return name.encode("utf-8", "surrogateescape").decode()
    return name


def not_a_device(student: str) -> str:
    """On Windows `aux.html` is a device, which no browser could open."""
    return DEVICE.sub(r"\1_", student) if WINDOWS else student


def verbatim(folder: str) -> str:
    """On Windows, the form of an absolute path below which any name can be written, even `aux.py`."""
    if not WINDOWS or folder.startswith("\\\\?\\"):
        return folder
    return "\\\\?\\" + ("UNC" + folder[1:] if folder.startswith("\\\\") else folder)


def shortened(name: str, most_bytes: int) -> str:
    """Cut in the middle, since ids and endings come last."""
    spelt = name.encode()
    if len(spelt) <= most_bytes:
        return name
    return (spelt[: most_bytes // 3] + spelt[-(most_bytes // 3 * 2) :]).decode(errors="ignore")


def file_at(path: Path, *parts: str) -> File:
    status = path.lstat()
    return File(
        tuple(map(fit_name, parts)), status.st_size, status.st_mtime, path, link=not stat.S_ISREG(status.st_mode)
    )


def list_folder(folder: Path, ignored: Collection[Path], above: tuple[str, ...] = ()) -> Iterator[File]:
    """Links are listed and never followed."""
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name) or path in ignored:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from list_folder(path, ignored, (*above, path.name))
        else:
            yield file_at(path, *above, path.name)


def list_zip(archive: File, limits: ZipLimits) -> list[File]:
    """The files in a zip, which is judged by its table of contents before any is read."""

    def refuse(reason: str, why: str) -> RefusedZip:
        return RefusedZip(archive.name, reason, why)

    if len(archive.members) >= limits.nesting:
        raise refuse("too-big", f"zips may lie at most {limits.nesting} deep in one another")
    if archive.size > limits.megabytes * MB:
        raise refuse("too-big", f"it is larger than {limits.megabytes:,} MB")
    try:
        members = _open_zip(archive.path, archive.members).infolist()
    except ZIP_ERRORS as error:
        raise refuse("damaged", "it is damaged, or is no zip") from error
    if len(members) > limits.files:
        raise refuse("too-big", f"it holds more than {limits.files:,} files")
    if sum(member.file_size for member in members) > limits.megabytes * MB:
        raise refuse("too-big", f"it unpacks to more than {limits.megabytes:,} MB")
    files = []
    for member in members:
        name = _spelling(member).replace("\\", "/")
        parts = tuple(map(fit_name, PurePosixPath(name).parts))
        if re.match(r"/|[A-Za-z]:/", name) or ".." in parts:
            raise refuse("unsafe", f"{name} lies outside its folder")
        if not parts or name.endswith("/") or any(map(is_clutter, parts)):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise refuse("unsafe", f"{name} is a link")
        if member.flag_bits & ENCRYPTED_FLAG:
            raise refuse("damaged", "it needs a password")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
            raise refuse("damaged", "it is packed in an unusual way; zip its files again")
        if len(parts) > limits.folder_depth:
            raise refuse("too-big", f"its folders lie more than {limits.folder_depth} deep")
        files.append(
            File(parts, member.file_size, _modified(member), archive.path, (*archive.members, member.filename))
        )
    return sorted(files, key=lambda file: file.parts)


def close_zips() -> None:
    _open_zip.cache_clear()


@lru_cache(maxsize=3)
def _open_zip(path: Path, members: tuple[str, ...]) -> zipfile.ZipFile:
    if not members:
        return zipfile.ZipFile(path)
    with _open_zip(path, members[:-1]).open(members[-1]) as inner:
        return zipfile.ZipFile(io.BytesIO(inner.read(STUDENT_ZIP.megabytes * MB)))


def _spelling(member: zipfile.ZipInfo) -> str:
    """Canvas and macOS write names in UTF-8 without the flag that says so."""
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode("utf-8")
    return member.filename


def _modified(member: zipfile.ZipInfo) -> float:
    try:
        return datetime(*member.date_time).timestamp()
    except ValueError:
        return 0.0
