"""A teacher's own table, as it is really saved."""

import io

import numpy as np
import pandas as pd
import pytest

from grader.core.errors import GraderError
from grader.core.settings import LANGUAGES, Settings
from grader.exercise.loading import load_exercise
from grader.grading.pipeline import Grader
from grader.starter.writing import write_starter
from reference_solutions.fx_forecast.own_table import own_data

TARGET = "USDCLP Curncy"


def market(days, series):
    """Random walks of very different sizes, as in the course's file."""
    starts = np.array([600, 15, 2000, 1.1, 0.008, 3.1, 50, 1200, 95, 40000])[:series]
    walks = starts * np.exp(np.random.default_rng(0).normal(0, 0.01, (days, series)).cumsum(axis=0))
    names = [TARGET, "VIX Index", *(f"S{number} Index" for number in range(series - 2))]
    index = pd.bdate_range(end="2015-06-19", periods=days // 2).union(
        pd.bdate_range("2015-06-22", periods=-(-days // 2))
    )
    return pd.DataFrame(walks.round(6), index.rename("Date"), names)


SMALL = market(60, 3)
CLEAN = SMALL.to_csv(lineterminator="\n")
SECOND_ROW = CLEAN.split("\n")[2]


def read(tmp_path, text, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    return own_data({"file": str(path), "target": TARGET, **options}).files["rates.csv"].decode()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        SMALL.to_csv(sep=";", decimal=","),
        SMALL.to_csv(date_format="%d/%m/%Y"),
        SMALL.to_csv(date_format="%m/%d/%y"),
        SMALL.to_csv(date_format="%d %b %Y"),
        SMALL[::-1].to_csv(),
        SMALL.map("{:,.6f}".format).to_csv(),
        CLEAN.replace("\n", "\n,,,\n\n", 5),
        "\ufeffDaily closes\n\n" + CLEAN.replace("Date", "FECHA"),
    ],
    ids=[
        "clean",
        "semicolons",
        "day-first",
        "month-first",
        "month-names",
        "newest-first",
        "thousands",
        "empty",
        "title",
    ],
)
def test_other_spellings_give_the_same_table(tmp_path, text):
    assert read(tmp_path, text) == CLEAN


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CLEAN, {"target": "USD"}, f'no column is called "USD"; there are Date, {TARGET}'),
        (CLEAN, {"target": "Date"}, "not one of the series"),
        (CLEAN, {"date": "Day"}, 'no header row with a column "Day"'),
        (CLEAN, {"cut": "19/06/2015"}, "Write the cut day as"),
        (CLEAN, {"cut": "2020-01-01"}, "60 days before 2020-01-01 and 0 after"),
        (CLEAN, {"taget": "x"}, "no data option 'taget'"),
        (CLEAN, {"dayfirst": "maybe"}, "dayfirst is true or false"),
        (CLEAN + SECOND_ROW, {}, "line 62: the day 2015-05-12 is on line 3 already"),
        (CLEAN + "2016-01-04,1,#N/A N/A,2", {}, 'line 62: there is no value under "VIX Index"'),
        (CLEAN + "2016-01-04,1,high,2", {}, 'line 62: "high" under "VIX Index" is not a number'),
        (CLEAN + "2016-01-04,1,0,2", {}, 'line 62: "VIX Index" is 0'),
        (CLEAN + "Mean,1,3,2", {}, 'line 62: "Mean" under "Date" is not a date'),
        (CLEAN.replace("S0 Index", "VIX Index"), {}, 'two columns are called "VIX Index"'),
        (SMALL.assign(Peg=7.8).to_csv(), {}, '"Peg" never changes'),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_table_that_cannot_be_used_is_refused_with_its_cause(tmp_path, text, options, cause):
    with pytest.raises(GraderError, match=cause):
        read(tmp_path, text, **options)


def test_an_ambiguous_table_is_read_only_with_an_option(tmp_path):
    days = pd.DatetimeIndex([f"2015-{month:02}-{day:02}" for month in range(4, 9) for day in range(1, 13)], name="Date")
    table = SMALL[[TARGET, "VIX Index"]].set_axis(days).round(3)
    text = table.to_csv(date_format="%d/%m/%Y", float_format="%.3f")
    with pytest.raises(GraderError, match='line 2: "01/04/2015" can be read in two ways.*dayfirst=true'):
        read(tmp_path, text)
    with pytest.raises(GraderError, match="can be read in two ways.*decimal=point"):
        read(tmp_path, text, dayfirst="true")
    assert read(tmp_path, text, dayfirst="true", decimal="point") == table.to_csv(lineterminator="\n")


def test_columns_and_rows_are_left_out_on_request(tmp_path):
    text = SMALL.assign(Note="close").to_csv(lineterminator="\n") + "2016-01-04,1,,2,holiday"
    assert read(tmp_path, text, skip="note", gaps="drop") == CLEAN


def test_a_workbook_like_the_courses_makes_the_whole_exercise(tmp_path):
    table = market(1251, 10)
    table.to_excel(tmp_path / "course.xlsx")
    options = {"file": str(tmp_path / "course.xlsx"), "target": TARGET, "cut": "2016-01-04"}
    exercise = load_exercise("fx-forecast", data=options)
    shipped = pd.read_csv(io.BytesIO(exercise.files["rates.csv"]), index_col="Date", parse_dates=True)
    assert list(shipped.index) == list(table.index) and np.allclose(shipped, table, rtol=1e-12, atol=0)
    for lang in LANGUAGES:
        starter = write_starter(exercise, tmp_path / lang, lang, module=True).read_text("utf-8")
        assert f"TARGET = '{TARGET}'" in starter and "2016-01-04" in starter
        assert "ecb" not in starter and "European" not in starter
    solved = write_starter(exercise, tmp_path / "solved", module=True, solved=True)
    text = solved.read_text("utf-8")
    solved.write_text(text.replace("make_lags(variations, 3)", "make_lags(rates, 3)"), "utf-8")
    with Grader(exercise, Settings(search=False)) as grader:
        assert grader.grade(solved).score == 100
