from datetime import datetime

import pytest

from grader.classroom.lateness import read_time
from grader.core.errors import GraderError
from grader.exercise.scheme import load_scheme
from tests.classroom.fakes import OUTLINE, judge, work

LATE = "[late]\ndue = 2026-03-01T23:59:00\nper_day = 0.1\n"


@pytest.fixture
def scheme(tmp_path):
    def load(text):
        (tmp_path / "course.toml").write_text(text, "utf-8")
        return load_scheme(tmp_path / "course.toml", OUTLINE)

    return load


def marks(result):
    return {task.id: (task.status, task.score) for task in result.tasks}


def test_no_scheme_changes_nothing(scheme):
    result = judge(work(["off-by-one"]))
    assert scheme("").apply(result) == result


def test_points_and_skips(scheme):
    result = judge(work(["off-by-one"]))
    scored = scheme('skip = ["why"]\n[points]\nadd = 30\nuse = 0').apply(result)
    assert marks(scored) == {"add": ("failed", 15), "use": ("follow_through", 0)}
    assert (scored.score, scored.max_score, scored.complete) == (15, 30, True)
    assert result == judge(work(["off-by-one"]))


def test_full_credit_makes_a_convention(scheme):
    scored = scheme("[credit]\nother-book = 1").apply(judge(work(["other-book"])))
    assert marks(scored) == {"add": ("passed", 10), "use": ("passed", 6), "why": ("manual", None)}
    assert not any(finding.cause for finding in scored.tasks[0].findings)
    assert scored.tasks[1].root is None


def test_a_second_mistake_still_costs(scheme):
    scored = scheme('[credit]\nother-book = 1\noff-by-one = 0.9\n"add/off-by-one" = 0.2').apply(
        judge(work(["other-book", "off-by-one"]))
    )
    assert marks(scored) == {"add": ("failed", 2), "use": ("follow_through", 6), "why": ("manual", None)}


def test_data_files_are_found_beside_the_scheme(scheme, tmp_path):
    (tmp_path / "own.csv").touch()
    assert scheme('data = {file = "own.csv", column = "b"}').data == {"file": str(tmp_path / "own.csv"), "column": "b"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[pionts]", 'key "pionts".*Did you mean "points"'),
        ("[points]\nad = 1", 'task "ad".*Did you mean "add"'),
        ('skip = ["sum"]', 'task "sum"'),
        ('skip = ["add", "use", "why"]', "skips every task"),
        ("[credit]\nother_book = 1", 'code "other_book".*"other-book"'),
        ("[credit]\noff-by-one = 1\nother-book = 80", "<= 1.*credit.other-book"),
        ("[points]\nadd = nan", "points.add"),
        (LATE + "perday = 1", 'key "perday"'),
        ("[late]\nper_day = 0.1", "due"),
        ("points = [", "is not TOML"),
    ],
)
def test_a_slip_is_named(scheme, text, said):
    with pytest.raises(GraderError, match=said):
        scheme(text)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-02 21:05",
        "2026-03-02T21:05:00",
        "2026/03/02 21:05",
        "2 Mar 2026 21:05:00",
        "Monday, 2 March 2026, 9:05 PM",
        "Monday, March 2, 2026, 9:05\u202fPM",
        "lunes, 2 de marzo de 2026, 21:05",
        "lunedì, 2 marzo 2026, 21:05",
    ],
)
def test_times(text):
    assert read_time(text) == datetime(2026, 3, 2, 21, 5)


def test_penalties(grade):
    times = {
        "s01": "2026-03-02 00:04",
        "s02": "2026-03-02 00:05",
        "s03": "2026-03-03 00:00",
        "s04": "2026-04-01 10:00",
        "s05": "2026-03-05 23:59",
        "s06": "",
    }
    graded = grade(
        {f"{student}.py": work() for student in times},
        course=LATE + "at_most = 0.5\ngrace_minutes = 5\n[late.extensions]\ns05 = 2026-03-05",
        roster="Student,Submitted\n" + "\n".join(map(",".join, times.items())),
    )
    assert [result.score for result in graded.results] == [16, 14, 12, 6, 16, 16]
    assert any(notice.startswith("No late penalty was applied to s06:") for notice in graded.notices)


def test_time_zones(scheme):
    late = scheme(LATE.replace(":00\n", ":00+01:00\n")).late
    times = "2026-03-01T22:59:00Z", "2026-03-01 23:30:00 +0000", "2026-03-01 23:30"
    assert [late.days(read_time(text)) for text in times] == [0, 1, 0]
    with pytest.raises(GraderError, match="time zone"):
        scheme(LATE).late.days(read_time(times[0]))


def test_canvas_says_who_is_late_but_not_by_how_much(grade):
    graded = grade({"s01_11_501_w.py": work(), "s02_LATE_12_502_w.py": work()}, course=LATE)
    assert [result.penalty for result in graded.results] == [0, 0]
    assert "applied to s02_12:" in graded.notices[-1]
    assert [result.penalty for result in grade(course=LATE + "at_most = 0.1").results] == [0, 2]


@pytest.mark.parametrize(
    ("more", "time", "said"),
    [("", "02/03/2026 10:00", 'Line 2.*"02/03/2026 10:00"'), ("extensions.s1 = 2026-03-05", "", '"s1"')],
)
def test_doubt_about_lateness_stops_the_run(grade, fake, more, time, said):
    with pytest.raises(GraderError, match=said):
        grade({"s01.py": work()}, course=LATE + more, roster=f"Student,Submitted\ns01,{time}")
    assert not fake.beside


@pytest.mark.parametrize(
    ("files", "roster", "name", "fits"),
    [
        (["unos_11_501_w.py", "unos_12_502_w.py"], "Name\nS Dos", "unos", "unos_11, unos_12"),
        (["11.py"], "Name,ID\nS Uno,11\nS Uno,12", "S Uno", r"S Uno \(11\), S Uno \(12\)"),
    ],
)
def test_an_extension_that_fits_two_students_is_refused(grade, files, roster, name, fits):
    with pytest.raises(GraderError, match=f"fits {fits}"):
        grade(dict.fromkeys(files, work()), course=LATE + f'extensions."{name}" = 2026-03-05', roster=roster)


@pytest.mark.parametrize(
    "text",
    [
        *("28/02/2026 11:00", "2/28/26 11:00 AM", "28-feb-2026 11:00", "28.02.2026 11.00", "2026-02-28 11.00"),
        *(
            "sábado, 28 de febrero de 2026, 11:00 a.\u00a0m.",
            "sabato 28 febbraio 2026, 11.00",
            "Feb 28, 2026 at 11:00am",
        ),
    ],
)
def test_more_spellings(text):
    assert read_time(text) == datetime(2026, 2, 28, 11, 0)


@pytest.mark.parametrize(
    ("times", "penalties"),
    [(["01-mar-2026", "02-mar-2026"], [0, 2]), (["28/02/2026 10:00", "02/03/2026 10:00"], [0, 2])],
)
def test_a_doubt_that_changes_nothing_or_that_another_row_settles(grade, times, penalties):
    roster = "Student,Submitted\n" + "".join(f"s{n},{time}\n" for n, time in enumerate(times))
    graded = grade({"s0.py": work(), "s1.py": work()}, course=LATE, roster=roster)
    assert [result.penalty for result in graded.results] == penalties


def test_a_day_without_its_time_is_refused_where_the_time_matters(grade):
    with pytest.raises(GraderError, match="no time of day"):
        grade({"s0.py": work()}, course=LATE.replace("23:59", "12:00"), roster="Student,Submitted\ns0,01-mar-2026")
