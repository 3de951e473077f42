import csv

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from grader.classroom.batch import grade_class
from grader.classroom.term import grade_term
from grader.cli import build_app
from grader.core.errors import GraderError
from tests.classroom.fakes import work, write_files

WRONG = work(["off-by-one"])


@pytest.fixture
def assignment(fake, tmp_path):
    def graded(name, files, roster=None, course='skip = ["why"]'):
        given = write_files(tmp_path / f"{name}-given", {"course.toml": course, "roster.csv": roster or ""})
        options = {"course": given / "course.toml", "roster": roster and given / "roster.csv"}
        return grade_class("sums", [write_files(given / "in", files)], tmp_path / name, jobs=1, **options).folder

    return graded


def rows(path):
    return list(csv.reader(path.read_text("utf-8").splitlines()))[1:]


def test_weights_missing_work_and_recurring_mistakes(assignment, tmp_path, page):
    first = assignment("hw1", {"s01.py": WRONG, "=s02.py": work(["other-book"])})
    second = assignment("hw2", {"S01.py": work(["off-by-one", "other-book"])})
    call = ["term", str(first), str(second), "--out", str(tmp_path), "--weight", "hw1=25%", "--weight", "hw2/=75"]
    assert "hw1 25%, hw2 75%" in CliRunner().invoke(build_app(), call, catch_exceptions=False).output
    assert rows(tmp_path / "term.csv") == [
        ["s01", "s01", "68.75", "62.5", "64.06", "complete", "", "off-by-one (2)"],
        ["'=s02", "'=s02", "87.5", "", "21.88", "complete", "hw2", ""],
    ]
    page.goto((tmp_path / "term.html").as_uri())
    page.get_by_role("searchbox").fill("off-by-one")
    expect(page.locator("tbody tr")).to_contain_text(["One too many."])
    page.get_by_role("link", name="62.5").click()
    expect(page.locator("body")).to_contain_text("S01")


def test_a_person_is_followed_through_moodles_new_numbers_and_groups(assignment, tmp_path):
    sheet = (
        "Identifier,Full name,Email address,Group\nParticipant {},Sé Uno,a@x.org,{}\nParticipant {},Sé Uno,b@x.org,{}"
    )
    folders = [
        assignment("a", {"Sé Uno_1_assignsubmission_file/w.py": WRONG}, sheet.format(1, "", 2, "")),
        assignment("b", {"Sé Uno_1_assignsubmission_file/w.py": work()}, sheet.format(2, "", 1, "")),
        assignment("c", {"Red_9_assignsubmission_file/w.py": work()}, sheet.format(3, "Red", 4, "Red")),
        assignment("d", {"b.py": work()}),
    ]
    term = grade_term(folders, tmp_path)
    assert term.notices == []
    assert [row[:6] for row in rows(term.sheet)] == [
        ["Sé Uno", "a@x.org", "68.75", "", "100.0", ""],
        ["Sé Uno", "b@x.org", "", "100.0", "100.0", "100.0"],
    ]


def test_namesakes_without_ids_are_not_guessed(assignment, tmp_path):
    files = {f"Sé Uno_{number}_assignsubmission_file/w.py": work() for number in (1, 2)}
    term = grade_term([assignment("a", files), assignment("b", files)], tmp_path)
    assert len(term.rows) == 4 and "namesake" in term.notices[0]


def test_a_fault_of_ours_or_an_unmarked_answer_is_no_zero(assignment, tmp_path):
    term = grade_term([assignment("a", {"s01.py": work(fault=True), "s02.py": work()}, course="")], tmp_path)
    assert [row[2:5] for row in rows(term.sheet)] == [["", "", "incomplete"], ["80.0", "80.0", "incomplete"]]


@pytest.mark.parametrize(
    ("weights", "said"), [({"c": 1}, "none of the"), ({"a": 1}, "Without one: b"), ({"a": -1, "b": 2}, "from 0 up")]
)
def test_bad_weights_are_explained(assignment, tmp_path, weights, said):
    with pytest.raises(GraderError, match=said):
        grade_term([assignment(name, {"s01.py": work()}) for name in "ab"], tmp_path, weights)


@pytest.mark.parametrize("file", ["emailed.py", "red_11_502_w.py"])
def test_work_of_unclear_authors_leaves_the_absent_without_a_zero(assignment, tmp_path, file):
    roster = "Student,ID,SIS Login ID\nS Uno,11,a\nS Dos,12,b"
    first = assignment("a", {"unos_11_501_w.py": work(), "doss_12_503_w.py": work()}, roster)
    term = grade_term([assignment("b", {file: work()}), first], tmp_path)
    assert ["S Dos", "12", "", "100.0", "", "incomplete", "", ""] in rows(term.sheet)
    assert "not clear whose work" in term.notices[0]
