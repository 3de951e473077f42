"""Fills the teacher's own grade sheet, and zips the feedback for upload."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.feedback import feedback_file, opens
from grader.classroom.files import on_disk
from grader.classroom.gradebook import Gradebook
from grader.classroom.handin import listing
from grader.classroom.lms import Account, System
from grader.classroom.owners import find_owners, may_be_a_groups, with_groups
from grader.classroom.people import Directory, Person
from grader.classroom.publish import Publisher
from grader.classroom.sheets import GradeCell, Sheet, read_canvas, read_moodle
from grader.classroom.store import Store
from grader.classroom.times import read_span
from grader.core.errors import GraderError
from grader.core.model import Result
from grader.exercise.scheme import load_scheme

BEFORE_UPLOAD: dict[System, str] = {
    "canvas": "Canvas takes every cell of this column as it stands, blank ones too."
    " If anyone has changed these marks in Canvas since you downloaded the sheet, download it and export again.",
    "moodle": 'When you upload the sheet, tick "Allow updating records that have been modified more recently in Moodle'
    ' than in the spreadsheet", or Moodle may skip rows without an error.'
    " If anyone has changed marks or comments in Moodle since you downloaded the sheet, download it and export again.",
}
OWN_PENALTY: dict[System, str] = {"canvas": "late policy", "moodle": "grade penalties"}
SEPARATOR_NAMES = {";": "Semicolon", "\t": "Tab"}


@dataclass
class Exported:
    sheet: Path
    feedback: Path
    column: str
    filled: int = 0
    reports: int = 0
    notices: list[str] = field(default_factory=list)  # about students
    advice: list[str] = field(default_factory=list)  # about the upload


def export_class(
    folder: Path,
    system: System,
    sheet_file: Path,
    *,
    column: str | None = None,
    unmarked_as_zero: bool = False,
    absent_as_zero: bool = False,
    drafts: bool = False,
) -> Exported:
    """Write the filled copy and the feedback to `folder`/export. The sheet that was given stays as it is."""
    store = Store.existing(folder)
    with store.locked():
        book = Gradebook(store)
        check_up_to_date(book)
        titles = [book.outline.name, *(words["title"] for words in book.outline.words.values() if "title" in words)]
        sheet = read_canvas(sheet_file, column, titles) if system == "canvas" else read_moodle(sheet_file)
        filling = _Filling(book, sheet, unmarked_as_zero, drafts)
        if not filling.owners.indices:
            raise GraderError(f"No student in {folder} has a row in {sheet_file}. Is it this assignment's sheet?")
        target = folder / "export"
        exported = Exported(target / f"{system}-grades.csv", target / "feedback.zip", sheet.table.header[sheet.column])
        filled = filling.fill_handed_in()
        filling.fill_absent(absent_as_zero)
        exported.notices = filling.notices + book.late_notices
        exported.filled, exported.advice = sum(map(len, filled.values())), _advice(book, system, sheet)
        try:
            store.write(exported.sheet, sheet.for_upload())
            _zip_feedback(book, system, filled, exported)
        except PermissionError as error:
            raise GraderError(f"A file in {target} cannot be replaced. If it is open in Excel, close it.") from error
    return exported


def check_up_to_date(book: Gradebook) -> None:
    course = book.course
    if not course.finished:
        raise GraderError(f"The last `grader grade` into {book.store.folder} did not finish. Run it again first.")
    if book.damaged:
        raise GraderError(f"The stored results of {listing(book.damaged)} are damaged. Run `grader grade` again first.")
    scheme_file = Path(on_disk(course.scheme_file)) if course.scheme_file else None
    if scheme_file and scheme_file.exists() and load_scheme(scheme_file) != course.scheme:
        raise GraderError(f"{scheme_file} has changed since the class was graded. Run `grader grade` again first.")


class _Filling:
    """Puts marks into a sheet, and says of every cell that it leaves alone why."""

    def __init__(self, book: Gradebook, sheet: Sheet, unmarked_as_zero: bool, drafts: bool) -> None:
        self.book, self.sheet, self.unmarked_as_zero, self.drafts = book, sheet, unmarked_as_zero, drafts
        people = with_groups([place.person for place in sheet.places], book.people)
        self.owners = find_owners(book.accounts, people, book.journal.matches.values())
        self.roster = Directory(book.people)
        self.outdated = {mark.student for mark in book.outdated_marks()}
        self.notices: list[str] = []

    def fill_handed_in(self) -> dict[str, list[Person]]:
        """Returns those who got a mark, by their hand-in."""
        filled: dict[str, list[Person]] = {}
        for student, indices in sorted(self.owners.indices.items()):
            result = self.book.result(student)
            for place in map(self.sheet.places.__getitem__, indices):
                who = f"{place.person.label}, of {student}" if len(indices) > 1 else student
                if why_not := self._why_not(place, result):
                    self.notices.append(f"Not filled: {who}: {why_not}.")
                else:
                    self._put(place, result, who)
                    filled.setdefault(student, []).append(place.person)
        return filled

    def fill_absent(self, with_zero: bool) -> None:
        strays, teams = self.owners.strays, self._groups_without_members()
        if strays and with_zero:
            raise GraderError(
                f"--absent-as-zero could give a zero to {strays[0]}, who handed in but matches no row."
                " Match that hand-in to its person in `grader review`, under People."
            )
        if teams:
            said = (
                f"{listing(teams)} may be the work of groups, of which Canvas names one member."
                " Grade again with --groups; or if it is one person's, confirm that in `grader review`, under People."
            )
            if with_zero and self.owners.absent:
                raise GraderError(f"--absent-as-zero could give a zero to teammates: {said}")
            self.notices.append(said)
        self.notices += [f"Not matched: {student} fits no single row of the sheet." for student in strays]
        for person in map(self.owners.people.__getitem__, self.owners.undecided):
            self.notices.append(
                f"Not filled: {person.label}: {person.group} handed in more than once; choose in `grader review`."
            )
        for place in map(self.sheet.places.__getitem__, self.owners.absent):
            if place.closed:
                continue
            if place.person.handed_in:
                self.notices.append(
                    f"Not filled: {place.person.label}: the sheet shows a hand-in, but none was graded."
                )
                continue
            zeroed = with_zero and not place.row[self.sheet.column] and not place.person.extension
            if zeroed:
                self.sheet.put(place, 0.0)
            extension = f", with an extension until {place.person.extension}" if place.person.extension else ""
            self.notices.append(
                f"No hand-in: {place.person.label}{extension}, {'given 0' if zeroed else 'left as it was'}."
            )

    def _why_not(self, place: GradeCell, result: Result) -> str | None:
        if place.closed:
            return place.closed
        if place.person.draft and not self.drafts:
            return "a draft, which was never submitted; --drafts counts it"
        if self._has_moved_on(place.person):
            return "this sheet has another hand-in time or deadline than the roster; grade a new download with it"
        if result.with_status("ungraded") and not self.unmarked_as_zero:
            return "the grader failed on some task; run `grader grade` again, or mark it in `grader review`"
        if not result.complete and not self.unmarked_as_zero:
            return "written answers await `grader review`"
        if result.student in self.outdated:
            return "the work changed after a person marked it; confirm those marks in `grader review`"
        return None

    def _has_moved_on(self, now: Person) -> bool:
        """Whether Moodle's worksheet tells of a resubmission or an extension that came after the grading."""
        at = self.roster.find(now)
        if at is None or "moodle" not in now.accounts or "moodle" not in (then := self.book.people[at]).accounts:
            return False
        pairs = [(then.handed_in, now.handed_in)] if then.handed_in else []
        if self.book.course.scheme.late:
            pairs.append((then.extension or then.due, now.extension or now.due))
        return any(new and _differ(old, new) for old, new in pairs)

    def _put(self, place: GradeCell, result: Result, who: str) -> None:
        before = place.row[self.sheet.column]
        self.sheet.put(place, result.score / result.max_score if result.max_score else 0.0)
        after = place.row[self.sheet.column]
        if before and before != after:
            self.notices.append(f"Replaced: {who} had {before}, and now has {after}.")
        if unmarked := [task.id for task in result.tasks if task.score is None]:
            self.notices.append(f"Counted as 0: {who}: {listing(unmarked)}.")
        if result.unreadable:
            self.notices.append(f"Filled with {after}: {who}: {result.unreadable.message}")

    def _groups_without_members(self) -> list[str]:
        confirmed = {match.student for match in self.book.journal.matches.values()}
        return [
            student
            for student, account in self.book.accounts.items()
            if student not in confirmed and len(people := self.owners.people_of(student)) == 1
            if may_be_a_groups(account, people[0])
        ]


