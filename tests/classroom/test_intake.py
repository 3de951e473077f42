import io
import os
import stat
import unicodedata
import zipfile

import pytest

from grader.classroom import files, handin, intake
from grader.classroom.files import ZipLimits, close_zips
from grader.core.errors import GraderError
from tests.classroom.fakes import work, write_files, write_zip

WORK = work()


def take_in(*paths):
    try:
        hand_ins, notices = intake.take_in(paths, {"add", "use", "why"})
    finally:
        close_zips()
    return {one.student: one for one in hand_ins}, "\n".join(notices)


def zipped(content):
    return write_zip(io.BytesIO(), content).getvalue()


def names(hand_in):
    return sorted(file.name for file in hand_in.files)


@pytest.fixture(params=["zip", "folder", "wrapped zip", "zip in a folder"])
def download(request, tmp_path):
    return {
        "zip": lambda content: write_zip(tmp_path / "class.zip", content),
        "folder": lambda content: write_files(tmp_path / "class", content),
        "wrapped zip": lambda content: write_zip(tmp_path / "c.zip", {f"class/{k}": v for k, v in content.items()}),
        "zip in a folder": lambda content: write_files(tmp_path / "downloads", {"class.zip": zipped(content)}),
    }[request.param]


def test_loose_files_are_one_student_each(download):
    found, _ = take_in(download({"s01.ipynb": WORK, "s02.py": WORK, "s03.pdf": "%PDF", "s.04.IPYNB": WORK}))
    assert {student: one.candidates for student, one in found.items()} == {
        "s01": ["s01.ipynb"],
        "s02": ["s02.py"],
        "s03": ["s03.pdf"],
        "s.04": ["s.04.IPYNB"],
    }


def test_canvas(download):
    found, notices = take_in(
        download(
            {
                "s01_11_501_work.ipynb": "first " + WORK,
                "s01_11_640_work-1.ipynb": WORK,
                "s01_11_641_helpers-2.py": "def helper(): ...",
                "s01_11_642_data-1.csv": "1",
                "s01_LATE_12_502_my_2_work.ipynb": WORK,
                "学生ñ_13_503_all.zip": zipped(
                    {"w/a.ipynb": WORK, "__MACOSX/w/._a.ipynb": "", "w/.ipynb_checkpoints/a-checkpoint.ipynb": WORK}
                ),
                "s04_14_text.html": "<p>see my mail</p>",
            }
        )
    )
    assert sorted(found) == ["s01_11", "s01_12", "s04_14", "学生ñ_13"]
    twice = found["s01_11"]
    assert names(twice) == ["data-1.csv", "data.csv", "helpers.py", "work.ipynb"]
    assert [file.read() for file in twice.files if file.name in twice.candidates] == [WORK.encode()]
    assert "s01_11: work.ipynb was handed in more than once" in notices
    assert (found["s01_12"].account.late, found["s01_12"].candidates) == (True, ["my_2_work.ipynb"])
    assert names(found["学生ñ_13"]) == ["a.ipynb"]


def test_moodle(download):
    found, notices = take_in(
        download(
            {
                "Sé 01_7_assignsubmission_file/work.ipynb": WORK,
                "Sé 01_7_assignsubmission_file/data/x.csv": "1",
                "Sé 01_7_assignsubmission_onlinetext/onlinetext.html": "hello",
                unicodedata.normalize("NFD", "Sé 01_8_assignsubmission_file_/work.py"): WORK,
                "S 03_9_assignsubmission_file_my_work.ipynb": WORK,
            }
        )
    )
    assert {student: one.candidates for student, one in found.items()} == {
        "Sé 01_7": ["work.ipynb"],
        "Sé 01_8": ["work.py"],
        "S 03_9": ["my_work.ipynb"],
    }
    assert "data/x.csv" in names(found["Sé 01_7"])
    assert "onlinetext.html not graded" in notices


def test_names_that_only_look_like_canvas_stay_apart(tmp_path):
    found, _ = take_in(write_files(tmp_path, {"hw_2026_10_s01.py": WORK, "hw_2026_10_s02.py": WORK}))
    assert sorted(found) == ["hw_2026_10_s01", "hw_2026_10_s02"]


