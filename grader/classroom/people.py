"""The people on a roster or a grade sheet, and which hand-in is whose."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.lms import Account, System
from grader.core.errors import GraderError
from grader.core.tables import Row, Table, fold, read_table

MOODLE_ID = ("Identifier", "Identificador", "Identificativo")
OTHER_IDS = (
    *("ID", "Student ID", "ID number", "SIS User ID", "SIS Login ID", "Login", "Username", "GitHub username"),
    *("Email", "Email address", "Número de ID", "Nombre de usuario", "Correo", "Dirección de correo"),
    *("Correo electrónico", "Dirección Email", "Codice identificativo", "Matricola", "Indirizzo email"),
    *("user_id", "login_id"),
)
FULL_NAME = ("Full name", "Nombre completo", "Nome completo", "Name", "Student", "Estudiante", "Alumno", "Studente")
FIRST_NAME = ("First name", "Given name", "Nombre", "Nome")
LAST_NAME = ("Last name", "Surname", "Family name", "Apellidos", "Apellido(s)", "Apellido", "Cognome")
HANDED_IN = (
    *("Submitted", "Submitted at", "Handed in", "Last modified (submission)", "Última modificación (entrega)"),
    *("Última modificación (envío)", "Fecha de entrega", "Ultima modifica (consegna)"),
)
GROUP = ("group_name", "Team", "Group", "Equipo", "Grupo", "Squadra", "Gruppo")
DUE = ("Due date", "Due", "Fecha de entrega", "Fecha límite", "Termine consegne", "Scadenza")
STATUS = ("Status", "Estado", "Estatus", "Stato")
# Moodle: "Submitted for grading - Graded - Extension granted until: Monday, 2 March 2026, 9:05 PM".
EXTENSION = re.compile(r"(?:Extensi[oó]n|Plazo ampliado|Prórroga|Proroga)[^:\n]*: *(.+?)(?: - |[ -]*$)", re.M)
DRAFT = ("draft", "borrador", "bozza")
ANONYMOUS = ("participant", "participante", "partecipante")


class Person(Struct, kw_only=True, omit_defaults=True):
    name: str = ""
    accounts: dict[System, str] = {}
    ids: list[str] = []
    handed_in: str = ""  # as the roster spells it
    line: int = 0
    group: str = ""
    due: str = ""
    extension: str = ""
    draft: bool = False  # the files are in Moodle's download, but were never submitted

    @property
    def label(self) -> str:
        number = next(iter([*self.accounts.values(), *self.ids]), "")
        return f"{self.name} ({number})" if self.name and number else self.name or number

    def known_as(self) -> list[str]:
        mailboxes = [id.partition("@")[0] for id in self.ids if "@" in id]
        return [name for name in (*self.accounts.values(), *self.ids, *mailboxes, self.name) if name]

    def in_group(self, name: str) -> bool:
        return bool(fold(name)) and fold(name) == fold(self.group)


def read_roster(path: Path) -> list[Person]:
    """A list of the class: the teacher's own, Canvas's gradebook or Moodle's grading worksheet."""
    titles = set(map(fold, (*MOODLE_ID, *OTHER_IDS, *FULL_NAME, *FIRST_NAME, *LAST_NAME)))
    table = read_table(path, lambda cells: not titles.isdisjoint(cells), "a column such as Student, Name, ID or Email")
    # A teacher's own list may also have ID and Section, with other numbers than Canvas's.
    from_canvas = bool(points_possible(table) or table.columns("SIS User ID", "SIS Login ID"))
    if not (people := people_in(table, from_canvas)):
        raise GraderError(f"{path} lists nobody.")
    return [person for _, person in people]


def read_groups(path: Path) -> list[Person]:
    """Canvas's export of a group set, or any roster with a column for the group."""
    people = read_roster(path)
    if not any(person.group for person in people):
        raise GraderError(f"{path} puts nobody in a group. It needs a column such as Group, Team or group_name.")
    return people


def points_possible(table: Table) -> Row | None:
    """The row of a Canvas gradebook that holds each assignment's maximum."""
    return next((row for row in table.rows if "pointspossible" in map(fold, row.cells)), None)


def people_in(table: Table, from_canvas: bool = False) -> list[tuple[Row, Person]]:
    moodle, handed_in = table.column(*MOODLE_ID), table.column(*HANDED_IN)
    canvas = table.column("ID" if from_canvas else "canvas_user_id")
    full, first, last = table.column(*FULL_NAME), table.column(*FIRST_NAME), table.column(*LAST_NAME)
    id_columns = table.columns(*OTHER_IDS)
    group, status = table.column(*GROUP), table.column(*STATUS)
    due = next((column for column in table.columns(*DUE) if column != handed_in), None)
    people, maxima = [], points_possible(table)
    for row in table.rows:
        name = row[full] or f"{row[first]} {row[last]}".strip()
        person = Person(
            name=name,
            ids=[_id(row[i]) for i in id_columns if row[i]],
            handed_in=_filled(row[handed_in]),
            line=row.line,
            group=_filled(row[group]),
            due=_filled(row[due]),
            extension=found[1] if (found := EXTENSION.search(row[status])) else "",
            draft=fold(row[status]).startswith(DRAFT),
        )
        if participant := re.fullmatch(r"[^\W\d]+\s*(\d+)", row[moodle]):
            person.accounts["moodle"] = participant[1]
        if row[moodle]:
            person.ids.append(row[moodle])
        if row[canvas]:
            person.accounts["canvas"] = _id(row[canvas])
        if person.label and row is not maxima:
            people.append((row, person))
    return people


