"""The marks that count: the grader's results with the scheme, and then a person's marks, applied."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from grader.classroom.handin import listing
from grader.classroom.lateness import days_late
from grader.classroom.lms import Account
from grader.classroom.marks import Journal, Mark
from grader.classroom.people import match
from grader.classroom.store import Course, Record, Store
from grader.core.errors import GraderError
from grader.core.model import FULL_MARKS, Finding, Result, TaskResult
from grader.messages.words import Words


class Gradebook:
    """Holds each record without its pictures, so that thousands fit in memory. Open it under the store's lock."""

    def __init__(self, store: Store, course: Course | None = None) -> None:
        """A batch gives its own `course`, and then calls `expect`."""
        stored, course = course is None, course or store.course()
        if course is None:
            raise GraderError(f"{store.folder} holds no graded class.")
        self.store, self.course = store, course
        self.outline = course.scheme.outline(course.outline)
        self._tasks = {task.id for task in self.outline.tasks}
        self.words = Words(course.lang, course.outline)
        self.journal = Journal(store.marks_file)
        self.records: dict[str, Record] = {}
        self._damaged: list[str] = []
        for student in store.students():
            if record := store.record(student):
                self._keep(record)
            else:
                self._damaged.append(student)
        if stored:
            self.expect({})

    @property
    def accounts(self) -> dict[str, Account | None]:
        return {student: record.account for student, record in self.records.items()}

    @property
    def damaged(self) -> list[str]:
        """The students whose stored result cannot be read."""
        return [student for student in self._damaged if student not in self.records]

    def expect(self, arriving: Mapping[str, Account | None]) -> None:
        """Work out who is late, among those known and those about to be graded."""
        late = self.course.scheme.late
        found = days_late(late, {**self.accounts, **arriving}, self.course.roster) if late else ({}, [])
        self._days_late, self.late_notices = found

    def save(self, record: Record) -> None:
        self.store.save_record(record)
        self._keep(record)

    def result(self, student: str) -> Result:
        """Without pictures, tracebacks and most excerpts."""
        return self._final(self.records[student].result)

    def results(self) -> list[Result]:
        return [self.result(student) for student in sorted(self.records)]

    def full_result(self, student: str) -> Result:
        return self._final((self.store.record(student) or self.records[student]).result)

    def is_outdated(self, mark: Mark) -> bool:
        """Whether the person saw other files, or another answer, as when a longer time limit has since reached it."""
        record = self.records.get(mark.student)
        if record is None or mark.task not in self._tasks:
            return False
        answers = [task.answer for task in record.result.with_status("manual") if task.id == mark.task]
        return record.submission != mark.submission or any(answer != mark.answer for answer in answers)

    def outdated_marks(self) -> list[Mark]:
        return [mark for mark in self.journal.marks.values() if self.is_outdated(mark)]

    def notices(self) -> list[str]:
        """Those about the class come before those about one student, which may be hundreds."""
        about_all = [*self._class_notices(), *self._roster_notices(), *self.late_notices]
        return [*about_all, *self._record_notices(), *self.course.notices]

    def _keep(self, record: Record) -> None:
        tasks = [replace(task, pictures=[], findings=list(map(_light, task.findings))) for task in record.result.tasks]
        self.records[record.result.student] = replace(record, result=replace(record.result, tasks=tasks))

    def _final(self, result: Result) -> Result:
        # An exercise may have gained or lost tasks since this was graded.
        found = {task.id: task for task in result.tasks}
        tasks = [found.get(task.id) or ungraded(task.id, task.points) for task in self.course.outline.tasks]
        scheme = self.course.scheme
        credit = {f"{r.task}/{r.code}": r.credit for r in self.journal.rulings.values() if r.credit is not None}
        scheme = replace(scheme, credit=scheme.credit | credit)
        result = scheme.apply(replace(result, tasks=tasks), self._days_late.get(result.student, 0))
        result.tasks = [self._marked(result.student, task) for task in result.tasks]
        return self.words.retell(result.add_up())

    def _marked(self, student: str, task: TaskResult) -> TaskResult:
        mark = self.journal.marks.get((student, task.id))
        rulings = [self.journal.rulings.get((task.id, finding.code)) for finding in task.findings]
        comments = dict.fromkeys(said.comment for said in (*rulings, mark) if said and said.comment)
        if comments:
            task = replace(task, comment="\n\n".join(comments))
        if mark is None or mark.share is None:
            return task
        task = replace(task, score=round(mark.share * task.max_score, 2))
        if task.status == "manual":
            return task
        task.findings = [*([] if task.status == "ungraded" else task.findings), Finding(code="marked-by-person")]
        if mark.share == 1:
            task.status = "passed"
        elif task.status in (*FULL_MARKS, "ungraded"):
            task.status = "failed"
        return task

    def _record_notices(self) -> Iterator[str]:
        for student, record in sorted(self.records.items()):
            if fault := record.fault or _fault_in(record.result):
                yield f"{student}: not graded, through a fault of the grader: {fault}"
            elif len(record.candidates) > 1:
                yield f"{student}: {listing(record.candidates)} were graded; the best, {record.result.file}, counts."

    def _class_notices(self) -> Iterator[str]:
        fingerprint = self.course.outline.fingerprint
        if stale := sorted(student for student, record in self.records.items() if record.exercise != fingerprint):
            yield f"Graded with an earlier version of the exercise, and not given to this run: {listing(stale, 20)}."
        if self.damaged:
            yield f"The stored results of {listing(self.damaged, 20)} are damaged. Grade their files again."
        if changed := sorted({mark.student for mark in self.outdated_marks()}):
            yield f"Changed since a person marked them: {listing(changed, 20)}. Confirm those marks in `grader review`."

    def _roster_notices(self) -> Iterator[str]:
        roster = self.course.roster
        matched = match(self.accounts, roster)
        present = set(matched.values())
        if absent := [person.label for index, person in enumerate(roster) if index not in present]:
            yield f"On the roster, but no hand-in was found: {'; '.join(absent)}."
        if roster and (strangers := sorted(set(self.records) - set(matched))):
            yield f"Handed in, but matching no single person on the roster: {'; '.join(strangers)}."


def _light(finding: Finding) -> Finding:
    """The class page shows a mended line beside the student's own."""
    return replace(finding, excerpt=finding.excerpt if finding.repair else None, traceback=[])


def _fault_in(result: Result) -> str | None:
    """The last line of the grader's own traceback."""
    findings = [*result.findings, *(one for task in result.with_status("ungraded") for one in task.findings)]
    return next((one.repair.strip().rpartition("\n")[2] for one in findings if one.repair), None)


def ungraded(task: str, points: float) -> TaskResult:
    return TaskResult(
        id=task, status="ungraded", score=None, max_score=points, findings=[Finding(code="not-graded-yet")]
    )
