import csv
import json

import pytest
from msgspec.structs import replace

from grader.classroom.batch import grade_class
from grader.classroom.review.session import ReviewSession
from grader.classroom.store import Store
from grader.core.errors import GraderError
from grader.core.model import TaskOutline
from grader.core.settings import Limits, Settings
from tests.classroom.fakes import OUTLINE, work, write_files

CLASS = {"s01.ipynb": work(), "s02.py": work(["off-by-one"]), "s03.pdf": "%PDF"}


def sheet(out):
    return list(csv.reader((out / "grades.csv").read_text("utf-8").splitlines()))


def stamps(out):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in [*out.glob("re*/*"), *out.glob("*.*")]}


def test_outputs(grade, out):
    grade(CLASS)
    assert sheet(out) == [
        ["student", "add", "use", "why", "score", "max_score", "total"],
        ["s01", "10.0", "6.0", "", "16.0", "20.0", "incomplete"],
        ["s02", "5.0", "6.0", "", "11.0", "20.0", "incomplete"],
        ["s03", "0.0", "0.0", "0.0", "0.0", "20.0", "complete"],
    ]
    result = json.loads((out / "results/s02.json").read_text())
    assert (result["schema"], result["student"], result["score"]) == (1, "s02", 11)
    assert "One too many." in (out / "reports/s02.html").read_text("utf-8")
    assert "reports/s03.html" in (out / "index.html").read_text("utf-8")


def test_an_unchanged_class_runs_and_writes_nothing(grade, out):
    grade(CLASS)
    before = stamps(out)
    assert grade().graded == []
    assert stamps(out) == before


def test_only_what_changed_is_run_and_moves_are_told(grade):
    grade(CLASS)
    graded = grade({"s02.py": work()})
    assert (graded.graded, graded.moves) == (["s02"], [("s02", 11, 16)])


def test_a_changed_helper_counts_as_a_change(grade, fake):
    grade({"s01/work.py": work(), "s01/data/x.csv": "1"})
    assert fake.beside == {"s01": ["data/x.csv", "work.py"]}
    assert grade({"s01/data/x.csv": "2"}).graded == ["s01"]


def test_other_limits_or_another_exercise_version_run_everyone(grade, fake):
    grade(CLASS)
    settings = Settings(limits=Limits(cell_seconds=1))
    assert len(grade(settings=settings).graded) == 3
    fake.outline = replace(OUTLINE, fingerprint="2")
    assert len(grade(settings=settings).graded) == 3


def test_language_and_scheme_need_no_run(grade, out):
    grade(CLASS)
    graded = grade(settings=Settings(lang="it"), course="[credit]\noff-by-one = 0.7")
    assert (graded.graded, graded.moves) == ([], [("s02", 11, 13)])
    assert "Uno di troppo." in (out / "reports/s02.html").read_text("utf-8")
    assert grade().moves == [], "the scheme is remembered"


def test_new_words_reach_the_reports(grade, fake, out):
    grade(CLASS)
    fake.outline = replace(OUTLINE, words={"en": {"title": "Totals"}})
    grade()
    assert "Totals" in (out / "reports/s01.html").read_text("utf-8")


def test_the_secret_is_made_once_unless_the_course_has_one(grade, fake):
    grade({"s01.py": work()})
    grade({"s02.py": work()})
    [made] = fake.secrets
    assert len(made) == 32
    assert len(grade(course='secret = "ours"').graded) == 2
    assert fake.secrets == {made, "ours"}


@pytest.mark.parametrize(("trouble", "jobs"), [("fault", 1), ("die", 2)])
def test_a_fault_of_ours_is_no_zero_and_is_retried(grade, out, trouble, jobs):
    graded = grade({"a.py": work(**{trouble: True}), "b.py": work(**{trouble: True}), **CLASS}, jobs=jobs)
    assert graded.ungraded == ["a", "b"]
    assert sheet(out)[1] == ["a", "", "", "", "", "20.0", "incomplete"]
    assert [result.score for result in graded.results[2:]] == [16, 11, 0]
    assert graded.notices[0].startswith("a: not graded, through a fault of the grader")
    assert grade(jobs=jobs).graded == ["a", "b"]


def test_the_best_of_several_answers_counts(grade):
    graded = grade({"s01/starter.ipynb": work(["off-by-one"]), "s01/mine.py": work(), "s02.py": work()})
    assert (graded.results[0].score, graded.results[0].file) == (16, "mine.py")
    assert "the best, mine.py, counts" in graded.notices[0]


def test_students_of_earlier_runs_are_kept(grade, fake, tmp_path, out):
    grade(CLASS)
    fake.outline = replace(OUTLINE, fingerprint="2", tasks=[*OUTLINE.tasks, TaskOutline("new", 1.0, False, [])])
    graded = grade_class("sums", [write_files(tmp_path / "late", {"s04.py": work()})], out, jobs=1)
    assert [result.student for result in graded.results] == ["s01", "s02", "s03", "s04"]
    assert graded.results[0].tasks[-1].status == "ungraded"
    assert any("earlier version of the exercise" in notice and "s01" in notice for notice in graded.notices)


def test_a_persons_marks_survive_and_are_flagged_when_the_files_change(grade, out):
    grade(CLASS)
    with ReviewSession(out) as session, session.opened():
        session.mark("s01", "why", 3, "Good.", "", session.book.records["s01"].submission)
    graded = grade(settings=Settings(search=False), course="[points]\nwhy = 8")
    assert (graded.results[0].score, graded.notices) == (22, [])
    graded = grade({"s01.ipynb": work(why="No idea.")})
    assert (graded.results[0].score, graded.results[0].tasks[2].comment) == (22, "Good.")
    assert graded.notices[0].startswith("Changed since a person marked them: s01.")


def test_damaged_files_are_made_again(grade, out):
    grade(CLASS)
    good = (out / "results/s02.json").read_bytes()
    write_files(out, {"store/graded/s01.json": "{", "results/s02.json": ""})
    assert grade().graded == ["s01"]
    assert (out / "results/s02.json").read_bytes() == good


def test_a_second_run_is_turned_away(grade, out, monkeypatch):
    with Store(out).locked(), pytest.raises(GraderError, match="Another grader command"):
        monkeypatch.setattr(Store.locked.__wrapped__, "__defaults__", (0,))
        grade(CLASS)
    assert not (out / "results").exists()


def test_a_folder_of_another_exercise_or_format_is_left_alone(grade, fake, out):
    grade(CLASS)
    fake.outline = replace(OUTLINE, name="products")
    with pytest.raises(GraderError, match="holds the marks of sums"):
        grade()
    write_files(out, {"store/course.json": '{"format": 3}'})
    with pytest.raises(GraderError, match="another version"):
        grade()


def test_its_own_files_are_no_students(fake, tmp_path):
    write_files(tmp_path, {"s01.py": work(), "course.toml": "", "roster.csv": "ID\ns01"})
    given = {"course": tmp_path / "course.toml", "roster": tmp_path / "roster.csv"}
    for options in given, {}:
        graded = grade_class("sums", [tmp_path], tmp_path / "out", **options)
        assert [result.student for result in graded.results] == ["s01"]


def test_the_roster_shows_who_is_absent(grade):
    roster = "Class list\n\nApellidos;Nombre;Correo\nUno;Sé;s01@example.org\nDos;Sé;x@example.org\nTres;Sé;\n;;\n"
    graded = grade({"S01.py": work(), "se_dos.py": work(), "s09.py": work()}, roster=roster)
    assert graded.notices == [
        "On the roster, but no hand-in was found: Sé Tres.",
        "Handed in, but matching no single person on the roster: s09.",
    ]
