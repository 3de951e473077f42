"""The marks that count: the grader's results with the scheme, and then a person's marks, applied."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from grader.classroom.handin import listing
from grader.classroom.lateness import days_late
from grader.classroom.lms import Account
from grader.classroom.marks import EVERY_TASK, Journal, ManualMark
from grader.classroom.owners import find_owners, with_groups
from grader.classroom.people import Directory
from grader.classroom.store import Course, Record, Store
from grader.core.errors import GraderError
from grader.core.model import FULL_MARKS, Finding, Result, TaskResult
from grader.messages.words import Words

NO_ISOLATION = (
    "WARNING: this machine cannot isolate students' code, so it runs with all of your rights. It can read and change"
    " your files, the solution and the marks. `grader doctor` says why."
)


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
        self.people = with_groups(course.roster, course.groups) or course.groups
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
        """Work out whose each hand-in is and how late, among those known and those about to be graded."""
        late, students = self.course.scheme.late, {**self.accounts, **arriving}
        self.owners = find_owners(students, self.people, self.journal.matches.values())
        found = days_late(late, students, self.people, self.owners) if late else ({}, [])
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

    def is_outdated(self, mark: ManualMark) -> bool:
        """Whether the person saw other files, or another answer, as when a longer time limit has since reached it."""
        record = self.records.get(mark.student)
        if record is None or mark.task not in self._tasks:
            return False
        answers = [task.answer for task in record.result.with_status("manual") if task.id == mark.task]
        return record.submission != mark.submission or any(answer != mark.answer for answer in answers)

    def outdated_marks(self) -> list[ManualMark]:
        return [mark for mark in self.journal.marks.values() if self.is_outdated(mark)]

    def notices(self) -> list[str]:
        """Those about the class come before those about one student, which may be hundreds."""
        about_all = [*self._class_notices(), *self._roster_notices(), *self.late_notices]
        return [*about_all, *self._record_notices(), *self.course.notices]

    def _keep(self, record: Record) -> None:
        self.records[record.result.student] = replace(record, result=light(record.result))

    def _final(self, result: Result) -> Result:
        # An exercise may have gained or lost tasks since this was graded.
        found = {task.id: task for task in result.tasks}
        tasks = [found.get(task.id) or ungraded(task.id, task.points) for task in self.course.outline.tasks]
        scheme = replace(self.course.scheme, credit=self._credits())
        result = scheme.apply(replace(result, tasks=tasks), self._days_late.get(result.student, 0))
        result.tasks = [self._marked(result.student, task) for task in result.tasks]
        return self.words.retell(result.add_up())

    def _credits(self) -> dict[str, float]:
        """A ruling for one task comes first, then one for every task, then the scheme."""
        ruled = {key: ruling.credit for key, ruling in self.journal.rulings.items() if ruling.credit is not None}
        usual = self.course.scheme.credit.items()
        credits = {key: credit for key, credit in usual if (EVERY_TASK, key.rpartition("/")[2]) not in ruled}
        return credits | {f"{task}/{code}".removeprefix(f"{EVERY_TASK}/"): each for (task, code), each in ruled.items()}

    def _marked(self, student: str, task: TaskResult) -> TaskResult:
        mark = self.journal.marks.get((student, task.id))
        scopes = [task.id] if task.status == "manual" else [EVERY_TASK, task.id]
        rulings = [self.journal.rulings.get((scope, finding.code)) for finding in task.findings for scope in scopes]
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
                lacks = any(one.code == "library-missing" for task in record.result.tasks for one in task.findings)
                yield f"{student}: not graded{'' if lacks else ', through a fault of the grader'}: {fault}"
            elif len(record.candidates) > 1:
                yield f"{student}: {listing(record.candidates)} were graded; the best, {record.result.file}, counts."

    def _class_notices(self) -> Iterator[str]:
        if self.course.without_isolation:
            yield NO_ISOLATION
        fingerprint = self.course.outline.fingerprint
        if stale := sorted(student for student, record in self.records.items() if record.exercise != fingerprint):
            yield f"Graded with an earlier version of the exercise, and not given to this run: {listing(stale, 20)}."
        if self.damaged:
            yield f"The stored results of {listing(self.damaged, 20)} are damaged. Grade their files again."
        if changed := sorted({mark.student for mark in self.outdated_marks()}):
            yield f"Changed since a person marked them: {listing(changed, 20)}. Confirm those marks in `grader review`."

    def _roster_notices(self) -> Iterator[str]:
        owners, people = self.owners, self.people
        if absent := [people[index].label for index in owners.absent]:
            yield f"On the roster, but no hand-in was found: {'; '.join(absent)}."
        if people and owners.strays:
            yield f"Handed in, but matching no single person on the roster: {'; '.join(owners.strays)}."
        if undecided := [people[index].label for index in owners.undecided]:
            yield f"Their group handed in twice or more; choose in `grader review`: {'; '.join(undecided)}."
        if owners.set_aside:
            yield f"Set aside, since another hand-in counts for their owners: {'; '.join(owners.set_aside)}."
        if shared := [f"{name} ({len(found)})" for name, found in owners.indices.items() if len(found) > 1]:
            yield f"Counting for each member of a group: {listing(shared, 20)}."
        if drafts := [name for name in owners.indices if any(person.draft for person in owners.people_of(name))]:
            yield f"Drafts that were never submitted, and that `export` leaves out: {listing(drafts, 20)}."
        if strangers := self._grouped_strangers():
            yield f"In the list of groups, but matching no single person on the roster: {listing(strangers, 20)}."

    def _grouped_strangers(self) -> list[str]:
        roster = Directory(self.people if self.course.groups else [])
        return [person.label for person in self.course.groups if person.group and roster.find(person) is None]


def light(result: Result) -> Result:
    """Without pictures, tracebacks and most excerpts."""
    tasks = [replace(task, pictures=[], findings=list(map(_light, task.findings))) for task in result.tasks]
    return replace(result, tasks=tasks)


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
