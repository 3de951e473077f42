"""The people on a roster or a grade sheet, and which hand-in is whose."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from grader.classroom.lms import Account, System
from grader.core.errors import GraderError
from grader.core.tables import Row, Table, fold, read_table

MOODLE_ID = ("Identifier", "Identificador", "Identificativo")
OTHER_IDS = (
    *("ID", "Student ID", "ID number", "SIS User ID", "SIS Login ID", "Login", "Username", "GitHub username"),
    *("Email", "Email address", "Número de ID", "Nombre de usuario", "Correo", "Dirección de correo"),
    *("Correo electrónico", "Dirección Email", "Codice identificativo", "Matricola", "Indirizzo email"),
)
FULL_NAME = ("Full name", "Nombre completo", "Nome completo", "Name", "Student", "Estudiante", "Alumno", "Studente")
FIRST_NAME = ("First name", "Given name", "Nombre", "Nome")
LAST_NAME = ("Last name", "Surname", "Family name", "Apellidos", "Apellido(s)", "Apellido", "Cognome")
HANDED_IN = (
    *("Submitted", "Submitted at", "Handed in", "Last modified (submission)", "Última modificación (entrega)"),
    *("Última modificación (envío)", "Fecha de entrega", "Ultima modifica (consegna)"),
)
ANONYMOUS = ("participant", "participante", "partecipante")


class Person(Struct, kw_only=True, omit_defaults=True):
    name: str = ""
    accounts: dict[System, str] = {}
    ids: list[str] = []
    handed_in: str = ""  # as the roster spells it
    line: int = 0

    @property
    def label(self) -> str:
        number = next(iter([*self.accounts.values(), *self.ids]), "")
        return f"{self.name} ({number})" if self.name and number else self.name or number

    def known_as(self) -> list[str]:
        mailboxes = [id.partition("@")[0] for id in self.ids if "@" in id]
        return [name for name in (*self.accounts.values(), *self.ids, *mailboxes, self.name) if name]


def read_roster(path: Path) -> list[Person]:
    """A list of the class: the teacher's own, Canvas's gradebook or Moodle's grading worksheet."""
    titles = set(map(fold, (*MOODLE_ID, *OTHER_IDS, *FULL_NAME, *FIRST_NAME, *LAST_NAME)))
    table = read_table(path, lambda cells: not titles.isdisjoint(cells), "a column such as Student, Name, ID or Email")
    # A teacher's own list may also have ID and Section, with other numbers than Canvas's.
    from_canvas = bool(points_possible(table) or table.columns("SIS User ID", "SIS Login ID"))
    if not (people := people_in(table, from_canvas)):
        raise GraderError(f"{path} lists nobody.")
    return [person for _, person in people]


def points_possible(table: Table) -> Row | None:
    """The row of a Canvas gradebook that holds each assignment's maximum."""
    return next((row for row in table.rows if "pointspossible" in map(fold, row.cells)), None)


def people_in(table: Table, from_canvas: bool = False) -> list[tuple[Row, Person]]:
    moodle, handed_in = table.column(*MOODLE_ID), table.column(*HANDED_IN)
    canvas = table.column("ID") if from_canvas else None
    full, first, last = table.column(*FULL_NAME), table.column(*FIRST_NAME), table.column(*LAST_NAME)
    id_columns = table.columns(*OTHER_IDS)
    people, maxima = [], points_possible(table)
    for row in table.rows:
        name = row[full] or f"{row[first]} {row[last]}".strip()
        time = row[handed_in] if row[handed_in].strip("-") else ""  # Moodle writes a dash for none
        person = Person(name=name, ids=[_id(row[i]) for i in id_columns if row[i]], handed_in=time, line=row.line)
        if participant := re.fullmatch(r"[^\W\d]+\s*(\d+)", row[moodle]):
            person.accounts["moodle"] = participant[1]
        if row[moodle]:
            person.ids.append(row[moodle])
        if row[canvas]:
            person.accounts["canvas"] = _id(row[canvas])
        if person.label and row is not maxima:
            people.append((row, person))
    return people


def _id(cell: str) -> str:
    """A number that went through pandas or a spreadsheet may have gained decimals."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", cell)


def match(students: Mapping[str, Account | None], people: list[Person]) -> dict[str, int]:
    """Each student's index among the people. Whoever fits several, or shares one with another, is left out."""
    by_account, by_id, by_name = defaultdict(set), defaultdict(set), defaultdict(set)
    for index, person in enumerate(people):
        for entry in person.accounts.items():
            by_account[entry].add(index)
        for id in person.known_as():
            by_id[id.casefold()].add(index)
        for spelling in _spellings(person.name):
            by_name[spelling].add(index)
    systems = {system for system, _ in by_account}
    claims = defaultdict(list)
    for student, account in students.items():
        if account and account.system in systems:
            fits = {i for i in by_account[account.system, account.id] if _may_be(account, people[i])}
        elif account:
            fits = {i for i in by_id[account.id] if _shares_a_name(account, people[i])} or by_name[fold(account.name)]
        else:
            fits = by_id[student.casefold()] or by_name[fold(student)]
        if len(fits) == 1:
            claims[min(fits)].append(student)
    return {claimants[0]: index for index, claimants in claims.items() if len(claimants) == 1}


def _words(name: str) -> list[str]:
    return [word for word in map(fold, re.split(r"[\s,]+", name)) if word]


def _spellings(name: str) -> set[str]:
    """Given names first or last."""
    words = _words(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _may_be(account: Account, person: Person) -> bool:
    """Moodle names a group's folder by the group's number, which may also be some participant's."""
    nameless = not person.name or fold(account.name) in ANONYMOUS
    return account.system == "canvas" or nameless or _shares_a_name(account, person)


def _shares_a_name(account: Account, person: Person) -> bool:
    own = fold(account.name)
    within = own if account.system == "canvas" else _words(account.name)  # Canvas runs the words together
    return own in _spellings(person.name) or any(word in within for word in _words(person.name) if len(word) > 2)
