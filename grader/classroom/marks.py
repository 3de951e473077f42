"""A person's marks and comments: a journal that only grows, so that every change can be seen and undone."""

import os
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.core.errors import GraderError


class Mark(Struct, kw_only=True, omit_defaults=True):
    """For one student's task. With neither share nor comment, it gives the task back to the grader."""

    student: str
    task: str
    share: float | None = None  # of the task's points, so that it follows a change of them
    comment: str = ""  # for the student
    reason: str = ""  # for other markers
    submission: str = ""  # the hash of what the person saw
    answer: str | None = None


class Ruling(Struct, kw_only=True, omit_defaults=True):
    """For everyone who makes one mistake in one task, also in work that comes later."""

    task: str
    code: str
    credit: float | None = None
    comment: str = ""
    reason: str = ""


class Change(Struct, kw_only=True, omit_defaults=True):
    time: str
    summary: str
    marks: list[Mark] = []
    rulings: list[Ruling] = []
    undoes: int | None = None  # the index of an earlier change


class Journal:
    """Open and change it only under the store's lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        content = path.read_bytes() if path.exists() else b""
        self.changes: list[Change] = []
        self._length, self._owed = len(content), b""
        for number, line in enumerate(content.splitlines(keepends=True), 1):
            try:
                self.changes += [msgspec.json.decode(line, type=Change)] if line.strip() else []
                self._owed = b"" if line.endswith(b"\n") else b"\n"  # an editor may drop the last line's end
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                is_whole = line.rstrip().endswith(b"}") and "truncated" not in str(error)
                if is_whole or line.endswith((b"\n", b"\r")):
                    raise GraderError(f"{path}, line {number}, is damaged: {error}. Mend that line.") from error
                self._length -= len(line)  # it was cut short, and never confirmed
        self._replay()

    def add(
        self,
        summary: str,
        marks: list[Mark] | None = None,
        rulings: list[Ruling] | None = None,
        undoes: int | None = None,
    ) -> Change:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        change = Change(time=now, summary=summary, marks=marks or [], rulings=rulings or [], undoes=undoes)
        line = self._owed + msgspec.json.encode(change) + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self._length)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._length, self._owed = self._length + len(line), b""
        self.changes.append(change)
        if undoes is None:
            self._take(change)
        else:
            self._replay()
        return change

    def in_force(self, index: int) -> bool:
        return 0 <= index < len(self.changes) and index not in self.undone and self.changes[index].undoes is None

    def _replay(self) -> None:
        self.marks: dict[tuple[str, str], Mark] = {}
        self.rulings: dict[tuple[str, str], Ruling] = {}
        self.undone = {change.undoes for change in self.changes}
        for index, change in enumerate(self.changes):
            if index not in self.undone:
                self._take(change)

    def _take(self, change: Change) -> None:
        for mark in change.marks:
            self.marks[mark.student, mark.task] = mark
            if mark.share is None and not mark.comment:
                del self.marks[mark.student, mark.task]
        for ruling in change.rulings:
            self.rulings[ruling.task, ruling.code] = ruling