def test_cloned_repos(tmp_path):
    repo = {"src/work.py": WORK, "src/util.py": "x = 1", "README.md": "", ".git/HEAD": "", "venv/lib/a.py": WORK}
    write_files(tmp_path, {f"{student}/{name}": text for student in ("s01", "s02") for name, text in repo.items()})
    for paths in [tmp_path], [tmp_path / "s01", tmp_path / "s02"]:
        found, notices = take_in(*paths)
        assert {student: names(one) for student, one in found.items()} == dict.fromkeys(
            ["s01", "s02"], ["src/util.py", "src/work.py"]
        )
        assert found["s01"].candidates == ["src/work.py"]
        assert "s01: README.md not graded" in notices


def test_a_students_own_zip_given_directly(tmp_path):
    data = zipped({"x.csv": "1"})
    found, _ = take_in(write_zip(tmp_path / "s01.zip", {"work.ipynb": WORK, "util.py": "", "data.zip": data}))
    assert {student: names(one) for student, one in found.items()} == {"s01": ["data.zip", "util.py", "work.ipynb"]}


def test_a_notebook_and_a_module_are_two_students_unless_one_imports_the_other(tmp_path):
    assert list(take_in(write_zip(tmp_path / "a.zip", {"s01.ipynb": WORK, "s02.py": WORK}))[0]) == ["s01", "s02"]
    own = {"work.ipynb": "from util import add, use, why", "util.py": WORK}
    assert list(take_in(write_zip(tmp_path / "s03.zip", own))[0]) == ["s03"]


def test_a_download_among_other_files_is_not_taken_for_a_student(tmp_path):
    download = zipped({"s01_11_501_w.py": WORK, "s02_12_502_w.py": WORK})
    found, notices = take_in(write_files(tmp_path, {"monday.zip": download, "s03.py": WORK}))
    assert list(found) == ["s03"]
    assert "monday not graded: it holds a whole class" in notices


def test_a_students_zip_cannot_speak_for_another_student(tmp_path):
    content = {"s01_11_501_w.zip": zipped({"s02_12_999_w.ipynb": WORK})}
    assert list(take_in(write_zip(tmp_path / "class.zip", content))[0]) == ["s01_11"]


def test_the_latest_attempt_counts_whole(tmp_path):
    late = write_zip(tmp_path / "b.zip", {"s01_11_700_final.ipynb": WORK})
    early = write_zip(tmp_path / "a.zip", {"s01_11_501_work.ipynb": WORK, "s01_11_502_util.py": ""})
    found, notices = take_in(late, early)
    assert names(found["s01_11"]) == ["final.ipynb"]
    assert "the attempt in b counts, not a" in notices


def test_namesakes_without_an_account_are_both_graded(tmp_path):
    write_files(tmp_path, {"a/s01.py": WORK, "b/S01.py": WORK})
    found, notices = take_in(tmp_path / "a", tmp_path / "b")
    assert sorted(found) == ["a-s01", "b-S01"]
    assert "each is graded as its own student" in notices


def test_utf8_names_without_their_flag(tmp_path):
    content = zipped({"XX01.ipynb": WORK, "s02.ipynb": WORK}).replace(b"XX", "ñ".encode())
    assert sorted(take_in(write_files(tmp_path, {"c.zip": content}) / "c.zip")[0]) == ["s02", "ñ01"]


