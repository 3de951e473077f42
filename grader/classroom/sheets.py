"""The grade sheets of Canvas and Moodle: where each student's mark goes, and out of how much."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from grader.classroom.people import MOODLE_ID, Person, people_in, points_possible
from grader.core.errors import GraderError
from grader.core.tables import Row, Table, fold, read_table

MOODLE_GRADE = ("Grade", "Calificación", "Valutazione")
MOODLE_MAXIMUM = ("Maximum grade", "Calificación máxima", "Valutazione massima")
MOODLE_CHANGEABLE = (
    *("Grade can be changed", "La calificación puede ser cambiada", "La calificación puede cambiarse"),
    "La valutazione può essere cambiata",
)
CANVAS_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)
DECIMAL = re.compile(r"\d[\d.,'\s]*([.,])\d\d?")
CANVAS_EXEMPT = {"ex": "excused", "na": "not assigned this work"}


@dataclass
class GradeCell:
    """Where one person's mark goes."""

    person: Person
    row: Row
    maximum: float
    closed: str | None  # why the cell must stay as it is


Place = GradeCell  # its released name


@dataclass
class Sheet:
    table: Table
    column: int
    places: list[GradeCell]
    decimal_comma: bool
    uploaded: list[int] | None = None  # the only columns that go back, where not all may

    def put(self, place: GradeCell, share: float) -> None:
        text = f"{share * place.maximum:.2f}"
        place.row[self.column] = text.replace(".", ",") if self.decimal_comma else text

    def for_upload(self) -> bytes:
        if self.uploaded is None:
            return self.table.to_csv()
        separator = ";" if self.table.separator == ";" else ","  # Canvas reads no other
        return replace(self.table.only(self.uploaded), separator=separator).to_csv()


def read_moodle(path: Path) -> Sheet:
    identifiers = set(map(fold, MOODLE_ID))
    wanted = "Identifier, Identificador or Identificativo, as Moodle's grading worksheet has"
    table = read_table(path, lambda cells: not identifiers.isdisjoint(cells), wanted)
    grade, maximum = table.column(*MOODLE_GRADE), table.column(*MOODLE_MAXIMUM)
    if grade is None or maximum is None:
        lacking = MOODLE_GRADE if grade is None else MOODLE_MAXIMUM
        raise GraderError(f"{path} has no column {' or '.join(lacking)}. In Moodle, the grade type must be Point.")
    changeable = table.column(*MOODLE_CHANGEABLE)
    places = [
        GradeCell(
            person, row, table.number(row, maximum), "locked in Moodle" if fold(row[changeable]) == "no" else None
        )
        for row, person in people_in(table)
        if "moodle" in person.accounts
    ]
    numbers = (place.row[column] for column in (maximum, grade) for place in places)
    return Sheet(table, grade, places, _has_decimal_comma(numbers))


def read_canvas(path: Path, column: str | None, titles: list[str]) -> Sheet:
    """`column` is what the teacher said of the assignment; `titles` are the exercise's, for when they said nothing."""
    table = read_table(
        path,
        lambda cells: "id" in cells and ("student" in cells or "lastname" in cells),
        "Student and ID, as Canvas's gradebook export has",
    )
    grade = _assignment(table, column, titles)
    if not (possible := points_possible(table)):
        raise GraderError(f'{path} has no row "Points Possible". Export the gradebook from Canvas again.')
    maximum = table.number(possible, grade)
    if not maximum:
        raise table.error(possible, f'"{table.header[grade]}" is worth 0 points; give it some in Canvas')
    students = [(row, person) for row, person in people_in(table, from_canvas=True) if person.ids]
    places = [GradeCell(person, row, maximum, CANVAS_EXEMPT.get(fold(row[grade]))) for row, person in students]
    first = next(index for index, title in enumerate(table.header.cells) if CANVAS_ASSIGNMENT.fullmatch(title.strip()))
    numbers = chain([possible[grade]], (cell for row in table.rows for cell in row.cells[first:]))
    # An import takes every cell for a change, so any other assignment's column would put back its old marks.
    return Sheet(table, grade, places, _has_decimal_comma(numbers), [*table.columns(*CANVAS_IDENTITY), grade])


def _assignment(table: Table, column: str | None, titles: list[str]) -> int:
    headers = enumerate(table.header.cells)
    found = {index: parts for index, title in headers if (parts := CANVAS_ASSIGNMENT.fullmatch(title.strip()))}
    if not found:
        raise GraderError(f"{table.path} has no assignment's column. Publish the assignment, then export again.")
    wanted = [fold(column)] if column else list(map(fold, titles))
    fits = [
        index for index, parts in found.items() if any(fold(part) in wanted for part in (parts[0], *parts.groups()))
    ]
    if not column and len(found) == 1:
        fits = list(found)
    if len(fits) != 1:
        choices = ", ".join(f'"{parts[0]}"' for parts in found.values())
        raise GraderError(f"Say which assignment this is, with --column and its name or number: {choices}.")
    return fits[0]


def _has_decimal_comma(numbers: Iterable[str]) -> bool:
    """By the first that has decimals: a spreadsheet saves a maximum of 10,00 as 10, and then other marks must tell."""
    return next((found[1] == "," for cell in numbers if (found := DECIMAL.fullmatch(cell.strip()))), False)
