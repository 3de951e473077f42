"""One gradebook over a term's assignments, with each student's recurring mistakes."""

import csv
import io
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.export import check_up_to_date
from grader.classroom.files import from_disk
from grader.classroom.gradebook import Gradebook
from grader.classroom.handin import listing
from grader.classroom.lms import Account
from grader.classroom.owners import may_be_a_groups
from grader.classroom.people import Directory, Person
from grader.classroom.store import Store
from grader.core.errors import GraderError
from grader.core.tables import as_text, fold
from grader.reports.term import Coursework, TermEntry, TermRow, term_page


@dataclass
class GradedTerm:
    sheet: Path
    page: Path
    assignments: list[Coursework]
    rows: list[TermRow]
    notices: list[str] = field(default_factory=list)


def grade_term(
    folders: Iterable[str | Path], out: str | Path, weights: Mapping[str, float] | None = None
) -> GradedTerm:
    """`weights` are by the folders' names, and in any unit. Without them, all assignments weigh the same."""
    paths, out = list(dict.fromkeys(Path(folder).resolve() for folder in folders)), Path(out)
    names = _names_of(paths)
    shares, register, assignments = _shares(names, weights or {}), _Register(), []
    for path, name in zip(paths, names, strict=True):
        store = Store.existing(path)
        with store.locked():
            book = Gradebook(store)
        check_up_to_date(book)
        assignments.append(Coursework(name, shares[name], book.words, path))
        register.add(name, book)
    register.withhold_doubtful_zeros()
    rows = sorted(register.rows, key=lambda row: fold(row.name))
    term = GradedTerm(out / "term.csv", out / "term.html", assignments, rows, register.notices)
    out.mkdir(parents=True, exist_ok=True)
    try:
        term.sheet.write_bytes(_sheet(term))
    except PermissionError as error:
        raise GraderError(f"{term.sheet} cannot be written. If it is open in Excel, close it.") from error
    term.page.write_bytes(term_page(assignments, rows, term.notices, out.resolve()).encode())
    return term


def _names_of(paths: list[Path]) -> list[str]:
    """The last parts of each path, as many as tell them apart: `hw1`, or `hw1/graded`."""
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        names = [from_disk("/".join(path.parts[-depth:])) for path in paths]
        if len(set(names)) == len(names):
            return names
    raise GraderError("Name at least one graded folder.")


def _shares(names: list[str], weights: Mapping[str, float]) -> dict[str, float]:
    if unknown := [name for name in weights if name not in names]:
        raise GraderError(f"{unknown[0]} is none of the assignments: {', '.join(names)}.")
    if weights and (lacking := [name for name in names if name not in weights]):
        raise GraderError(f"Give every assignment a weight, or none. Without one: {', '.join(lacking)}.")
    given = {name: weights.get(name, 1.0) for name in names}
    if not all(math.isfinite(weight) and weight >= 0 for weight in given.values()) or not sum(given.values()):
        raise GraderError("Weights are numbers from 0 up, and not all 0.")
    return {name: weight / sum(given.values()) for name, weight in given.items()}


class _Register:
    """The term's people, each found again in every assignment."""

    def __init__(self) -> None:
        self.rows: list[TermRow] = []
        self.notices: list[str] = []
        self._known = Directory([])
        self._enrolled: set[int] = set()
        self._lone: list[tuple[str, str, Account | None, int]] = []  # hand-ins that no marker or group accounts for

    def add(self, assignment: str, book: Gradebook) -> None:
        owners, outdated = book.owners, {mark.student for mark in book.outdated_marks()}
        found: list[tuple[Person, TermEntry]] = []
        for student in book.records:
            people = owners.people_of(student) or ([] if student in owners.set_aside else [_as_person(student, book)])
            doubt = "changed after marking" if student in outdated else ""
            found += [(one, TermEntry(book.result(student), "draft" if one.draft else doubt)) for one in people]
        found += [(book.people[index], TermEntry(None, "group undecided")) for index in owners.undecided]
        found += [(book.people[index], TermEntry(None)) for index in owners.absent]
        strays, confirmed = set(owners.strays), {match.student for match in book.journal.matches.values()}
        people = [_lasting(person) for person, _ in found]
        places = [self._known.find(person) for person in people]
        claims = Counter(places)
        for person, (_, entry), place in zip(people, found, places, strict=True):
            if place is None or claims[place] > 1:
                if place is not None or self._known.has_namesake(person):
                    self.notices.append(
                        f"{assignment}: {person.label} has a namesake, and a row apart. Rosters need ids."
                    )
                place = self._known.add(person)
                self.rows.append(TermRow(person.name or person.label, "", {}))
            self._learn(place, person)
            self.rows[place].entries[assignment] = entry
            student = entry.result.student if entry.result else ""
            if student not in strays:
                self._enrolled.add(place)
            if student and student not in confirmed and not person.group:
                self._lone.append((assignment, student, book.records[student].account, place))

    def withhold_doubtful_zeros(self) -> None:
        """Where a hand-in is nobody's, or may be a group's, whoever seems to have none may be its author."""
        unclear = defaultdict(list)
        for assignment, student, account, place in self._lone:
            is_stray = self._enrolled and place not in self._enrolled
            if is_stray or may_be_a_groups(account, Person(name=self.rows[place].name)):
                unclear[assignment].append(student)
        for assignment, students in unclear.items():
            self.notices.append(
                f"{assignment}: it is not clear whose work this is: {listing(students)}. Until `--roster`, `--groups`"
                " or People in `grader review` settles it, missing work there leaves no total."
            )
            for row in self.rows:
                if row.entry(assignment).is_missing:
                    row.entries[assignment] = TermEntry(None, "missing?")

    def _learn(self, place: int, person: Person) -> None:
        known, row = self._known.learn(place, person), self.rows[place]
        row.id = next(iter([*known.accounts.values(), *known.ids]), "")
        if person.line and place not in self._enrolled:  # a roster's name, over a file's
            row.name = person.name or row.name


def _as_person(student: str, book: Gradebook) -> Person:
    """Whoever handed in, where no roster says who that is."""
    account = book.records[student].account
    if account is None:
        return Person(name=student, ids=[student])
    return Person(name=account.name, accounts={account.system: account.id})


def _lasting(person: Person) -> Person:
    """Moodle numbers its participants anew for each assignment."""
    number = person.accounts.get("moodle")
    ids = [id for id in person.ids if not number or not re.fullmatch(rf"[^\W\d]+\s*{number}", id)]
    return replace(person, accounts={key: id for key, id in person.accounts.items() if key != "moodle"}, ids=ids)


def _sheet(term: GradedTerm) -> bytes:
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    names = [assignment.name for assignment in term.assignments]
    writer.writerow(["student", "id", *map(as_text, names), "total", "status", "missing", "recurring_mistakes"])
    for row in term.rows:
        percents = [row.entry(name).percent for name in names]
        missing = "; ".join(name for name in names if row.entry(name).is_missing)
        status = "complete" if row.is_complete(term.assignments) else "incomplete"
        mistakes = "; ".join(f"{one.code} ({len(one.places)})" for one in row.recurring_mistakes(term.assignments))
        cells = [None if value is None else round(value, 2) for value in (*percents, row.total(term.assignments))]
        writer.writerow([as_text(row.name), as_text(row.id), *cells, status, as_text(missing), as_text(mistakes)])
    return text.getvalue().encode()
