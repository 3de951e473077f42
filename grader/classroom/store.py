"""What a graded folder remembers, under DIR/store. Everything else in DIR is made from it."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from grader.classroom.files import from_disk, on_disk
from grader.classroom.lms import Account
from grader.classroom.people import Person
from grader.core.errors import GraderError
from grader.core.model import Outline, Result
from grader.exercise.scheme import Scheme

FORMAT = 2  # format 1 has fewer fields, and is read as it is


class Busy(GraderError):
    """Another command is at work in the folder."""


class Course(Struct, kw_only=True):
    """What the latest `grade` was told."""

    format: int
    outline: Outline
    lang: str
    secret: str
    scheme: Scheme
    scheme_file: str | None = None
    data: dict[str, str] = {}  # from --data; the scheme may have its own instead
    roster: list[Person] = []
    roster_file: str | None = None
    notices: list[str] = []
    finished: bool = False
    free_form: bool = False  # from --free-form; the scheme may ask for it too
    exercise: str = ""  # its bundled name or its whole path
    groups: list[Person] = []
    groups_file: str | None = None
    without_isolation: bool = False  # although the caller asked for it


class Record(Struct, kw_only=True):
    """A result as the grader gave it, with the hashes of all that it depends on."""

    format: int
    submission: str
    exercise: str
    settings: str
    account: Account | None = None
    candidates: list[str] = []
    fault: str | None = None  # why a worker gave no result
    result: Result


class _Versioned(Struct):
    format: int


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sheet_file, self.page_file = folder / "grades.csv", folder / "index.html"
        self.root = folder / "store"
        self.course_file = self.root / "course.json"
        self.marks_file = self.root / "marks.jsonl"
        self._records = self.root / "graded"
        self.unfinished = self.root / "unfinished"

    @classmethod
    def existing(cls, folder: Path) -> "Store":
        store = cls(folder)
        if not store.course_file.is_file():
            raise GraderError(
                f"{folder} holds no graded class. Name the folder that was given to `grader grade --out`."
            )
        return store

    def check_room(self) -> None:
        """Refuse a folder in which grading would replace a file of the teacher's."""
        if self.folder.exists() and not self.folder.is_dir():
            raise GraderError(f"{self.folder} is a file. Name a folder for the marks.")
        if self._records.is_dir():
            return
        made = [*self.folder.glob("results/*.json"), *self.folder.glob("reports/*.html")]
        for path in self.sheet_file, self.page_file, *made:
            if path.exists():
                raise GraderError(f"{path} could be overwritten. Name another folder for the marks.")

    @contextmanager
    def locked(self, patience: float = 5) -> Iterator[None]:
        """Every writer holds this. The system releases it when its holder dies."""
        self.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            lock = FileLock(self.root / "lock").acquire(timeout=patience)
        except Timeout:
            raise Busy(f"Another grader command is writing to {self.folder}. Try again when it has ended.") from None
        with lock:
            yield

    def sweep(self) -> None:
        """Remove what a killed run was writing or grading."""
        shutil.rmtree(self.unfinished, ignore_errors=True)

    def write(self, path: Path, content: bytes, durable: bool = False) -> None:
        with self.writing(path) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())

    @contextmanager
    def writing(self, path: Path) -> Iterator[BinaryIO]:
        """A reader sees the old file or the new one, never a part."""
        self.unfinished.mkdir(exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        draft = self.unfinished / uuid.uuid4().hex
        with draft.open("wb") as file:
            yield file
        draft.replace(path)

    def course(self) -> Course | None:
        if not self.course_file.exists():
            return None
        content = self.course_file.read_bytes()
        try:
            if msgspec.json.decode(content, type=_Versioned).format not in range(1, FORMAT + 1):
                raise GraderError(f"{self.folder} was written by another version of the grader. Use that version.")
            return msgspec.json.decode(content, type=Course)
        except msgspec.DecodeError as error:
            raise GraderError(f"{self.course_file} is damaged. Delete it and grade again; marks are kept.") from error

    def save_course(self, course: Course) -> None:
        self.write(self.course_file, msgspec.json.encode(course), durable=True)

    def students(self) -> list[str]:
        return sorted(from_disk(path.stem) for path in self._records.glob("*.json"))

    def record(self, student: str) -> Record | None:
        """None also for a damaged one, which the next run makes again."""
        try:
            return msgspec.json.decode(self._record_file(student).read_bytes(), type=Record)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def save_record(self, record: Record) -> None:
        self.write(self._record_file(record.result.student), msgspec.json.encode(record), durable=True)

    def _record_file(self, student: str) -> Path:
        return self._records / on_disk(f"{student}.json")
