"""Reads a teacher's own table of daily series, and writes it out as the clean CSV that the starter reads."""

import re
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path

import pandas as pd
from dateutil import parser

from grader.authoring import OwnData
from grader.core.errors import GraderError
from grader.core.tables import Row, Table, fold, read_table
from grader.core.text import visible

OPTIONS = "file", "date", "target", "cut", "dayfirst", "decimal", "skip", "gaps"
DATE_TITLES = "Date", "Dates", "Fecha", "Data"
LESSON_CUT_DAY = "2015-06-19"
MOST_DAYS, MOST_SERIES = 3000, 30
FEWEST_TEST_DAYS = 10
BLANKS = "", "na", "nan", "nana", "null"  # as folded: `-`, `#N/A` and `#N/A N/A` are among them
DECIMAL_MARKS = {"point": ".", "comma": ","}

Cell = tuple[Row, int]


def own_data(options: dict[str, str]) -> OwnData:
    if unknown := sorted(set(options) - set(OPTIONS)):
        raise GraderError(visible(f"There is no data option '{unknown[0]}'. The options are {', '.join(OPTIONS)}."))
    if not options.get("file") or not options.get("target"):
        raise GraderError("Your own data need a file, and the series to forecast: add the data option target=NAME.")
    try:
        cut = date.fromisoformat(options.get("cut", LESSON_CUT_DAY).strip()[:10])
    except ValueError:
        raise GraderError(visible(f"Write the cut day as {LESSON_CUT_DAY}, not as '{options['cut']}'.")) from None
    rates, target = read_rates(Path(options["file"]), options)
    _check_size(rates, cut, options["file"])
    replace = {
        "`ecb-rates.csv` (European Central Bank, euro reference rates)": "`rates.csv`",
        '"ecb-rates.csv"': '"rates.csv"',
        'TARGET = "USD"': f"TARGET = {target!r}",
        f'CUT_DAY = "{LESSON_CUT_DAY}"': f'CUT_DAY = "{cut}"',
    }
    return OwnData({"rates.csv": rates.to_csv(lineterminator="\n").encode()}, replace)


def read_rates(path: Path, options: dict[str, str]) -> tuple[pd.DataFrame, str]:
    """The table, oldest day first, and the target's title as the table spells it."""
    if not path.is_file():
        raise GraderError(visible(f"There is no file {path}."))
    titles = [options["date"]] if "date" in options else DATE_TITLES
    wanted = f'a column "{titles[0]}"; name the column of dates with the data option date=NAME'
    table = read_table(path, lambda cells: any(fold(title) in cells for title in titles), wanted)
    if not table.rows:
        raise table.error(table.header, "there are no rows below the header")
    dates = _column(table, *titles)
    skipped = [_column(table, title) for title in options.get("skip", "").split(",") if title.strip()]
    series = _series(table, [dates, *skipped])
    target = _column(table, options["target"])
    if target not in series:
        raise table.error(table.header, f'the target "{table.header[target]}" is not one of the series')
    rows = _full_rows(table, series, _choice(options, "gaps", "drop"))
    if len(rows) > MOST_DAYS or len(series) > MOST_SERIES:
        raise GraderError(f"{path} is past the limit of {MOST_DAYS} days and {MOST_SERIES} series.")
    days = _days(table, [(row, dates) for row in rows], _choice(options, "dayfirst", "true", "false"))
    cells = [(row, column) for row in rows for column in series]
    numbers = _numbers(table, cells, _choice(options, "decimal", *DECIMAL_MARKS))
    columns = {_title(table, column): numbers[at :: len(series)] for at, column in enumerate(series)}
    return pd.DataFrame(columns, pd.DatetimeIndex(days, name="Date")).sort_index(), _title(table, target)


def _title(table: Table, column: int) -> str:
    return " ".join(table.header[column].split())


def _choice(options: dict[str, str], name: str, *allowed: str) -> str | None:
    chosen = options[name].strip().lower() if name in options else None
    if chosen not in (None, *allowed):
        raise GraderError(visible(f"The data option {name} is {' or '.join(allowed)}, not '{options[name]}'."))
    return chosen


def _column(table: Table, *titles: str) -> int:
    column = table.column(*titles)
    if column is None:
        found = ", ".join(filter(None, table.header.cells))
        raise table.error(table.header, f'no column is called "{titles[0]}"; there are {found}')
    return column


