"""Every change that a marker can make, checked against what the marker saw."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.classroom.attempts import Attempts
from grader.classroom.lateness import days_late
from grader.classroom.marks import EVERY_TASK, Change, ManualMark, Ruling
from grader.classroom.owners import Match, find_owners
from grader.classroom.people import Person
from grader.classroom.review.conflicts import Fields, changed_fields, refuse_if_stale
from grader.classroom.review.live import LiveGradebook
from grader.classroom.review.markers import Marker, MarkingTeam
from grader.classroom.review.names import StudentNames
from grader.classroom.review.notebook import has_saved_images
from grader.classroom.review.questions import Questions
from grader.classroom.store import FORMAT
from grader.core.errors import GraderError
from grader.reports.report import NOTHING_THERE

NO_HAND_IN = "none"


class ReviewSession(LiveGradebook):
    """A method that changes something returns the index of its change in the journal, or None if it changed nothing."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.attempts = Attempts(self.store)
        self.team = MarkingTeam.load(self.store)
        self.questions = Questions()

    def load(self) -> None:
        super().load()
        self._may_have_drawn: dict[str, bool] = {}
        self.share_out()

    def share_out(self) -> None:
        """Call it also after changing the team."""
        self.names = StudentNames(self.book, self.team.hide_names)
        if self.team.deal(self.written_questions(), self.names.in_order()):
            self.team.save(self.store)

    def written_questions(self) -> list[str]:
        return [task.id for task in self.book.outline.tasks if task.manual]

    def share_of(self, marker: Marker, task_id: str) -> list[str]:
        """The students whose answer to the question this marker is to mark."""
        students = self.names.in_order()
        return students if marker.is_lead else [s for s in students if self.team.marker_of(s, task_id) == marker.name]

    def mark_state(self, student: str, task_id: str) -> dict[str, Any]:
        """`work` stands for the files and the answer that the marker reads."""
        task, mark = self.task(student, task_id), self.book.journal.marks.get((student, task_id))
        work = f"{self.book.records[student].submission}\n{task.answer}"
        return {
            "points": task.score if mark and mark.share is not None else None,
            "comment": mark.comment if mark else "",
            "reason": mark.reason if mark else "",
            "work": hashlib.sha256(work.encode()).hexdigest()[:16],
        }

    def mark_authors(self, student: str, task_id: str) -> dict[str, str]:
        authors = self.book.journal.mark_authors.get((student, task_id), {})
        return authors | {"points": authors.get("share", "")}

    def edit_mark(
        self, student: str, task_id: str, given: Fields, saw: Fields | None, author: str, confirm: bool = False
    ) -> int | None:
        """Set some of `points`, `comment` and `reason`. `confirm` keeps the points, for work that has changed."""
        task, now = self.task(student, task_id), self.mark_state(student, task_id)
        before = self.book.journal.marks.get((student, task_id)) or ManualMark(student=student, task=task_id)
        changes = changed_fields(given, now)
        if (confirm or "points" in given) and before.submission and self.book.is_outdated(before):
            changes.setdefault("points", now["points"])
        if not changes:
            return None
        refuse_if_stale(changes, saw, now, self.mark_authors(student, task_id))
        after = now | changes
        points = after["points"]
        if points is not None and not 0 <= points <= task.max_score:
            raise GraderError(f"Give between 0 and {task.max_score:g} points.")
        if points is not None and task.status != "manual" and not after["reason"] and changes.keys() != {"comment"}:
            raise GraderError("Give a reason for overriding the grader.")
        if points is None and not after["comment"] and changes.keys() == {"reason"}:
            raise GraderError("A reason needs points or a comment to go with it.")
        sets: list[Any] = ["share" if name == "points" else name for name in changes]
        if "points" in changes or points is None:  # a comment alone confirms no points
            sets += ["submission", "answer"]
        share = None if points is None else points / task.max_score if task.max_score else 1.0
        mark = replace(before, share=share, comment=after["comment"], reason=after["reason"], sets=sets)
        said = "no mark" if points is None else f"{points:g} / {task.max_score:g}"
        summary = f"{student}, {task_id}: {said if 'points' in changes else ' and '.join(changes)}"
        return self._add(summary, author, marks=[self._as_seen(mark)])

    def mark(
        self, student: str, task_id: str, points: float | None, comment: str, reason: str | None, submission: str
    ) -> None:
        """Replace a whole mark. A `reason` of None keeps the one that the mark has."""
        self.check_submission(student, task_id, submission)
        given = {"points": points, "comment": comment} | ({} if reason is None else {"reason": reason})
        self.edit_mark(student, task_id, given, None, "")

    def check_submission(self, student: str, task_id: str, submission: str) -> None:
        self.task(student, task_id)
        if submission != self.book.records[student].submission:
            raise GraderError("The student's files have changed since this page was opened. Reload it.")

    def is_blank(self, student: str, task_id: str) -> bool:
        """A figure or a value may answer without any words, and a file that could not be read may hold anything."""
        task = self.task(student, task_id)
        codes = {finding.code for finding in task.findings}
        if task.status != "manual" or task.answer or self.results[student].unreadable or codes - set(NOTHING_THERE):
            return False
        return "missing-figure" not in codes or not self._has_figures(student)

    def zero_blank(self, task_id: str, students: Collection[str] | None = None, author: str = "") -> int | None:
        """Of `students`, by default everyone, those whose answer is still blank and unmarked."""
        blank = [who for who in (self.results if students is None else students) if self.is_blank(who, task_id)]
        zeros = [
            self._as_seen(ManualMark(student=who, task=task_id, share=0.0, sets=["share", "submission", "answer"]))
            for who in blank
            if self.task(who, task_id).score is None
        ]
        return self._add(f"{task_id}: 0 for blank answers ({len(zeros)})", author, marks=zeros) if zeros else None

    def same_answers(self) -> list[ManualMark]:
        """Outdated marks of answers that are only words, and the very words that the person read."""
        marks = [(mark, self.task(mark.student, mark.task)) for mark in self.book.outdated_marks()]
        return [mark for mark, task in marks if task.answer and task.answer == mark.answer and not task.findings]

    def confirm_same_answers(self, author: str = "") -> int | None:
        marks = [self._as_seen(replace(mark, sets=["submission", "answer"])) for mark in self.same_answers()]
        return self._add(f"Kept the marks of unchanged answers ({len(marks)})", author, marks=marks) if marks else None

    def ruling_state(self, task_id: str, code: str) -> dict[str, Any]:
        ruling = self.book.journal.rulings.get((task_id, code)) or Ruling(task=task_id, code=code)
        percent = None if ruling.credit is None else 100 * ruling.credit
        return {"percent": percent, "comment": ruling.comment, "reason": ruling.reason}

    def ruling_authors(self, task_id: str, code: str) -> dict[str, str]:
        authors = self.book.journal.ruling_authors.get((task_id, code), {})
        return authors | {"percent": authors.get("credit", "")}

    def edit_ruling(self, task_id: str, code: str, given: Fields, saw: Fields | None, author: str) -> int | None:
        """Set some of `percent`, `comment` and `reason`."""
        now = self.ruling_state(task_id, code)
        if not (changes := changed_fields(given, now)):
            return None
        refuse_if_stale(changes, saw, now, self.ruling_authors(task_id, code))
        after = now | changes
        credit = None if after["percent"] is None else after["percent"] / 100
        if credit is not None and not 0 <= credit <= 1:
            raise GraderError("Give a credit between 0 and 100%.")
        if credit is not None and not after["reason"]:
            raise GraderError("Give a reason for changing the credit.")
        sets: list[Any] = ["credit" if name == "percent" else name for name in changes]
        ruling = Ruling(
            task=task_id, code=code, credit=credit, comment=after["comment"], reason=after["reason"], sets=sets
        )
        where = "every task" if task_id == EVERY_TASK else task_id
        if not (students := self._who_made(ruling)):
            raise GraderError(f"Nobody made the mistake {code} in {where}.")
        said = "usual credit" if credit is None else f"{after['percent']:g}% credit"
        summary = f"{where}, everyone with {code} ({len(students)}): "
        return self._add(summary + (said if "percent" in changes else " and ".join(changes)), author, rulings=[ruling])

    def rule(self, ruling: Ruling) -> None:
        """Replace a whole ruling."""
        percent = None if ruling.credit is None else 100 * ruling.credit
        given = {"percent": percent, "comment": ruling.comment, "reason": ruling.reason}
        self.edit_ruling(ruling.task, ruling.code, given, None, "")

    def match_state(self, person: Person) -> dict[str, str]:
        match = self.book.journal.matches.get(person.label)
        return {"student": "" if match is None or match.student is None else match.student or NO_HAND_IN}

    def edit_match(self, label: str, student: str, saw: Fields | None, author: str) -> int | None:
        """Say which hand-in is a person's: its name, `NO_HAND_IN`, or nothing to leave it to the roster."""
        people = [person for person in self.book.people if person.label == label]
        if len(people) != 1:
            raise GraderError(f"{label} is not one person on the roster. Namesakes need a column of ids.")
        now = self.match_state(people[0])
        if not (changes := changed_fields({"student": student}, now)):
            return None
        refuse_if_stale(changes, saw, now, {})
        student = changes["student"]
        if student not in ("", NO_HAND_IN, *self.results):
            raise GraderError(f"There is no hand-in called {student}. Choose one from the list.")
        match = Match(person=people[0], student=student if student in self.results else "" if student else None)
        if late := self.book.course.scheme.late:  # a doubt about this person's dates must not get into the journal
            matches = self.book.journal.matches | {label: match}
            owners = find_owners(self.book.accounts, self.book.people, matches.values())
            days_late(late, self.book.accounts, self.book.people, owners)
        return self._add(f"{label}: hand-in {student or 'as the roster says'}", author, matches=[match])

    def undo(self, index: int | None, marker: Marker | None = None) -> Change:
        """Take back one change, by default the marker's latest."""
        journal = self.book.journal
        change, index = self._pick(
            index, [at for at in range(len(journal.changes)) if journal.in_force(at)], marker, "undo"
        )
        self._add(f"Undid: {change.summary}", marker.name if marker else "", undoes=index)
        return change

    def redo(self, index: int | None, marker: Marker | None = None) -> Change:
        """Put an undone change back in its place, by default the one of the marker's that was undone last."""
        change, index = self._pick(index, list(self.book.journal.undone), marker, "redo")
        self._add(f"Redid: {change.summary}", marker.name if marker else "", redoes=index)
        return change

    def _pick(self, index: int | None, possible: list[int], marker: Marker | None, verb: str) -> tuple[Change, int]:
        changes = self.book.journal.changes
        if index is None:
            own = [at for at in possible if marker is None or changes[at].author == marker.name]
            unsigned = [at for at in possible if not changes[at].author and marker and marker.is_lead]
            index = (own or unsigned or [-1])[-1]
        if index not in possible:
            raise GraderError(f"There is nothing to {verb}.")
        if marker and not marker.is_lead and changes[index].author != marker.name:
            raise GraderError(f"You can {verb} only your own changes.")
        return changes[index], index

    def _has_figures(self, student: str) -> bool:
        """Any figure may be the answer in a layout that nobody foresaw. So may one that the store knows nothing of."""
        if student not in self._may_have_drawn:
            attempt = self.attempts.get(student, self.book.records[student].submission)
            drawn = attempt is None or attempt.figures != []
            saved = attempt and not drawn and self.attempts.read(student, attempt.submission, attempt.file)
            self._may_have_drawn[student] = drawn or has_saved_images(saved or b"")
        return self._may_have_drawn[student]

    def _as_seen(self, mark: ManualMark) -> ManualMark:
        answer = self.task(mark.student, mark.task).answer
        return replace(mark, submission=self.book.records[mark.student].submission, answer=answer)

    def _add(self, summary: str, author: str, **entries: Any) -> int:
        book = self.book
        if book.course.format < FORMAT:  # the release that wrote it would misread this change
            book.course.format = FORMAT
            self.store.save_course(book.course)
        change = book.journal.add(summary, author=author, **entries)
        change = change if change.target is None else book.journal.changes[change.target]
        if change.matches:
            self.load()  # whose work it is decides how late it is
        students = {mark.student for mark in change.marks}.union(*map(self._who_made, change.rulings))
        self.refresh(self.results if change.matches else students & set(self.results))
        return len(book.journal.changes) - 1

    def _who_made(self, ruling: Ruling) -> set[str]:
        return {
            student
            for student, record in self.book.records.items()
            for task in record.result.tasks
            if ruling.task in (task.id, EVERY_TASK) and any(finding.code == ruling.code for finding in task.findings)
        }


Desk = ReviewSession  # its released name