def _filled(cell: str) -> str:
    """Moodle writes a dash for none."""
    return cell if cell.strip("-") else ""


def _id(cell: str) -> str:
    """A number that went through pandas or a spreadsheet may have gained decimals."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", cell)


class Directory:
    """Finds people by account, id or name."""

    def __init__(self, people: list[Person]) -> None:
        self.people: list[Person] = []
        self.by_account: dict[tuple[System, str], set[int]] = defaultdict(set)
        self.by_id: dict[str, set[int]] = defaultdict(set)
        self.by_name: dict[str, set[int]] = defaultdict(set)
        for person in people:
            self.add(person)

    def add(self, person: Person) -> int:
        self.people.append(Person())
        self.learn(len(self.people) - 1, person)
        return len(self.people) - 1

    def learn(self, index: int, person: Person) -> Person:
        """Know that entry by this person's accounts, ids and name too."""
        known = self.people[index]
        ids = list(dict.fromkeys([*known.ids, *person.ids]))
        self.people[index] = replace(
            person, name=person.name or known.name, accounts=known.accounts | person.accounts, ids=ids
        )
        for entry in person.accounts.items():
            self.by_account[entry].add(index)
        for id in person.known_as():
            self.by_id[id.casefold()].add(index)
        for spelling in _spellings(person.name):
            self.by_name[spelling].add(index)
        return self.people[index]

    def has_namesake(self, person: Person) -> bool:
        """Whether someone has this name, and no id says that they are another person."""
        return any(
            not _other_account(person, other) and not _other_mail(person, other)
            for other in map(self.people.__getitem__, self.by_name[fold(person.name)])
        )

    def find(self, person: Person) -> int | None:
        """The one entry that is this person, who comes from another list."""
        by_account = {index for entry in person.accounts.items() for index in self.by_account[entry]}
        by_id = {
            index
            for id in [*person.ids, *(id.partition("@")[0] for id in person.ids)]
            for index in self.by_id[id.casefold()]
            if not id.isdigit() or _names_agree(person, self.people[index])  # each list has its own numbers
            if not _other_mail(person, self.people[index])
        }
        namesakes = {index for spelling in _spellings(person.name) for index in self.by_name[spelling]}
        by_name = {index for index in namesakes if not _other_mail(person, self.people[index])}
        for found in by_account, by_id, by_name:
            if fits := [index for index in found if not _other_account(person, self.people[index])]:
                return fits[0] if len(fits) == 1 else None
        return None


def _names_agree(one: Person, other: Person) -> bool:
    """A file that is called by a number has no other name."""
    mine, theirs = ({word for word in _words(person.name) if not word.isdigit()} for person in (one, other))
    return not mine or not theirs or not mine.isdisjoint(theirs) or fold(one.name) in _spellings(other.name)


def _other_account(one: Person, other: Person) -> bool:
    return any(other.accounts.get(system, id) != id for system, id in one.accounts.items())


def _other_mail(one: Person, other: Person) -> bool:
    mine, theirs = ({id.casefold() for id in person.ids if "@" in id} for person in (one, other))
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def candidates(students: Mapping[str, Account | None], people: list[Person]) -> dict[str, set[int]]:
    """For each hand-in, the indices of the people whom its account or name fits."""
    known, found = Directory(people), {}
    systems = {system for system, _ in known.by_account}
    for student, account in students.items():
        if account and account.system in systems:
            found[student] = {i for i in known.by_account[account.system, account.id] if _may_be(account, people[i])}
        elif account:
            by_id = {i for i in known.by_id[account.id] if shares_a_name(account, people[i])}
            found[student] = by_id or known.by_name[fold(account.name)]
        else:
            found[student] = known.by_id[student.casefold()] or known.by_name[fold(student)]
    return found


def match(students: Mapping[str, Account | None], people: list[Person]) -> dict[str, int]:
    """Each student's index among the people. Whoever fits several, or shares one with another, is left out."""
    claims = defaultdict(list)
    for student, fits in candidates(students, people).items():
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
    return account.system == "canvas" or nameless or shares_a_name(account, person)


def shares_a_name(account: Account, person: Person) -> bool:
    own = fold(account.name)
    within = own if account.system == "canvas" else _words(account.name)  # Canvas runs the words together
    return own in _spellings(person.name) or any(word in within for word in _words(person.name) if len(word) > 2)
