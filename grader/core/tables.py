"""The one reader of tables that people hand over, which can also write one back with a few cells changed."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from charset_normalizer import from_bytes

from grader.core.errors import GraderError
from grader.core.text import visible

MOST_MEGABYTES = 50
SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # those in which Excel saves text in Western languages


@dataclass
class Row:
    line: int
    cells: list[str]
    source: str | None = None  # its text in the file, while it is unchanged

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""

    def __setitem__(self, column: int, text: str) -> None:
        self.cells += [""] * (column + 1 - len(self.cells))
        self.cells[column], self.source = text, None


@dataclass
class Table:
    path: Path
    header: Row
    all_rows: list[Row]
    separator: str = ","
    line_end: str = "\r\n"
    encoding: str = "utf-8"  # for writing: always UTF-8, with the byte-order mark if the file had that one

    @property
    def rows(self) -> list[Row]:
        """Those below the header that hold something, and do not repeat it."""
        below = [row for row in self.all_rows if row.line > self.header.line and row.cells != self.header.cells]
        return [row for row in below if any(cell.strip() for cell in row.cells)]

    def columns(self, *titles: str) -> list[int]:
        wanted = set(map(fold, titles))
        return [index for index, title in enumerate(self.header.cells) if fold(title) in wanted]

    def column(self, *titles: str) -> int | None:
        """The column of the first of these titles that the table has."""
        for found in map(self.columns, titles):
            if len(found) > 1:
                raise self.error(self.header, f'two columns are called "{self.header[found[0]]}"')
            if found:
                return found[0]
        return None

    def number(self, row: Row, column: int) -> float:
        text = row[column]
        if re.fullmatch(r"[1-9]\d{0,2}[.,](?!000)\d{3}|[1-9][.,]000", text):
            raise self.error(row, f'"{text}" can be read in two ways; write it with two decimals')
        found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,'\s]\d{3})+)(?:[.,](\d+))?", text)
        if not found:
            raise self.error(row, f'"{text}" under "{self.header[column]}" is not a number')
        return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))

    def error(self, row: Row, what: str) -> GraderError:
        return GraderError(visible(f"{self.path}, line {row.line}: {what}."))

    def only(self, columns: list[int]) -> "Table":
        """A copy with these columns, from the header down."""
        rows = [Row(row.line, [row.cells[i] if row[i] else "" for i in columns]) for row in [self.header, *self.rows]]
        return replace(self, header=rows[0], all_rows=[row for row in rows if any(row.cells)])

    def to_csv(self) -> bytes:
        text = io.StringIO(newline="")
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.line_end)
        for row in self.all_rows:
            if row.source is None:
                writer.writerow(row.cells)
            else:
                text.write(row.source)
        return text.getvalue().encode(self.encoding)


def fold(text: str) -> str:
    """Text without case, accents, spaces or punctuation, for comparing what people type."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", text).casefold() if letter.isalnum())


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """Read CSV or .xlsx. `is_header` gets a row's folded cells; `wanted` describes that row, for when none fits."""
    if path.stat().st_size > MOST_MEGABYTES * 2**20:
        raise GraderError(f"{path} is larger than {MOST_MEGABYTES} MB.")
    found = []
    for table in _workbook_readings(path) if path.suffix.lower() == ".xlsx" else _csv_readings(path):
        headers = [row for row in table.all_rows[:100] if is_header(list(map(fold, row.cells)))]
        if headers:
            # A title above the header may pass for one, but is narrower.
            table.header = max(headers, key=_width)
            found.append(table)
    if not found:
        raise GraderError(f"{path} has no header row with {wanted}.")
    table = max(found, key=lambda table: _width(table.header))
    for row in table.rows:
        if any(cell.strip() for cell in row.cells[len(table.header.cells) :]):
            raise table.error(row, "this row has more cells than the header")
        if row.source and row.source.count('"') % 2 and re.search(r"[\r\n].", row.source.strip()):
            raise table.error(row, "a quotation mark is never closed")
    return table


def _width(row: Row) -> int:
    return sum(1 for cell in row.cells if cell.strip())


def _csv_readings(path: Path) -> Iterator[Table]:
    text = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS).best()
    if text is None:
        raise GraderError(f'{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as "CSV UTF-8".')
    encoding = "utf-8-sig" if text.bom and text.encoding == "utf_8" else "utf-8"
    lines = io.StringIO(str(text), newline="").readlines()
    line_end = (lines[0][len(lines[0].rstrip("\r\n")) :] if lines else "") or "\r\n"
    for separator in SEPARATORS:
        reader, rows, start = csv.reader(lines, delimiter=separator), [], 0
        try:
            for cells in reader:
                rows.append(Row(start + 1, cells, "".join(lines[start : reader.line_num])))
                start = reader.line_num
        except csv.Error as error:
            raise GraderError(f"{path}, line {start + 1}: {error}.") from error
        yield Table(path, Row(0, []), rows, separator, line_end, encoding)


def _workbook_readings(path: Path) -> Iterator[Table]:
    import openpyxl

    content = io.BytesIO(path.read_bytes())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions that it does not read
            sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state too small a size, and rows would be lost
            values = [list(sheet.values) for sheet in sheets]
    except Exception as error:  # the zip's, the XML parser's and its own, of many kinds
        raise GraderError(f"{path} is damaged, or is no Excel workbook.") from error
    for rows in values:
        width = max(map(len, rows), default=0)
        cells = [["" if value is None else str(value) for value in row] + [""] * (width - len(row)) for row in rows]
        yield Table(path, Row(0, []), [Row(line, row) for line, row in enumerate(cells, 1)])
