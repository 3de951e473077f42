"""Keeps each student's files, of the attempt that counts and of earlier ones, under DIR/store/attempts."""

import zipfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.classroom.files import File, on_disk
from grader.classroom.store import Store
from grader.core.model import Plot, Result

DIGITS = 12


class KeptAttempt(Struct, kw_only=True):
    submission: str  # the hash of its files
    kept: str  # when it was first seen
    file: str  # the answer among its files
    result: Result | None = None  # the grader's own; None if a later attempt came in the same run
    figures: list[Plot] | None = None  # all that its run drew; None where that is not known


class Attempts:
    def __init__(self, store: Store) -> None:
        self.store, self.folder = store, store.root / "attempts"

    def keep_files(self, student: str, submission: str, files: Iterable[File]) -> None:
        path = self._path(student, submission, "zip")
        if not path.exists():
            with (
                self.store.writing(path) as out,
                zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as kept,
            ):
                for file in files:
                    kept.writestr(file.name, file.read())

    def keep(
        self, student: str, submission: str, file: str, result: Result | None = None, figures: list[Plot] | None = None
    ) -> None:
        known = self.get(student, submission)
        if result or not known:
            kept = known.kept if known else datetime.now().astimezone().isoformat()
            attempt = KeptAttempt(submission=submission, kept=kept, file=file, result=result, figures=figures)
            self.store.write(self._path(student, submission, "json"), msgspec.json.encode(attempt))

    def get(self, student: str, submission: str) -> KeptAttempt | None:
        return _read(self._path(student, submission, "json"))

    def of(self, student: str) -> list[KeptAttempt]:
        """The oldest first."""
        own = [path for path in self.folder.glob("*.json") if path.stem.rpartition("@")[0] == on_disk(student)]
        return sorted(filter(None, map(_read, own)), key=lambda attempt: attempt.kept)

    def names(self, student: str, submission: str) -> list[str]:
        """Empty where the files were not kept, as in a store of format 1."""
        try:
            with zipfile.ZipFile(self._path(student, submission, "zip")) as kept:
                return kept.namelist()
        except (OSError, zipfile.BadZipFile):
            return []

    def read(self, student: str, submission: str, name: str) -> bytes | None:
        try:
            with zipfile.ZipFile(self._path(student, submission, "zip")) as kept:
                return kept.read(name)
        except (OSError, KeyError, zipfile.BadZipFile):
            return None

    def _path(self, student: str, submission: str, suffix: str) -> Path:
        return self.folder / on_disk(f"{student}@{submission[:DIGITS]}.{suffix}")


def _read(path: Path) -> KeptAttempt | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=KeptAttempt)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
