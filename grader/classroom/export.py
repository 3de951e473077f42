"""Fill the teacher's own grade sheet, and zip the feedback for upload."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from grader.classroom.gradebook import Gradebook
from grader.classroom.handin import listing
from grader.classroom.lms import Account, System, feedback_name
from grader.classroom.people import Person, match
from grader.classroom.publish import Publisher
from grader.classroom.sheets import Sheet, read_canvas, read_moodle
from grader.classroom.store import Store
from grader.core.errors import GraderError
from grader.core.model import Result
from grader.exercise.scheme import load_scheme


@dataclass
class Exported:
    sheet: Path
    feedback: Path
    column: str
    filled: int = 0
    reports: int = 0
    notices: list[str] = field(default_factory=list)


def export_class(
    folder: Path,
    system: System,
    sheet_file: Path,
    *,
    column: str | None = None,
    unmarked_as_zero: bool = False,
    absent_as_zero: bool = False,
) -> Exported:
    """Write the filled copy and the feedback to `folder`/export. The sheet that was given stays as it is."""
    store = Store.existing(folder)
    with store.locked():
        book = Gradebook(store)
        _check_up_to_date(book)
        titles = [book.outline.name, *(words["title"] for words in book.outline.words.values() if "title" in words)]
        sheet = read_canvas(sheet_file, column, titles) if system == "canvas" else read_moodle(sheet_file)
        matched = match(book.accounts, [place.person for place in sheet.places])
        if not matched:
            raise GraderError(f"No student in {folder} has a row in {sheet_file}. Is it this assignment's sheet?")
        target = folder / "export"
        exported = Exported(target / f"{system}-grades.csv", target / "feedback.zip", sheet.table.header[sheet.column])
        filled = _fill(book, sheet, matched, unmarked_as_zero, exported.notices)
        exported.notices += _unmatched(book, sheet, matched, absent_as_zero) + book.late_notices
        exported.filled = len(filled)
        store.write(exported.sheet, sheet.table.to_csv())
        _zip_feedback(book, system, filled, exported)
    return exported


def _check_up_to_date(book: Gradebook) -> None:
    course = book.course
    if not course.finished:
        raise GraderError(f"The last `grader grade` into {book.store.folder} did not finish. Run it again first.")
    if book.damaged:
        raise GraderError(f"The stored results of {listing(book.damaged)} are damaged. Run `grader grade` again first.")
    scheme_file = Path(course.scheme_file) if course.scheme_file else None
    if scheme_file and scheme_file.exists() and load_scheme(scheme_file) != course.scheme:
        raise GraderError(f"{scheme_file} has changed since the class was graded. Run `grader grade` again first.")


def _fill(
    book: Gradebook, sheet: Sheet, matched: dict[str, int], unmarked_as_zero: bool, notices: list[str]
) -> dict[str, Person]:
    outdated = {mark.student for mark in book.outdated_marks()}
    filled = {}
    for student, index in sorted(matched.items()):
        place, result = sheet.places[index], book.result(student)
        why_not = place.closed or (None if unmarked_as_zero else _unfinished(result))
        if not why_not and student in outdated:
            why_not = "the work changed after a person marked it; confirm those marks in `grader review`"
        if why_not:
            notices.append(f"Not filled: {student}: {why_not}.")
            continue
        before = place.row[sheet.column]
        sheet.put(place, result.score / result.max_score if result.max_score else 0.0)
        filled[student] = place.person
        if before and before != place.row[sheet.column]:
            notices.append(f"Replaced: {student} had {before}, and now has {place.row[sheet.column]}.")
        if unmarked := [task.id for task in result.tasks if task.score is None]:
            notices.append(f"Counted as 0: {student}: {listing(unmarked)}.")
        if result.unreadable:
            notices.append(f"Filled with {place.row[sheet.column]}: {student}: {result.unreadable.message}")
    return filled


def _unfinished(result: Result) -> str | None:
    if result.with_status("ungraded"):
        return "the grader failed on some task; run `grader grade` again, or mark it in `grader review`"
    return None if result.complete else "written answers await `grader review`"


def _unmatched(book: Gradebook, sheet: Sheet, matched: dict[str, int], absent_as_zero: bool) -> list[str]:
    strangers = sorted(set(book.records) - set(matched))
    if strangers and absent_as_zero:
        raise GraderError(f"--absent-as-zero could give a zero to {strangers[0]}, who handed in but matches no row.")
    notices = [f"Not matched: {student} fits no single row of the sheet." for student in strangers]
    taken = set(matched.values())
    for index, place in enumerate(sheet.places):
        if index in taken or place.closed:
            continue
        if place.person.handed_in:
            notices.append(f"Not filled: {place.person.label}: the sheet shows a hand-in, but none was graded.")
        else:
            zeroed = absent_as_zero and not place.row[sheet.column]
            if zeroed:
                sheet.put(place, 0.0)
            notices.append(f"No hand-in: {place.person.label}, {'given 0' if zeroed else 'left as it was'}.")
    return notices


def _zip_feedback(book: Gradebook, system: System, filled: dict[str, Person], exported: Exported) -> None:
    publisher = Publisher(book)
    publisher.publish_students(book.records)
    publisher.publish_class(book.results())
    with book.store.writing(exported.feedback) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, person in filled.items():
            account = book.records[student].account
            if system == "moodle" and "moodle" in person.accounts:
                account = Account("moodle", person.accounts["moodle"], account.name if account else student)
            if account and account.system == system and (account.attachment or system == "moodle"):
                archive.writestr(feedback_name(account), publisher.report_file(student).read_bytes())
                exported.reports += 1
            else:
                exported.notices.append(
                    f"No feedback zipped: {student}, whose files did not come from {system.title()}."
                )
