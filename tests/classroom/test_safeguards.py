"""A class's marks outlive stale inputs, renamed accounts and a careless editor."""

from pathlib import Path

import pytest

from grader.classroom import worker
from grader.classroom.attempts import Attempts
from grader.classroom.batch import grade_class
from grader.classroom.marks import Journal, ManualMark
from grader.classroom.review.session import ReviewSession
from grader.classroom.store import Store
from grader.core.errors import GraderError
from grader.core.settings import Settings
from tests.classroom import fakes
from tests.classroom.fakes import work, write_files, write_zip

GRADEBOOK = 'Student,ID,SIS Login ID\n"Dos, S",11,a\n'


@pytest.fixture
def download(fake, tmp_path, out):
    """Grade a zip that takes the place of the one before."""

    def run(files, **options):
        return grade_class("sums", [write_zip(tmp_path / "class.zip", files)], out, jobs=1, **options)

    return run


def give_full_marks(out, student):
    with ReviewSession(out) as session, session.opened():
        session.mark(student, "why", 4, "", "", session.book.records[student].submission)


def scores(graded):
    return {result.student: result.score for result in graded.results}


@pytest.mark.parametrize("name", ["grades.csv", "index.html", "reports/s01.html", "results/s01.json"])
def test_a_teachers_file_is_not_overwritten(grade, out, name):
    write_files(out, {name: "mine"})
    with pytest.raises(GraderError, match="Name another folder"):
        grade({"s01.py": work()})
    assert [path.read_text() for path in out.rglob("*") if path.is_file()] == ["mine"]


