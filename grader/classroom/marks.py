"""Markers' marks and comments: a journal that only grows, so that every change can be seen, undone and redone."""

import os
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.owners import Match
from grader.core.errors import GraderError

EVERY_TASK = "*"
Key = tuple[str, str]  # a mark's student and task, or a ruling's task and code


class ManualMark(Struct, kw_only=True, omit_defaults=True):
    """For one student's task. With neither share nor comment, it gives the task back to the grader."""

    student: str
    task: str
    share: float | None = None  # of the task's points, so that it follows a change of them
    comment: str = ""  # for the student
    reason: str = ""  # for other markers
    submission: str = ""  # the hash of what the person saw
    answer: str | None = None
    sets: list[Literal["share", "comment", "reason", "submission", "answer"]] | None = None  # None: all of them


class Ruling(Struct, kw_only=True, omit_defaults=True):
    """For everyone who makes one mistake, in one task or in `EVERY_TASK`, also in work that comes later."""

    task: str
    code: str
    credit: float | None = None
    comment: str = ""
    reason: str = ""
    sets: list[Literal["credit", "comment", "reason"]] | None = None  # None: all of them


class Change(Struct, kw_only=True, omit_defaults=True):
    time: str
    summary: str
    author: str = ""  # format 1 recorded none
    marks: list[ManualMark] = []
    rulings: list[Ruling] = []
    matches: list[Match] = []
    undoes: int | None = None  # the index of an earlier change
    redoes: int | None = None

    @property
    def target(self) -> int | None:
        """The change that this one undoes or redoes."""
        return self.redoes if self.undoes is None else self.undoes


Entry = TypeVar("Entry", ManualMark, Ruling)
Mark = ManualMark  # its released name


class Journal:
    """Open and change it only under the store's lock.

    A change sets only the fields that it names, so undoing one marker's points leaves another's comment.
    """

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
        marks: list[ManualMark] | None = None,
        rulings: list[Ruling] | None = None,
        undoes: int | None = None,
        *,
        redoes: int | None = None,
        matches: list[Match] | None = None,
        author: str = "",
    ) -> Change:
        change = Change(
            time=datetime.now().astimezone().isoformat(timespec="seconds"),
            summary=summary,
            author=author,
            marks=marks or [],
            rulings=rulings or [],
            matches=matches or [],
            undoes=undoes,
            redoes=redoes,
        )
        line = self._owed + msgspec.json.encode(change) + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self._length)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._length, self._owed = self._length + len(line), b""
        self.changes.append(change)
        if change.target is None:
            self._take(change)
        else:
            self._replay()
        return change

    def in_force(self, index: int) -> bool:
        return 0 <= index < len(self.changes) and index not in self.undone and self.changes[index].target is None

    def _replay(self) -> None:
        self.marks: dict[Key, ManualMark] = {}
        self.rulings: dict[Key, Ruling] = {}
        self.matches: dict[str, Match] = {}  # by the person's label
        self.mark_authors: dict[Key, dict[str, str]] = {}  # who last set each field
        self.ruling_authors: dict[Key, dict[str, str]] = {}
        self.undone: dict[int, None] = {}  # in the order of their undoing
        for change in self.changes:
            if change.undoes is not None:
                self.undone[change.undoes] = None
            elif change.redoes is not None:
                self.undone.pop(change.redoes, None)
        for index, change in enumerate(self.changes):
            if index not in self.undone:
                self._take(change)

    def _take(self, change: Change) -> None:
        for mark in change.marks:
            key = mark.student, mark.task
            before = self.marks.pop(key, None) or replace(mark, share=None, comment="", reason="")
            after = _merged(before, mark, self.mark_authors.setdefault(key, {}), change.author)
            if after.share is not None or after.comment:
                self.marks[key] = after
        for ruling in change.rulings:
            key = ruling.task, ruling.code
            earlier = self.rulings.get(key) or Ruling(task=ruling.task, code=ruling.code)
            self.rulings[key] = _merged(earlier, ruling, self.ruling_authors.setdefault(key, {}), change.author)
        for match in change.matches:
            self.matches[match.person.label] = match


def _merged(before: Entry, given: Entry, authors: dict[str, str], author: str) -> Entry:
    fields = given.__struct_fields__ if given.sets is None else given.sets
    authors.update(dict.fromkeys(fields, author))
    return replace(before, **{name: getattr(given, name) for name in fields} | {"sets": None})
