"""The open class behind the review page: every change a person can make, and how it reaches the files."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Change, Mark, Ruling
from grader.classroom.publish import Publisher
from grader.classroom.store import Busy, Store
from grader.core.errors import GraderError
from grader.core.model import Result, TaskResult
from grader.reports.report import NOTHING_THERE

QUIET_SECONDS = 0.7


class Desk:
    """A change is in the journal before it is confirmed. Reports and sheets follow once the person pauses."""

    def __init__(self, folder: Path) -> None:
        self.store = Store.existing(folder)
        self._lock = threading.Lock()
        self._seen: object = None
        self._unpublished: set[str] = set()
        self._changed, self._closing = threading.Event(), threading.Event()
        self._publishing = threading.Thread(target=self._publish_in_pauses, daemon=True)

    def __enter__(self) -> "Desk":
        with self.opened():
            self._refresh(self.results)  # an earlier review may have been killed before it published
        self._publishing.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._changed.set()
        self._publishing.join()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold this around any other use. It picks up what other commands have written."""
        with self._lock, self.store.locked(patience=2):
            if self._state_on_disk() != self._seen:
                self.book = Gradebook(self.store)
                self._publisher = Publisher(self.book)
                self.results: dict[str, Result] = {result.student: result for result in self.book.results()}
                self._seen = self._state_on_disk()
            yield

    def task(self, student: str, task_id: str) -> TaskResult:
        found = [task for task in self.results[student].tasks if task.id == task_id] if student in self.results else []
        if not found:
            raise GraderError(f"{student} has no task {task_id}.")
        return found[0]

    def mark(
        self, student: str, task_id: str, points: float | None, comment: str, reason: str | None, submission: str
    ) -> None:
        """A `reason` of None keeps the one that the mark has."""
        task = self.task(student, task_id)
        if reason is None:
            reason = earlier.reason if (earlier := self.book.journal.marks.get((student, task_id))) else ""
        if submission != self.book.records[student].submission:
            raise GraderError(f"The files of {student} have changed since this page was opened. Reload it.")
        if points is not None and not 0 <= points <= task.max_score:
            raise GraderError(f"Give between 0 and {task.max_score:g} points.")
        if points is not None and task.status != "manual" and not reason.strip():
            raise GraderError("Give a reason for overriding the grader.")
        share = None if points is None else points / task.max_score if task.max_score else 1.0
        mark = Mark(student=student, task=task_id, share=share, comment=comment.strip(), reason=reason.strip())
        given = "no mark" if points is None else f"{points:g} / {task.max_score:g}"
        self._add(f"{student}, {task_id}: {given}", marks=[self._as_seen(mark)])

    def is_blank(self, student: str, task_id: str) -> bool:
        """A figure or a value may answer without any words, and a file that could not be read may hold anything."""
        task = self.task(student, task_id)
        if task.status != "manual" or task.answer or self.results[student].unreadable:
            return False
        return all(finding.code in NOTHING_THERE for finding in task.findings)

    def zero_blank(self, task_id: str) -> None:
        blank = [who for who in self.results if self.is_blank(who, task_id) and self.task(who, task_id).score is None]
        marks = [self.book.journal.marks.get((who, task_id), Mark(student=who, task=task_id)) for who in blank]
        if marks:
            zeros = [self._as_seen(replace(mark, share=0.0)) for mark in marks]
            self._add(f"{task_id}: 0 for blank answers ({len(zeros)})", marks=zeros)

    def same_answers(self) -> list[Mark]:
        """Outdated marks of answers that are only words, and the very words that the person read."""
        marks = [(mark, self.task(mark.student, mark.task)) for mark in self.book.outdated_marks()]
        return [mark for mark, task in marks if task.answer and task.answer == mark.answer and not task.findings]

    def confirm_same_answers(self) -> None:
        if marks := self.same_answers():
            self._add(f"Kept the marks of unchanged answers ({len(marks)})", marks=list(map(self._as_seen, marks)))

    def rule(self, ruling: Ruling) -> None:
        if ruling.credit is not None and not 0 <= ruling.credit <= 1:
            raise GraderError("Give a credit between 0 and 100%.")
        if ruling.credit is not None and not ruling.reason.strip():
            raise GraderError("Give a reason for changing the credit.")
        students = self._who_made(ruling)
        if not students:
            raise GraderError(f"Nobody made the mistake {ruling.code} in {ruling.task}.")
        credit = "usual credit" if ruling.credit is None else f"{100 * ruling.credit:g}% credit"
        self._add(f"{ruling.task}, everyone with {ruling.code} ({len(students)}): {credit}", rulings=[ruling])

    def undo(self, index: int | None) -> Change:
        """Take back one change, by default the latest."""
        journal = self.book.journal
        if index is None:
            index = next(filter(journal.in_force, reversed(range(len(journal.changes)))), -1)
        if not journal.in_force(index):
            raise GraderError("There is nothing to undo.")
        change = journal.changes[index]
        journal.add(f"Undid: {change.summary}", undoes=index)
        self._refresh(self._touched(change))
        return change

    def _as_seen(self, mark: Mark) -> Mark:
        answer = self.task(mark.student, mark.task).answer
        return replace(mark, submission=self.book.records[mark.student].submission, answer=answer)

    def _add(self, summary: str, marks: list[Mark] | None = None, rulings: list[Ruling] | None = None) -> None:
        self._refresh(self._touched(self.book.journal.add(summary, marks, rulings)))

    def _touched(self, change: Change) -> set[str]:
        students = {mark.student for mark in change.marks}.union(*map(self._who_made, change.rulings))
        return students & set(self.results)

    def _who_made(self, ruling: Ruling) -> set[str]:
        return {
            student
            for student, record in self.book.records.items()
            for task in record.result.tasks
            if task.id == ruling.task and any(finding.code == ruling.code for finding in task.findings)
        }

    def _refresh(self, students: Iterable[str]) -> None:
        for student in students:
            self.results[student] = self.book.result(student)
            self._unpublished.add(student)
        self._seen = self._state_on_disk()
        self._changed.set()

    def _state_on_disk(self) -> object:
        states = [path.stat() for path in (self.store.course_file, self.store.marks_file) if path.exists()]
        return [(state.st_ino, state.st_mtime_ns, state.st_size) for state in states]

    def _publish_in_pauses(self) -> None:
        while not self._closing.is_set():
            self._changed.wait()
            self._changed.clear()
            self._closing.wait(QUIET_SECONDS)
            if self._closing.is_set() or not self._changed.is_set():
                self._publish()
        self._publish()

    def _publish(self) -> None:
        try:
            while self._unpublished:
                # A few at a time, so that the page never waits long.
                with self.opened():
                    few = [student for student, _ in zip(self._unpublished, range(10), strict=False)]
                    self._publisher.publish_students(student for student in few if student in self.results)
                    if len(few) == len(self._unpublished):
                        self._publisher.publish_class(list(self.results.values()))
                    self._unpublished.difference_update(few)
                self._closing.wait(0.002)
        except Busy:
            self._changed.set()
        except (GraderError, OSError) as error:
            logging.getLogger(__name__).warning("The marks are saved, but reports and sheets lag behind: %s", error)