def link_in_a_zip():
    link = zipfile.ZipInfo("work.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({link: "elsewhere"})


BAD_ZIPS = {
    "escape": (zipped({"../work.ipynb": WORK}), "unsafe"),
    "escape on Windows": (zipped({"..\\work.ipynb": WORK}), "unsafe"),
    "absolute": (zipped({"/work.ipynb": WORK}), "unsafe"),
    "link": (link_in_a_zip(), "unsafe"),
    "large": (zipped({"work.ipynb": " " * (2**20 + 1)}), "too-big"),
    "many": (zipped({f"{number}.py": "" for number in range(11)}), "too-big"),
    "deep": (zipped({"a/" * 31 + "work.ipynb": WORK}), "too-big"),
    "truncated": (zipped({"work.ipynb": WORK})[:-9], "damaged"),
}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(intake, "CLASS_ZIP", ZipLimits(megabytes=1, files=10))
    monkeypatch.setattr(handin, "STUDENT_ZIP", ZipLimits(megabytes=1, files=10))


@pytest.mark.parametrize("kind", BAD_ZIPS)
def test_a_bad_download_is_refused(tmp_path, small_limits, kind):
    with pytest.raises(GraderError, match="class.zip is refused"):
        take_in(write_files(tmp_path, {"class.zip": BAD_ZIPS[kind][0]}) / "class.zip")


@pytest.mark.parametrize("kind", BAD_ZIPS)
def test_a_students_bad_zip_gets_its_own_row(grade, small_limits, kind):
    content, reason = BAD_ZIPS[kind]
    refused, other = grade({"s01.zip": content, "s02.ipynb": WORK}).results
    assert refused.unreadable.code == f"zip-{reason}"
    assert "s01.zip" in refused.unreadable.message
    assert other.score == 16


def test_zips_within_zips_have_a_limit(tmp_path):
    content = zipped({"work.ipynb": WORK})
    for _ in range(files.STUDENT_ZIP.nesting):
        content = zipped({"inner.zip": content})
    found, _ = take_in(write_files(tmp_path, {"s01.zip": content, "s02.py": WORK}))
    assert (found["s01"].candidates, found["s01"].refusal.code) == ([], "zip-too-big")


def test_a_students_zips_share_one_limit(tmp_path, small_limits):
    six = zipped({f"{number}.py": "" for number in range(6)})
    assert (
        "is refused: it holds more than"
        in take_in(write_files(tmp_path, {"s01_1_5_a.zip": six, "s01_1_6_b.zip": six}))[1]
    )


def test_a_damaged_member_costs_only_its_student(tmp_path):
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr("s01.ipynb", "intact")
        archive.writestr("s02.ipynb", WORK)
    (tmp_path / "c.zip").write_bytes((tmp_path / "c.zip").read_bytes().replace(b"intact", b"broken"))
    found, _ = take_in(tmp_path / "c.zip")
    assert (found["s01"].refusal.code, found["s02"].candidates) == ("zip-damaged", ["s02.ipynb"])


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege")
def test_links_are_not_followed(tmp_path):
    write_files(tmp_path, {"solution.py": WORK, "in/s01/work.py": WORK, "in/s02/notes/a": ""})
    (tmp_path / "in/s01/util.py").symlink_to(tmp_path / "solution.py")
    (tmp_path / "in/s03.py").symlink_to(tmp_path / "solution.py")
    found, notices = take_in(tmp_path / "in")
    assert (names(found["s01"]), found["s03"].candidates) == (["work.py"], [])
    assert "s01: util.py left out: links are not followed" in notices


def test_code_is_kept_first_when_there_are_too_many_files(tmp_path, monkeypatch):
    monkeypatch.setattr(handin, "MOST_FILES", 2)
    found, notices = take_in(write_files(tmp_path, {"s01/a.csv": "1", "s01/b.csv": "12", "s01/w.py": WORK}))
    assert names(found["s01"]) == ["a.csv", "w.py"]
    assert "b.csv left out" in notices


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("शर्मा_11_501_w.py", "शर्मा_11"),
        ("น้ำ_LATE_11_501_w.py", "น้ำ_11"),
        (". Solo_7_assignsubmission_file/w.py", ". Solo_7"),
    ],
)
def test_names_of_every_kind_keep_their_account(download, file, student):
    assert list(take_in(download({file: WORK}))[0]) == [student]


def test_a_zip_unpacked_where_it_lay_renames_nobody(tmp_path):
    files = {"s01_11_501_w.zip": zipped({"w.py": WORK}), "s01_11_501_w/w.py": WORK, "s02_12_502_w.py": WORK}
    assert sorted(take_in(write_files(tmp_path, files))[0]) == ["s01_11", "s02_12"]


def test_a_class_named_by_lab_and_number_is_not_one_canvas_student(tmp_path):
    assert len(take_in(write_files(tmp_path, {f"lab_1_470{n}_work.py": WORK for n in range(5)}))[0]) == 5


