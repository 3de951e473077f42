"""Sets a table in a written answer beside the model answer's, cell by cell. It guides the marker, and marks nothing."""

import difflib
import re
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt

from grader.core.tables import fold

Grid = list[list[str]]
SAME_WORDS = {"si": "yes", "y": "yes", "n": "no"}
MOST_LINES = 200


class ComparedCell(NamedTuple):
    given: str
    model: str
    agrees: bool


class ComparedTable(NamedTuple):
    header: list[str]
    rows: list[tuple[str, list[ComparedCell]]]

    @property
    def cells(self) -> list[ComparedCell]:
        return [cell for _, cells in self.rows for cell in cells]


def compare_tables(answer: str, model: str) -> ComparedTable | None:
    """In the model's order. None unless both hold a table."""
    wanted, found = _tables(model), _tables(answer)
    if not wanted or not found:
        return None
    header, *rows = wanted[0]
    # The empty table of the statement may have been copied along with the filled one.
    given = max(found, key=lambda grid: sum(bool(cell) for row in grid for cell in row))
    turned = [list(column) for column in zip(*given, strict=True)]
    given = max(given, turned, key=lambda grid: len(set(map(fold, grid[0][1:])) & set(map(fold, header[1:]))))
    columns = _aligned(header[1:], given[0][1:])
    lines = _aligned([row[0] for row in rows], [row[0] for row in given[1:]])

    def cell(line: int | None, column: int | None, right: str) -> ComparedCell:
        text = "" if line is None or column is None else given[line + 1][column + 1]
        return ComparedCell(text, right, _plain(text) == _plain(right))

    compared = [
        (row[0], [cell(line, column, right) for column, right in zip(columns, row[1:], strict=True)])
        for row, line in zip(rows, lines, strict=True)
    ]
    return ComparedTable(header, compared)


def _tables(markdown: str) -> list[Grid]:
    """The parser gives every row as many cells as the header."""
    grids: list[Grid] = []
    inside, text = False, "\n".join(line.strip() for line in dedent(markdown).split("\n")[:MOST_LINES])
    for token in MarkdownIt("zero").enable("table").parse(text):
        if token.type in ("table_open", "table_close"):
            inside = token.type == "table_open"
            grids += [[]] if inside else []
        elif token.type == "tr_open":
            grids[-1].append([])
        elif inside and token.type == "inline":
            grids[-1][-1].append(token.content.strip("*_` "))
    return grids


def _aligned(wanted: list[str], given: list[str]) -> list[int | None]:
    """The place of each wanted title among the given: the same title, or a close one, or else the next that is left."""
    left = dict(enumerate(map(fold, given)))
    places: list[int | None] = [None] * len(wanted)
    for cutoff in 1.0, 0.75:
        for at, title in enumerate(map(fold, wanted)):
            if places[at] is None and (close := difflib.get_close_matches(title, left.values(), 1, cutoff)):
                places[at] = place = next(place for place, text in left.items() if text == close[0])
                del left[place]
    rest = iter(left if len(left) == places.count(None) else [])
    return [next(rest, None) if place is None else place for place in places]


def _plain(cell: str) -> str | float:
    if re.fullmatch(r"[-−+]?\d+(?:[.,]\d+)?", cell):
        return float(cell.replace(",", ".").replace("−", "-"))
    return SAME_WORDS.get(fold(cell), fold(cell)) or cell
