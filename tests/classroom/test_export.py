import csv
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from grader.classroom.batch import grade_class
from grader.classroom.people import read_roster
from grader.core.errors import GraderError
from tests.classroom.fakes import work, write_files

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
UPLOADED = """\
Student,ID,SIS Login ID,Section,Sums (91)
,,,,Manual Posting
    Points Possible,,,,8.00
"Uno, S",11,007,A,{}
"Uno, S",12,=1+1,A,{}
"Tres, S",13,c,A,EX
"Cuatro, S",14,d,A,{}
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
    assert exported.sheet.read_text() == UPLOADED.format("8.00", "5.50", "")
    assert exported.notices == [
        "Not filled: tress_13: excused.",
        "Replaced: unos_12 had 1.00, and now has 5.50.",
        "No hand-in: Cuatro, S (14), left as it was.",
    ]
    with zipfile.ZipFile(exported.feedback) as feedback:
        assert feedback.namelist() == ["unos_11_501_feedback.py", "unos_12_502_feedback.py"]
        report = feedback.read("unos_12_502_feedback.py")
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
    assert [row[4] for row in csv.reader(filled.splitlines())][3:] == ["8.00", "5.50", "EX", "0.00", ""]


def test_unfinished_totals_need_the_flag(grade, export):
    grade({"unos_11_501_w.py": work(), "unos_12_502_w.py": work(fault=True)})
    empty = CANVAS.format("", "", "")
    exported = export("canvas", empty)
    assert exported.sheet.read_text() == UPLOADED.format("", "", "")
    assert "await `grader review`" in exported.notices[0]
    assert "the grader failed" in exported.notices[1]
    filled = export("canvas", empty, unmarked_as_zero=True, absent_as_zero=True).sheet.read_text()
    assert [row[4] for row in csv.reader(filled.splitlines())][3:] == ["6.40", "0.00", "EX", "0.00"]


def test_plain_names_match_only_when_one_row_fits(grade, export):
    grade({"007.py": work(), "s_uno.py": work(), "S Cuatro.py": work()}, course=NO_PROSE)
    exported = export("canvas", CANVAS.format("", "", ""))
    assert [row[4] for row in csv.reader(exported.sheet.read_text().splitlines())][3:] == ["8.00", "", "EX", "8.00"]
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
        (b"Cuatro", b"Cuatr\x81", "not text in UTF-8"),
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


def test_a_changed_scheme_is_not_exported_until_it_is_graded(grade, export, tmp_path):
    grade(CANVAS_FILES, course=NO_PROSE)
    write_files(tmp_path, {"course.toml": "# Only a remark.\n" + NO_PROSE})
    assert export("canvas", CANVAS.format("", "", "")).filled == 2
    write_files(tmp_path, {"course.toml": NO_PROSE + "\ncredit.off-by-one = 1"})
    with pytest.raises(GraderError, match=r"course\.toml has changed"):
        export("canvas", CANVAS.format("", "", ""))
    grade()
    assert "5.50" not in export("canvas", CANVAS.format("", "", "")).sheet.read_text()


def test_a_scheme_named_from_another_folder_has_not_changed(fake, export, tmp_path, out, monkeypatch):
    late = "\nlate = {due = 2026-03-01, per_day = 0.1, extensions.unos_11 = 2026-03-02T10:00:00+01:00}"
    write_files(tmp_path, {"course.toml": NO_PROSE + late + '\ndata.file = "own.csv"', "own.csv": ""})
    monkeypatch.chdir(write_files(tmp_path / "in", CANVAS_FILES))
    grade_class("sums", ["."], out, jobs=1, course=Path("../course.toml"))
    assert export("canvas", CANVAS.format("", "", "")).filled == 2


def test_a_damaged_result_is_not_exported_as_an_absence(grade, export, out):
    grade(CANVAS_FILES, course=NO_PROSE)
    write_files(out, {"store/graded/unos_12.json": "{"})
    with pytest.raises(GraderError, match="unos_12 are damaged"):
        export("canvas", CANVAS.format("", "", ""), absent_as_zero=True)
    assert not (out / "export").exists()


def test_a_hand_in_that_only_the_sheet_knows_gets_no_zero(grade, export):
    grade({"Sé Uno_7_assignsubmission_file/w.py": work()})
    sheet = (
        "Identifier,Full name,Maximum grade,Last modified (submission),Grade\n"
        "Participant 7,Sé Uno,10,2026-03-01 10:00,{}\n"
        "Participant 8,Sé Dos,10,2026-03-01 11:00,\n"
        "Participant 9,Sé Tres,10,-,{}\n"
    )
    exported = export("moodle", sheet.format("", ""), absent_as_zero=True, unmarked_as_zero=True)
    assert exported.sheet.read_text("utf-8") == sheet.format("8.00", "0.00")
    assert exported.notices[:2] == [
        "Counted as 0: Sé Uno_7: why.",
        "Not filled: Sé Dos (8): the sheet shows a hand-in, but none was graded.",
    ]


@pytest.mark.parametrize(
    ("section", "quiz", "mark"),
    [("A", "1,5", "5,50"), ("1.2", "1,5", "5,50"), ("1,2", "1.5", "5.50"), ("1,2", "", "5.50")],
)
def test_other_marks_tell_the_decimal_mark_when_the_maximum_does_not(grade, export, section, quiz, mark):
    grade(CANVAS_FILES, course=NO_PROSE)
    sheet = f"Student;ID;Section;Quiz (90);Sums (91)\nPoints Possible;;;5;8\nUno, S;12;{section};{quiz};"
    assert (
        export("canvas", sheet).sheet.read_text()
        == f"Student;ID;Section;Sums (91)\nPoints Possible;;;8\nUno, S;12;{section};{mark}\n"
    )


@pytest.mark.parametrize(
    ("files", "roster", "absent"),
    [
        # The teacher's own numbers are not Canvas's, even beside a column Section.
        (["unos_11_501_w.py"], "Name,ID,Section\nS Uno,1,A\nS Dos,11,A", "S Dos (11)"),
        (["unos_11_501_w.py"], "Name,ID\nS Uno,11\nS Uno,12", "S Uno (12)"),
        (["Team Banana_7_assignsubmission_file/w.py"], "Identifier,Full name\nParticipant 7,Ana Uno", "Ana Uno (7)"),
    ],
)
def test_an_id_counts_only_where_the_name_agrees(grade, files, roster, absent):
    notices = grade(dict.fromkeys(files, work()), roster=roster).notices
    assert notices[0] == f"On the roster, but no hand-in was found: {absent}."