def _differ(old: str, new: str) -> bool:
    try:
        return read_span(old) != read_span(new) if old else True
    except ValueError:
        return False  # a spreadsheet may have respelt it


def _advice(book: Gradebook, system: System, sheet: Sheet) -> list[str]:
    advice = [BEFORE_UPLOAD[system]]
    if system == "moodle" and sheet.table.separator in SEPARATOR_NAMES:
        advice.append(f"Set Separator to {SEPARATOR_NAMES[sheet.table.separator]}.")
    if book.course.scheme.late:
        advice.append(
            f"These marks include the penalty under [late]. Turn off {system.title()}'s own {OWN_PENALTY[system]}"
            " for this assignment, or lateness costs twice."
        )
    return advice


def _zip_feedback(book: Gradebook, system: System, filled: dict[str, list[Person]], exported: Exported) -> None:
    publisher = Publisher(book)
    publisher.publish_students(book.records)
    publisher.publish_class(book.results())
    exported.notices += publisher.notices
    with book.store.writing(exported.feedback) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, people in filled.items():
            result, page = book.full_result(student), publisher.report_file(student).read_bytes()
            if not (accounts := _recipients(student, book.records[student].account, people, system)):
                exported.notices.append(
                    f"No feedback zipped: {student}, whose files did not come from {system.title()}."
                )
            for account in accounts:
                archive.writestr(*feedback_file(account, result, book.outline, page))
                exported.reports += 1
                if not opens(account, result):
                    exported.notices.append(f"Opens only as plain text, under the name of their own file: {student}.")


def _recipients(student: str, account: Account | None, people: list[Person], system: System) -> list[Account]:
    if system == "canvas":
        is_theirs = account and any(person.accounts.get("canvas") == account.id for person in people)
        return [account] if account and is_theirs and account.attachment else []
    name = account.name if account else student
    if account and account.system == "moodle" and any(person.in_group(name) for person in people):
        return [account]  # Moodle hands what is in a group's folder to each member
    return [Account("moodle", person.accounts["moodle"], name) for person in people]