@pytest.mark.parametrize(("name", "said"), [("", "holds the submissions"), ("s01.py", "is a file")])
def test_the_submissions_are_no_place_for_the_marks(fake, tmp_path, name, said):
    with pytest.raises(GraderError, match=said):
        grade_class("sums", [write_files(tmp_path, {"s01.py": work()})], tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["s01.py"]


def test_a_renamed_account_keeps_its_marks(download, out):
    download({"unos_11_501_w.py": work()})
    give_full_marks(out, "unos_11")
    graded = download({"doss_11_501_w.py": work()})
    assert (scores(graded), graded.graded, graded.notices) == ({"unos_11": 20}, [], [])
    assert scores(download({"doss_11_502_w.py": work(["off-by-one"])})) == {"unos_11": 15}


def test_a_new_name_with_new_files_is_the_same_student_if_the_roster_has_the_account(download, tmp_path):
    download({"unos_11_501_w.py": work()})
    roster = write_files(tmp_path, {"roster.csv": GRADEBOOK}) / "roster.csv"
    assert scores(download({"doss_11_502_w.py": work(["off-by-one"])}, roster=roster)) == {"unos_11": 11}


def test_without_a_roster_they_are_two_and_the_teacher_is_told(download):
    download({"s01_2026_10_w.py": work()})
    graded = download({"s02_2026_10_w.py": work(["off-by-one"])})
    assert scores(graded) == {"s01_2026": 16, "s02_2026": 11}
    assert graded.notices[-1].startswith("s01_2026, s02_2026 have the same Canvas id")


def test_a_renamed_account_takes_no_other_hand_ins_place(download):
    download({"unos_11_501_w.py": work()})
    graded = download({"doss_11_501_w.py": work(), "unos_11.py": work(["off-by-one"])})
    assert sorted(scores(graded).values()) == [11, 16]


def test_an_older_download_is_pointed_out(download):
    download({"unos_11_502_w.py": work()})
    [notice] = download({"unos_11_501_w.py": work(["off-by-one"])}).notices
    assert "older than those graded before" in notice


def test_a_mark_is_outdated_when_the_same_files_give_another_answer(grade, out, monkeypatch):
    grade({"s01.py": work(why=None)})
    give_full_marks(out, "s01")
    assert grade(settings=Settings(search=False)).notices == []
    judge = fakes.judge
    monkeypatch.setattr(fakes, "judge", lambda _, student: judge(work(why="Reached at last."), student))
    assert grade().notices[0].startswith("Changed since a person marked them: s01.")
    assert grade(course='skip = ["why"]').notices == []


def test_a_fault_of_ours_is_no_move(grade):
    grade({"s01.py": work()})
    assert grade({"s01.py": work(fault=True)}).moves == []
    assert grade({"s01.py": work()}).moves == []


def test_data_is_remembered_until_the_course_has_its_own(grade, monkeypatch):
    opened, open_exercise = [], worker.open_exercise
    monkeypatch.setattr(worker, "open_exercise", lambda name, data: opened.append(data) or open_exercise(name, data))
    grade({"s01.py": work()}, data={"file": "given.csv"})
    grade()
    grade(course="[points]\nadd = 1")
    grade(course='data.file = "course.csv"')
    assert [data["file"] for data in opened] == ["given.csv"] * 3 + ["course.csv"]
    with pytest.raises(GraderError, match="leave out --data"):
        grade(data={"file": "given.csv"})


def test_what_a_killed_run_unpacked_is_swept_away(grade, fake, out, monkeypatch):
    seen: list[Path] = []
    monkeypatch.setattr(fake, "grade", lambda path, student, _: seen.append(path) or fakes.judge(work(), student))
    write_files(out, {"store/unfinished/grader-killed/s01.py": work()})
    grade({"s01.py": work()})
    assert seen[0].is_relative_to(out / "store/unfinished")
    assert list((out / "store/unfinished").iterdir()) == []


@pytest.fixture
def journal(tmp_path):
    path = tmp_path / "marks.jsonl"
    Journal(path).add("first")
    Journal(path).add("second", [ManualMark(student="Sé", task="why", share=0.25, comment='"θ}"')])
    return path


@pytest.mark.parametrize("end", [b"", b"\r\n\r\n"])
def test_a_journal_saved_by_an_editor_loses_nothing(journal, end):
    journal.write_bytes(journal.read_bytes().rstrip() + end)
    Journal(journal).add("third")
    assert [change.summary for change in Journal(journal).changes] == ["first", "second", "third"]


def test_a_change_may_be_cut_short_anywhere(journal):
    content = journal.read_bytes()
    for length in range(content.index(b"\n"), len(content) - 1):
        journal.write_bytes(content[:length])
        assert [change.summary for change in Journal(journal).changes] == ["first"]


@pytest.mark.parametrize("end", [b"\n", b""])
@pytest.mark.parametrize("slip", [b"0,25", b'"a quarter"'])
def test_a_damaged_line_of_the_journal_is_named(journal, slip, end):
    journal.write_bytes(journal.read_bytes().rstrip().replace(b"0.25", slip) + end)
    with pytest.raises(GraderError, match="line 2, is damaged"):
        Journal(journal)


def test_a_machine_without_isolation_grades_and_says_so(grade, out, monkeypatch):
    monkeypatch.setattr(worker, "can_isolate", lambda: False)
    with pytest.warns(RuntimeWarning, match="cannot isolate"):
        graded = grade({"s01.py": work()})
    assert "cannot isolate" in graded.notices[0] and scores(graded) == {"s01": 16}
    assert "cannot isolate" in (out / "index.html").read_text("utf-8")
    assert grade(settings=Settings(sandbox=False)).notices == []


def test_a_sheet_that_excel_holds_open_stops_nothing(grade, out, monkeypatch):
    grade({"s01.py": work()})
    replace = Path.replace

    def as_on_windows(draft, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        assert grade({"s02.py": work()}).notices[0].startswith("grades.csv is out of date")
    assert "s02" in (out / "index.html").read_text("utf-8")
    assert grade().graded == [] and "s02" in (out / "grades.csv").read_text()


def test_a_teachers_notebook_is_remembered_by_its_whole_path_and_is_no_student(fake, tmp_path, out, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"lab.ipynb": work(), "s01.py": work()}))
    setups, open_grader = [], worker.open_grader
    monkeypatch.setattr(worker, "open_grader", lambda setup: setups.append(setup) or open_grader(setup))
    assert scores(grade_class("lab.ipynb", ["."], out, jobs=1)) == {"s01": 16}
    assert setups[0].exercise == Store(out).course().exercise == str((tmp_path / "lab.ipynb").resolve())


def test_earlier_attempts_are_kept(fake, download, tmp_path, out):
    first, second, third = work(["off-by-one"]), work(["other-book"]), work()
    download({"unos_11_501_w.py": first})
    zips = [write_zip(tmp_path / f"{n}.zip", {f"unos_11_{n}_w.py": text}) for n, text in ((502, second), (503, third))]
    grade_class("sums", zips, out, jobs=1)
    attempts = Attempts(Store(out))
    kept = attempts.of("unos_11")
    assert [attempts.read("unos_11", one.submission, one.file).decode() for one in kept] == [first, second, third]
    assert [one.result and one.result.score for one in kept] == [11, None, 16]