def _series(table: Table, others: list[int]) -> list[int]:
    rows = table.rows
    filled = [at for at in range(len(table.header.cells)) if at not in others and any(row[at] for row in rows)]
    for column in filled:
        if not table.header[column] or _title(table, column) == "Date":
            raise table.error(table.header, f"column {column + 1} needs a name of its own")
        table.column(table.header[column])  # refuses a title that is used twice
    return filled


def _full_rows(table: Table, series: list[int], gaps: str | None) -> list[Row]:
    rows = []
    for row in table.rows:
        blank = [column for column in series if fold(row[column]) in BLANKS]
        if blank and not gaps:
            advice = "fill it in, or leave such rows out with the data option gaps=drop"
            raise table.error(row, f'there is no value under "{table.header[blank[0]]}"; {advice}')
        rows += [] if blank else [row]
    return rows


def _one_reading(table: Table, cells: list[Cell], ways: dict[str, Callable], kind: str) -> list:
    """What the cells hold, read in the one way that suits them all. `ways` are named by their data option."""
    readings, stuck = {}, []
    for option, read in ways.items():
        values: list = []
        try:
            for row, column in cells:
                values.append(read(row[column]))
            readings[option] = values
        except (ValueError, OverflowError):
            stuck.append(len(values))
    if not readings:
        row, column = cells[max(stuck)]
        raise table.error(row, f'"{row[column]}" under "{table.header[column]}" is not {kind}')
    for (row, column), *values in zip(cells, *readings.values(), strict=True):
        if len(set(values)) > 1:
            raise table.error(row, f'"{row[column]}" can be read in two ways; add the data option {" or ".join(ways)}')
    return next(iter(readings.values()))


def _day(text: str, dayfirst: bool) -> date:
    if found := re.match(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)\b", text):
        order = "%d %m" if dayfirst else "%m %d"
        return datetime.strptime(" ".join(found.groups()), f"{order} {'%Y' if len(found[3]) == 4 else '%y'}").date()
    # Whatever the text leaves out is taken from the default, and then the two differ.
    one, other = (parser.parse(text, default=datetime(n, n, n), ignoretz=True).date() for n in (1, 3))
    if one != other or not re.search(r"\d{4}|[A-Za-z]{3}", text):
        raise ValueError(text)
    return one


def _days(table: Table, cells: list[Cell], dayfirst: str | None) -> list[date]:
    ways = {
        f"dayfirst={way}": lambda text, way=way: _day(text, way == "true")
        for way in ([dayfirst] if dayfirst else ["true", "false"])
    }
    days = _one_reading(table, cells, ways, f"a date like the others; write it as {LESSON_CUT_DAY}")
    lines: dict[date, int] = {}
    for (row, _), day in zip(cells, days, strict=True):
        if lines.setdefault(day, row.line) != row.line:
            raise table.error(row, f"the day {day} is on line {lines[day]} already")
    return days


def _number(text: str, mark: str) -> float:
    groups = rf"[{'.' if mark == ',' else ','}'’\s]"
    text = text.replace("−", "-")
    if not re.fullmatch(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}({groups}\d{{3}})+|(?=[{mark}]\d))([{mark}]\d*)?([eE][-+]?\d\d?)?", text
    ):
        raise ValueError(text)
    return float(re.sub(groups, "", text).replace(mark, "."))


def _numbers(table: Table, cells: list[Cell], decimal: str | None) -> list[float]:
    ways = {
        f"decimal={way}": lambda text, way=way: _number(text, DECIMAL_MARKS[way])
        for way in ([decimal] if decimal else DECIMAL_MARKS)
    }
    advice = "correct it, or leave its column out with the data option skip=NAME"
    numbers = _one_reading(table, cells, ways, f"a number like the others; {advice}")
    for (row, column), number in zip(cells, numbers, strict=True):
        if number == 0:
            raise table.error(row, f'"{table.header[column]}" is 0, from which there is no relative change; {advice}')
    return numbers


def _check_size(rates: pd.DataFrame, cut: date, file: str) -> None:
    before, after = (rates.index < str(cut)).sum(), (rates.index > str(cut)).sum()
    needed = 3 * rates.shape[1] + 10  # more training rows than parameters
    if before < needed or after < FEWEST_TEST_DAYS:
        raise GraderError(
            f"{file} has {before} days before {cut} and {after} after it, where {needed} and {FEWEST_TEST_DAYS} are "
            "needed; choose another day with the data option cut=DAY."
        )
    for title in rates.columns[rates[rates.index < str(cut)].nunique() == 1]:
        advice = "leave it out with the data option skip=NAME"
        raise GraderError(visible(f'{file}: "{title}" never changes before {cut}; {advice}.'))
