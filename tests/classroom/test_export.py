import csv
import io
import zipfile

import openpyxl
import pytest

from grader.classroom.export import export_class
from grader.classroom.people import read_roster
from grader.errors import GraderError
from tests.classroom.fakes import work

NO_PROSE = 'skip = ["why"]'
CANVAS_FILES = {"unos_11_501_w.py": work(), "unos_12_502_w.py": work(["off-by-one"]), "tress_13_503_w.py": work()}
CANVAS = """\
Student,ID,SIS Login ID,Section,Quiz (90),Sums (91),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,8.00,(read only)
"Uno, S",11,007,A,1.50,{},"30.00"
"Uno, S",12,=1+1,A,,{},
"Tres, S",13,c,A,2.00,EX,
"Cuatro, S",14,d,A,,{},"0"
"""
MOODLE_FILES = {
    "Sé Uno_7_assignsubmission_file/w.py": work(),
    "Sé Dos_8_assignsubmission_file/w.py": work(["off-by-one"]),
}
MOODLE = {
    "en": ("Identifier|Full name|Grade|Maximum Grade|Grade can be changed", "Participant ", "."),
    "es": (
        "Identificador|Nombre completo|Calificación|Calificación máxima|La calificación puede cambiarse",
        "Participante",
        ",",
    ),
    "it": (
        "Identificativo|Nome completo|Valutazione|Valutazione massima|La valutazione può essere cambiata",
        "Partecipante",
        ",",
    ),
}


@pytest.fixture
def export(tmp_path, out):
    def run(system, content, **options):
        (tmp_path / "sheet.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return export_class(out, system, tmp_path / "sheet.csv", **options)

    return run


def moodle_sheet(lang, separator, grades):
    header, participant, decimal = MOODLE[lang]
    text = io.StringIO()
    rows = [
        [f"{participant}{number}", name, grade.replace(".", decimal), f"30{decimal}00", "Sì"]
        for number, name, grade in zip((7, 8), ("Sé Uno", "Sé Dos"), grades, strict=True)
    ]
    csv.writer(text, delimiter=separator).writerows([["Marks"], [], header.split("|"), *rows, [""] * 5])
    return text.getvalue().encode("utf-8-sig")


def test_canvas(grade, export):
    grade(CANVAS_FILES, course=NO_PROSE)
    exported = export("canvas", CANVAS.format("", "1.00", ""))
    assert exported.sheet.read_text() == CANVAS.format("8.00", "5.50", "").replace('"30.00"', "30.00")
    assert exported.notices == [
        "Not filled: tress_13: excused.",
        "Replaced: unos_12 had 1.00, and now has 5.50.",
        "No hand-in: Cuatro, S (14), left as it was.",
    ]
    with zipfile.ZipFile(exported.feedback) as feedback:
        assert feedback.namelist() == ["unos_11_501_feedback.html", "unos_12_502_feedback.html"]
        report = feedback.read("unos_12_502_feedback.html")
    assert b"One too many." in report
    assert b"return a + b" not in report


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("lang", MOODLE)
def test_moodle(grade, export, lang, separator):
    grade(MOODLE_FILES, course=NO_PROSE)
    exported = export("moodle", moodle_sheet(lang, separator, ["", ""]))
    assert exported.sheet.read_bytes() == moodle_sheet(lang, separator, ["30.00", "20.62"])
    with zipfile.ZipFile(exported.feedback) as feedback:
        assert "Sé Uno_7_assignsubmission_file_/feedback.html" in feedback.namelist()


def test_ids_with_decimals_match_and_a_total_row_is_nobody(grade, export):
    grade(CANVAS_FILES, course=NO_PROSE)
    sheet = CANVAS.format("", "", "").replace(",11,", ",11.0,") + "Total,,,,3.50,,\n"
    filled = export("canvas", sheet, absent_as_zero=True).sheet.read_text()
    assert [row[5] for row in csv.reader(filled.splitlines())][3:] == ["8.00", "5.50", "EX", "0.00", ""]


def test_unfinished_totals_need_the_flag(grade, export):
    grade({"unos_11_501_w.py": work(), "unos_12_502_w.py": work(fault=True)})
    empty = CANVAS.format("", "", "")
    exported = export("canvas", empty)
    assert exported.sheet.read_text() == empty
    assert "await `grader review`" in exported.notices[0]
    assert "the grader failed" in exported.notices[1]
    filled = export("canvas", empty, unmarked_as_zero=True, absent_as_zero=True).sheet.read_text()
    assert [row[5] for row in csv.reader(filled.splitlines())][3:] == ["6.40", "0.00", "EX", "0.00"]


def test_plain_names_match_only_when_one_row_fits(grade, export):
    grade({"007.py": work(), "s_uno.py": work(), "S Cuatro.py": work()}, course=NO_PROSE)
    exported = export("canvas", CANVAS.format("", "", ""))
    assert [row[5] for row in csv.reader(exported.sheet.read_text().splitlines())][3:] == ["8.00", "", "EX", "8.00"]
    assert "Not matched: s_uno fits no single row of the sheet." in exported.notices
    with pytest.raises(GraderError, match="s_uno"):
        export("canvas", CANVAS.format("", "", ""), absent_as_zero=True)


def test_a_moodle_group_is_not_the_participant_of_its_number(grade, export):
    grade({"Team B_7_assignsubmission_file/w.py": work()}, course=NO_PROSE)
    with pytest.raises(GraderError, match="No student"):
        export("moodle", moodle_sheet("en", ",", ["", ""]))


def test_the_canvas_column_is_asked_for_when_in_doubt(grade, export):
    grade(CANVAS_FILES, course=NO_PROSE)
    sheet = CANVAS.format("", "", "").replace("Sums", "Homework 2")
    with pytest.raises(GraderError, match=r'--column.*"Quiz \(90\)", "Homework 2 \(91\)"'):
        export("canvas", sheet)
    assert {export("canvas", sheet, column=name).column for name in ("91", "homework 2")} == {"Homework 2 (91)"}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"8.00", b"1.000", 'line 3: "1.000" can be read in two ways'),
        (b"8.00", b"", "line 3: .* is not a number"),
        (b"Points Possible", b"", "Points Possible"),
        (b"Cuatro", b"Cuatr\xf3", "not text in UTF-8"),
        (b'"Tres, S"', b"Tres, S,,", "line 6: this row has more cells"),
        (b",c,", b',"c,', "line 6"),
        (b"Student,ID", b"Who,Number", "no header row"),
    ],
)
def test_a_bad_sheet_is_explained(grade, export, old, new, said):
    grade(CANVAS_FILES, course=NO_PROSE)
    with pytest.raises(GraderError, match=said):
        export("canvas", CANVAS.format("", "", "").encode().replace(old, new))


def test_an_interrupted_class_is_not_exported(grade, export):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(CANVAS_FILES, progress=interrupt)
    with pytest.raises(GraderError, match="did not finish"):
        export("canvas", CANVAS.format("", "", ""))


def test_a_roster_may_be_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in ["Class list"], [], ["Name", "ID"], ["s01", 1001]:
        workbook.active.append(row)
    workbook.save(tmp_path / "roster.xlsx")
    assert [person.label for person in read_roster(tmp_path / "roster.xlsx")] == ["s01 (1001)"]
