"""What Canvas and Moodle need: groups, personal deadlines, drafts, and reports that open."""

import ast
import csv
import io
import zipfile

import nbformat
import pytest

from grader.core.errors import GraderError
from tests.classroom.fakes import work, write_zip

NO_PROSE = 'skip = ["why"]\n'
LATE = NO_PROSE + "late = {due = 2026-03-01T23:59:00, per_day = 0.25}"
CANVAS = "Student,ID,Section,Sums (91)\nPoints Possible,,,16\n" + "".join(
    f'"{name}, Sé",{id},A,\n' for id, name in enumerate(["Uno", "Dos", "Tres", "Cuatro"], 11)
)
GROUPS = "name,canvas_user_id,user_id,login_id,sections,group_name\n" + "".join(
    f"Sé {name},{id},,,A,{group}\n" for name, id, group in [("Uno", 11, "Red"), ("Dos", 12, "Red"), ("Tres", 13, "Red")]
)
MOODLE = "Identifier,Full name,Status,Group,Due date,Maximum grade,Last modified (submission),Grade\n"


def marks(exported):
    return [row[-1] for row in csv.reader(exported.sheet.read_text("utf-8").splitlines()) if row[1] and row[0]][1:]


def worksheet(*rows):
    """Each row is a status, a group, a due date and a hand-in time."""
    lines = (f'Participant {n},Sé P{n}x,"{s}",{g},"{due}",16,"{at}",\n' for n, (s, g, due, at) in enumerate(rows, 1))
    return MOODLE + "".join(lines)


def moodle_files(count):
    return {f"Sé P{n}x_{n}_assignsubmission_file/w.py": work() for n in range(1, count + 1)}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_sheet_from_excel_goes_back_as_canvas_reads_it(grade, export, encoding):
    grade({"unose_11_501_w.py": work()}, course=NO_PROSE)
    saved = "Marks\nStudent\tID\tSection\tNotes\tSums (91)\nPoints Possible\t\t\t\t16\nUno, Sé\t11\tA\told\t\n"
    uploaded = 'Student,ID,Section,Sums (91)\nPoints Possible,,,16\n"Uno, Sé",11,A,16.00\n'
    assert export("canvas", saved.encode(encoding)).sheet.read_bytes() == uploaded.encode()


def test_teammates_get_the_mark_of_canvas_s_one_file(grade, export):
    grade({"red_12_501_w.py": work()}, course=NO_PROSE)
    with pytest.raises(GraderError, match="zero to teammates: red_12.*--groups"):
        export("canvas", CANVAS, absent_as_zero=True)
    assert "Counting for each member of a group: red_12 (3)." in grade(groups=GROUPS).notices
    grade(roster=CANVAS)
    exported = export("canvas", CANVAS, absent_as_zero=True)
    assert (marks(exported), exported.reports) == (["16.00", "16.00", "16.00", "0.00"], 1)


def test_a_group_with_two_hand_ins_gives_its_third_member_neither_nor_a_zero(grade, export):
    grade({"unose_11_501_w.py": work(), "dosse_12_502_w.py": work(["off-by-one"])}, course=NO_PROSE, groups=GROUPS)
    exported = export("canvas", CANVAS, absent_as_zero=True)
    assert marks(exported) == ["16.00", "11.00", "", "0.00"]
    assert "Red handed in more than once" in exported.notices[0]


@pytest.mark.parametrize(("size", "absent"), [(3, False), (30, True)])
def test_a_rosters_column_names_teams_unless_they_are_as_large_as_sections(grade, size, absent):
    notices = grade({"s0.py": work()}, roster="Login,Grupo\n" + "".join(f"s{n},A\n" for n in range(size))).notices
    assert notices[0].startswith("On the roster, but no hand-in") == absent


def test_a_moodle_groups_folder_counts_for_its_members_and_not_for_its_number(grade, export):
    sheet = worksheet(("", "Red", "", "-"), ("", "Blue", "", "-"), ("", "Red", "", "-"))
    grade({"Red_2_assignsubmission_file/w.py": work()}, course=NO_PROSE)
    exported = export("moodle", sheet)
    assert marks(exported) == ["16.00", "", "16.00"]
    assert zipfile.ZipFile(exported.feedback).namelist() == ["Red_2_assignsubmission_file_/feedback.html"]


def test_moodles_extensions_due_dates_and_drafts(grade, export):
    usual, at = "Sunday, 1 March 2026, 11:59 PM", "Tuesday, 3 March 2026, 10:00 AM"
    sheet = worksheet(
        ("Submitted for grading - 1 day 10 hours late", "", usual, at),
        ("Submitted for grading - Extension granted until: Wednesday, 4 March 2026, 9:00 AM", "", usual, at),
        ("Enviado para calificar - Plazo ampliado hasta: lunes, 2 de marzo de 2026, 23:00 - ", "", usual, at),
        ("Submitted for grading", "", "Tuesday, 3 March 2026, 10:00 AM", at),
        ("Submitted for grading", "", "Saturday, 28 February 2026, 11:59 PM", at),
        ("Bozza (non consegnato)", "", usual, usual),
        ("No submission - Extension granted until: Friday, 6 March 2026, 9:00 AM", "", usual, "-"),
    )
    grade(moodle_files(6), course=LATE, roster=sheet)
    exported = export("moodle", sheet, absent_as_zero=True)
    assert marks(exported) == ["8.00", "16.00", "12.00", "16.00", "4.00", "", ""]
    assert "Allow updating records that have been modified more recently" in exported.advice[0]
    assert "lateness costs twice" in exported.advice[1]
    assert marks(export("moodle", sheet, drafts=True))[5] == "16.00"
    extended = sheet.replace("1 day 10 hours late", "Extension granted until: 9 March 2026, 9:00 AM")
    assert marks(export("moodle", extended))[:2] == ["", "16.00"]


def test_a_deadline_that_the_course_moved_is_not_undone_by_moodles_own(grade):
    sheet = worksheet(("Submitted", "", "20 February 2026, 11:59 PM", "1 March 2026, 10:00 AM"))
    assert grade(moodle_files(1), course=LATE, roster=sheet).results[0].penalty == 0


def test_a_report_opens_under_the_name_of_the_students_file(grade, export):
    wrong = work(["off-by-one"], got="```")
    files = {
        "unose_11_501_w.ipynb": wrong,
        "unose_11_505_data.csv": "1",
        "dosse_12_502_w.py": wrong,
        "tresse_13_503_w.zip": write_zip(io.BytesIO(), {"w.py": wrong}).getvalue(),
        "cuatrose_14_504_w.pdf": "%PDF",
    }
    grade(files, course=NO_PROSE)
    feedback = zipfile.ZipFile(export("canvas", CANVAS).feedback)
    notebook = nbformat.reads(feedback.read("unose_11_501_feedback.ipynb").decode(), 4)
    nbformat.validate(notebook)
    assert all(part in notebook.cells[0].source for part in ("One too many.", "11 / 16", "````"))
    module = feedback.read("dosse_12_502_feedback.py")
    assert ast.parse(module).body == [] and b"One too many." in module and b"return a + b" not in module
    inner = zipfile.ZipFile(io.BytesIO(feedback.read("tresse_13_503_feedback.zip")))
    assert b"One too many." in inner.read("feedback.html")
    assert feedback.read("cuatrose_14_504_feedback.pdf").startswith(b"%PDF")
