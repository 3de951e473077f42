"""A gradebook that stays open: it follows what other commands write, and republishes what changes."""

import hashlib
import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from grader.classroom.gradebook import Gradebook
from grader.classroom.publish import Publisher
from grader.classroom.store import Busy, Store
from grader.core.errors import GraderError
from grader.core.model import Result, TaskResult

QUIET_SECONDS = 0.7
SECONDS_BEFORE_RETRY = 5
Live = TypeVar("Live", bound="LiveGradebook")


class LiveGradebook:
    """A change is in the journal before it is confirmed. Reports and sheets follow once the markers pause."""

    def __init__(self, folder: Path) -> None:
        self.store = Store.existing(folder)
        self._lock = threading.Lock()
        self._loaded = ""
        self._unpublished: set[str] = set()
        self._changed, self._closing = threading.Event(), threading.Event()
        self._publishing = threading.Thread(target=self._publish_in_pauses, daemon=True)

    def __enter__(self: Live) -> Live:
        with self.opened():
            self.refresh(self.results)  # an earlier review may have been killed before it published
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
            if self.version() != self._loaded:
                self.load()
            yield

    def load(self) -> None:
        self.book = Gradebook(self.store)
        self.publisher = Publisher(self.book)
        self.results: dict[str, Result] = {result.student: result for result in self.book.results()}
        self._loaded = self.version()

    def version(self) -> str:
        """Changes with every mark and every run. It needs no lock, so open pages can ask often."""
        states = [path.stat() for path in (self.store.course_file, self.store.marks_file) if path.exists()]
        seen = [(state.st_ino, state.st_mtime_ns, state.st_size) for state in states]
        return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]

    def task(self, student: str, task_id: str) -> TaskResult:
        found = [task for task in self.results[student].tasks if task.id == task_id] if student in self.results else []
        if not found:
            raise GraderError(f"That student has no task {task_id}.")
        return found[0]

    def refresh(self, students: Iterable[str]) -> None:
        """Call it after writing to the journal, with those whom the change reaches."""
        for student in students:
            self.results[student] = self.book.result(student)
            self._unpublished.add(student)
        self._loaded = self.version()
        self._changed.set()

    def _publish_in_pauses(self) -> None:
        while not self._closing.is_set():
            self._changed.wait(SECONDS_BEFORE_RETRY if self.publisher.notices else None)
            self._changed.clear()
            self._closing.wait(QUIET_SECONDS)
            if self._closing.is_set() or not self._changed.is_set():
                self._publish()
        self._publish()
        for notice in self.publisher.notices:
            logging.getLogger(__name__).warning(notice)

    def _publish(self) -> None:
        try:
            due = bool(self._unpublished or self.publisher.notices)
            while due:
                # A few at a time, so that a page never waits long.
                with self.opened():
                    few = [student for student, _ in zip(self._unpublished, range(10), strict=False)]
                    self.publisher.publish_students(student for student in few if student in self.results)
                    if not (due := len(few) < len(self._unpublished)):
                        self.publisher.publish_class(list(self.results.values()))
                    self._unpublished.difference_update(few)
                self._closing.wait(0.002)
        except Busy:
            self._changed.set()
        except (GraderError, OSError) as error:
            logging.getLogger(__name__).warning("The marks are saved, but reports and sheets lag behind: %s", error)
