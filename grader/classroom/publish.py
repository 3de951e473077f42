"""Writes the files that people read, each only when it would change."""

import csv
import hashlib
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

import grader
from grader.classroom.files import on_disk
from grader.classroom.gradebook import Gradebook
from grader.core.model import Result
from grader.core.tables import as_text
from grader.reports.overview import class_page
from grader.reports.page import report_page


class Move(NamedTuple):
    student: str
    before: float
    after: float


class Publisher:
    """Use it under the store's lock."""

    def __init__(self, book: Gradebook) -> None:
        self.book, self.store, self.folder = book, book.store, book.store.folder
        self.moves: list[Move] = []
        self.notices: list[str] = []  # of files that the last `publish_class` could not write
        self._drop_reports_of_another_look()

    def report_file(self, student: str) -> Path:
        return self.folder / "reports" / on_disk(f"{student}.html")

    def publish_students(self, students: Iterable[str]) -> None:
        for student in students:
            result = self.book.full_result(student)
            report, record = self.report_file(student), self.folder / "results" / on_disk(f"{student}.json")
            content, before = msgspec.json.encode(result), _content(record)
            if content != before:
                # Gone first, so that a report that exists always agrees with its result.
                report.unlink(missing_ok=True)
                self.store.write(record, content)
                self._note_move(before, result)
            if not report.exists():
                self.store.write(report, report_page(result, self.book.outline).encode())

    def publish_class(self, results: list[Result]) -> None:
        book, self.notices = self.book, []
        try:
            self._update(self.store.sheet_file, self._grades(results))
        except PermissionError:  # Windows replaces no file that Excel has open
            self.notices.append(
                "grades.csv is out of date, since another program has it open. Close it, and run again."
            )
        names = {student: [person.label for person in book.owners.people_of(student)] for student in book.records}
        absent = [book.people[index].label for index in book.owners.absent]
        page = class_page(results, book.outline, [*self.notices, *book.notices()], names=names, absent=absent)
        self._update(self.store.page_file, page.encode())

    def _grades(self, results: list[Result]) -> bytes:
        text = io.StringIO(newline="")
        writer = csv.writer(text)
        writer.writerow(["student", *(task.id for task in self.book.outline.tasks), "score", "max_score", "total"])
        for result in results:
            score = None if result.with_status("ungraded") else result.score
            total = [score, result.max_score, "complete" if result.complete else "incomplete"]
            writer.writerow([as_text(result.student), *(task.score for task in result.tasks), *total])
        return text.getvalue().encode()

    def _update(self, path: Path, content: bytes) -> None:
        if content != _content(path):
            self.store.write(path, content)

    def _note_move(self, content: bytes, result: Result) -> None:
        try:
            before = msgspec.json.decode(content, type=Result)
        except msgspec.DecodeError:
            return
        if before.score != result.score and not (before.with_status("ungraded") or result.with_status("ungraded")):
            self.moves.append(Move(result.student, before.score, result.score))

    def _drop_reports_of_another_look(self) -> None:
        """A report also depends on the exercise's words and on the renderer."""
        look = hashlib.sha256(msgspec.json.encode(self.book.outline, order="sorted"))
        for path in sorted(
            path for name in ("messages", "reports") for path in Path(grader.__file__).with_name(name).rglob("*")
        ):
            if path.is_file() and path.suffix != ".pyc":
                look.update(path.read_bytes())
        stamp = self.store.root / "look"
        if _content(stamp) != look.hexdigest().encode():
            for student in self.book.records:
                self.report_file(student).unlink(missing_ok=True)
            self.store.write(stamp, look.hexdigest().encode())


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