def test_several_repos_are_one_student_each_whatever_they_hold(tmp_path):
    files = {"a/.git/HEAD": "", "a/starter.ipynb": WORK, "a/mine.ipynb": WORK, "b/.git/HEAD": "", "b/w.py": WORK}
    write_files(tmp_path, {**files, "c/.git/HEAD": ""})
    found, notices = take_in(*tmp_path.iterdir())
    assert sorted(found) == ["a", "b"]
    assert "c holds no files" in notices


def test_one_students_import_hides_no_other_student(tmp_path):
    files = {"s01/work.py": WORK, "s02/work.py": WORK, "s02/run.py": "from work import add, use, why"}
    assert sorted(take_in(write_zip(tmp_path / "class.zip", files))[0]) == ["s01", "s02"]


def test_namesakes_keep_their_names_when_another_joins(tmp_path):
    folders = [write_files(tmp_path / f"first-homework-s0{n}", {"work.py": WORK}) for n in (1, 2, 3)]
    assert sorted(take_in(*folders[1:])[0]) == sorted(take_in(*folders)[0])[1:]


def test_dates_in_a_students_own_zip_do_not_choose_the_attempt(tmp_path):
    def attempt(name, downloaded, saved):
        own = zipped({zipfile.ZipInfo(f"{name}.py", (saved, 1, 1, 0, 0, 0)): WORK})
        entry = zipfile.ZipInfo("s01_7_assignsubmission_file/w.zip", (downloaded, 1, 1, 0, 0, 0))
        return write_zip(tmp_path / f"{name}.zip", {entry: own})

    found, _ = take_in(attempt("second", 2026, saved=1999), attempt("first", 2025, saved=2025))
    assert found["s01_7"].candidates == ["second.py"]


def test_a_notebook_saved_as_json_comes_before_a_pdf(tmp_path):
    found, _ = take_in(write_files(tmp_path, {"s01/a.pdf": "%PDF", "s01/work.ipynb.json": WORK}))
    assert found["s01"].candidates == ["work.ipynb.json"]


def test_a_name_too_long_for_this_disk_is_graded(grade):
    long = "学" * 100
    graded = grade({"class.zip": zipped({f"{long}1.ipynb": WORK, f"{long}2.ipynb": WORK})})
    assert [result.score for result in graded.results] == [16, 16]


def test_names_that_are_not_utf8_stay_distinct():
    assert [files.fit_name(name) for name in ("\udcd5\udcc5.py", "\udcc0\udcee.py")] == ["%D5%C5.py", "%C0%EE.py"]


def test_a_notebook_that_a_browser_saved_as_text_is_a_notebook(download):
    found, _ = take_in(download({"s01.ipynb.txt": WORK, "s02/a.pdf": "", "s02/u.py": "", "s02/w.ipynb.txt": WORK}))
    assert {name: one.candidates for name, one in found.items()} == {"s01": ["s01.ipynb.txt"], "s02": ["w.ipynb.txt"]}


@pytest.mark.parametrize(
    ("uploads", "kept"),
    [
        (["w.ipynb", "util-0f8fad5b-d9cb-469f-a165-70867728950e.py"], ["util.py", "w.ipynb"]),
        (["part-1.py", "part-2.py"], ["part-1.py", "part-2.py"]),
        (["part-1-3.py", "part-2-3.py"], ["part-1.py", "part-2.py"]),
        (["util-1.py", "util-2.py", "w-1.ipynb.txt"], ["util.py", "w.ipynb.txt"]),
    ],
)
def test_canvas_s_counters(tmp_path, uploads, kept):
    files = {f"s01_11_{number}_{name}": f"import util\n{WORK}" for number, name in enumerate(uploads, 501)}
    assert names(take_in(write_files(tmp_path, files))[0]["s01_11"]) == kept


def test_names_that_windows_keeps_for_devices(monkeypatch):
    monkeypatch.setattr(files, "WINDOWS", True)
    assert list(map(files.not_a_device, ["aux", "Con.b", "auxi", "com1"])) == ["aux_", "Con_.b", "auxi", "com1_"]
    assert list(map(files.verbatim, [r"C:\a", r"\\host\a"])) == [r"\\?\C:\a", r"\\?\UNC\host\a"]
