import json
import mimetypes
import shutil
from pathlib import Path

import pytest

from grader.classroom.marks import Journal
from grader.classroom.review.app import create_app, open_server
from grader.classroom.review.markers import MarkingTeam
from grader.classroom.review.session import ReviewSession
from tests.classroom.fakes import work

CLASS = {"s01.py": work(), "s02.py": work(["off-by-one"], why=None), "s03.py": work(["off-by-one", "other-book"])}
HOME = "http://127.0.0.1:8123/token"
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture
def session(grade, out):
    grade(CLASS)
    with ReviewSession(out) as session:
        yield session


@pytest.fixture
def client(session):
    return create_app(session, "token", 8123).test_client()


@pytest.fixture
def mark(client, session):
    def post(student, task, **fields):
        body = {"student": student, "task": task, "submission": session.book.records[student].submission, **fields}
        return client.post(f"{HOME}/mark", json=body)

    return post


def scores(session):
    return [result.score for result in session.results.values()]


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("http://127.0.0.1:8123", {}),
        ("http://127.0.0.1:8123/tokeñ", {}),
        ("http://other.example:8123/token", {}),
        (HOME, {"Origin": "http://other.example"}),
        (HOME, {"Origin": "http://127.0.0.1:8124"}),
        (HOME, {"Origin": "null"}),
    ],
)
def test_strangers_are_refused(client, session, address, headers):
    # Flask's test client calls the app directly, so these addresses are only header text.
    assert client.get(f"{address}/", headers=headers).status_code == 403
    assert client.post(f"{address}/zero-blank", json={"task": "why"}, headers=headers).status_code == 403
    assert session.book.journal.changes == []


def test_it_listens_on_loopback_with_a_new_token_each_time(session):
    (first, one), (second, other) = open_server(session), open_server(session)
    assert first.socket.getsockname()[0] == "127.0.0.1"
    assert one.split("/")[3] != other.split("/")[3]
    first.server_close()
    second.server_close()


@pytest.mark.parametrize(
    ("task", "fields", "said"),
    [
        ("add", {"points": 3}, "reason"),
        ("why", {"points": 4.5}, "between 0 and 4"),
        ("why", {"points": -1}, "between 0 and 4"),
        ("why", {"points": "3"}, "points"),
        ("why", {"points": 3, "submission": "older"}, "have changed"),
        ("how", {"points": 3}, "no task"),
    ],
)
def test_a_bad_mark_is_refused(mark, session, task, fields, said):
    assert said in mark("s01", task, **fields).json["error"]
    assert session.book.journal.changes == []


def test_override_and_undo(client, mark, session):
    mark("s01", "add", points=2, reason="copied")
    mark("s01", "add", points=7, reason="appeal")
    mark("s02", "add", points=10, reason="fine")
    assert [session.task(student, "add").status for student in ("s01", "s02")] == ["failed", "passed"]
    client.post(f"{HOME}/undo", json={"index": 1})
    assert scores(session) == [8, 16, 10]
    for _ in range(2):
        client.post(f"{HOME}/undo", json={})
    assert scores(session) == [16, 11, 10]
    assert "nothing to undo" in client.post(f"{HOME}/undo", json={}).json["error"]
    assert "appeal" in client.get(f"{HOME}/history").text


def test_one_ruling_reaches_everyone_and_later_work(client, session, grade):
    ruling = {"task": "add", "code": "off-by-one", "percent": 100, "reason": "unclear", "comment": "Our slip."}
    client.post(f"{HOME}/rule", json=ruling)
    assert scores(session) == [16, 16, 14]
    later = grade({"s04.py": work(["off-by-one"])}).results[3].tasks[0]
    assert (later.status, later.comment) == ("passed", "Our slip.")
    page = client.get(f"{HOME}/mistakes").text
    assert "s04" in page
    assert "return a + b" in page


def test_zeroing_touches_only_blank_unmarked_answers(client, mark, session, grade):
    drawn, undrawn = work(why=None, advice=["advice-right"]), work(why=None, advice=["missing-figure"])
    grade({"s04.py": work(why=None), "s05.py": drawn, "s06.py": undrawn, "s07.py": work(unreached=True)})
    client.get(f"{HOME}/")
    mark("s04", "why", points=1)
    client.post(f"{HOME}/zero-blank", json={"task": "why"})
    assert [session.task(student, "why").score for student in session.results] == [None, 0, None, 1, None, 0, None]


def test_only_marks_of_unchanged_answers_are_confirmed_at_once(client, mark, session, grade):
    mark("s01", "why", points=4)
    mark("s03", "why", points=4)
    grade({"s01.py": work(why="Other words."), "s03.py": work()})
    assert "unchanged (1)" in client.get(f"{HOME}/").text
    client.post(f"{HOME}/confirm", json={})
    assert [mark.student for mark in session.book.outdated_marks()] == ["s01"]


def test_marks_reach_the_files_by_the_time_it_closes(grade, out):
    grade(CLASS)
    with ReviewSession(out) as session, session.opened():
        session.mark("s01", "why", 3.5, "Well put.", "private", session.book.records["s01"].submission)
    assert json.loads((out / "results/s01.json").read_text())["score"] == 19.5
    assert "s01,10.0,6.0,3.5,19.5,20.0,complete" in (out / "grades.csv").read_text()
    report = (out / "reports/s01.html").read_text("utf-8")
    assert "Well put." in report
    assert "private" not in report


def test_a_change_cut_short_loses_no_other(tmp_path):
    path = tmp_path / "marks.jsonl"
    Journal(path).add("first")
    path.write_bytes(path.read_bytes() + b'{"time": "20')
    Journal(path).add("second")
    assert [change.summary for change in Journal(path).changes] == ["first", "second"]


def test_a_file_that_could_not_be_read_is_not_blank(client, session, grade):
    grade({"s04.zip": "no zip"})
    assert "s04.zip" in client.get(f"{HOME}/question/why/advice?student=s04").text
    client.post(f"{HOME}/zero-blank", json={"task": "why"})
    assert [session.task(student, "why").score for student in ("s02", "s04")] == [0, None]


def test_marking_by_question_keeps_the_reason(mark, session):
    mark("s01", "why", points=1, reason="appeal")
    mark("s01", "why", points=2)
    assert session.book.journal.marks["s01", "why"].reason == "appeal"


def test_a_ruling_can_cover_every_task_and_one_for_a_task_comes_first(client, session, grade):
    grade({"s02.py": work(["off-by-one"], again=True)}, course='credit."use/off-by-one" = 0')
    ruling = {"code": "off-by-one", "reason": "unclear"}
    client.post(f"{HOME}/rule", json={**ruling, "task": "*", "percent": 100})
    assert [task.score for task in session.results["s02"].tasks] == [10, 6, None]
    client.post(f"{HOME}/rule", json={**ruling, "task": "use", "percent": 50})
    assert [task.score for task in session.results["s02"].tasks] == [10, 3, None]


def test_a_comment_confirms_no_points_and_changed_work_is_a_conflict(client, mark, session, grade):
    mark("s01", "why", points=4)
    saw = session.mark_state("s01", "why")
    grade({"s01.py": work(why="Other words.")})
    body = {"student": "s01", "task": "why", "confirm": True, "saw": saw}
    refused = client.post(f"{HOME}/mark", json=body)
    assert (refused.status_code, "work has changed" in refused.json["error"]) == (409, True)
    mark("s01", "why", comment="Hm.")
    assert [(one.share, one.comment) for one in session.book.outdated_marks()] == [(1, "Hm.")]
    client.post(f"{HOME}/mark", json={**body, "saw": refused.json["now"]})
    assert session.book.outdated_marks() == []


def test_a_marker_undoes_no_change_of_anothers(client, mark, session):
    session.team.appoint(["first"], [])
    link = HOME.replace("token", session.team.markers[0].token)
    mark("s01", "why", points=4)
    assert "nothing to undo" in client.post(f"{link}/undo", json={}).json["error"]
    assert "only your own" in client.post(f"{link}/undo", json={"index": 0}).json["error"]
    session.team.appoint([], [])
    assert client.get(f"{link}/").status_code == 403


def test_shares_stay_when_students_join():
    team = MarkingTeam()
    team.appoint(["a", "b=q1"], ["q1", "q2", "q3"])
    team.deal(["q1", "q2", "q3"], [])
    assert team.shares == {"q1": "b", "q2": "a", "q3": "a"}
    team.appoint(["a", "b"], [])
    team.split_by("student")
    team.deal([], ["s2", "s3", "s4"])
    team.deal([], ["s1", "s2", "s3", "s4"])
    assert team.shares == {"s2": "a", "s3": "b", "s4": "a", "s1": "b"}


def test_a_stray_file_is_matched_to_a_person_also_in_the_sheet(client, session, grade, export):
    sheet = (
        'Student,ID,SIS Login ID,Section,Sums (9)\nPoints Possible,,,,16\n"Núñez, Sé",11,n,A,{}\nS Dos,12,s01,A,{}\n'
    )
    grade(course='skip = ["why"]', roster=sheet.format("", ""))
    assert "Núñez" in client.get(f"{HOME}/students?find=se, nunez").text
    for person, student in ("Núñez, Sé (11)", "s02"), ("S Dos (12)", "s03"):
        client.post(f"{HOME}/match", json={"person": person, "student": student, "saw": {"student": ""}})
    assert "s03" in client.get(f"{HOME}/people").text
    assert export("canvas", sheet.format("", ""), absent_as_zero=True).sheet.read_text("utf-8") == sheet.format(
        "11.00", "10.00"
    )
    client.post(f"{HOME}/undo", json={})
    assert session.book.owners.strays == ["s03"]


def test_scripts_have_their_type_whatever_the_system_says(client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    assert client.get(f"{HOME}/static/question.js").mimetype == "text/javascript"


def test_markers_may_come_through_a_proxy(session):
    client, url = create_app(session, "token", 8123, "https://marks.example").test_client(), "https://marks.example"
    assert client.post(f"{url}/token/confirm", json={}, headers={"Origin": url}).status_code == 200


def test_a_store_of_format_1_opens_whole(fake, grade, out):
    """The folder was written by the first release, with two marks, an undo, an override and a ruling."""
    shutil.copytree(FORMAT_1 / "store", out / "store")
    with ReviewSession(out) as session:
        client = create_app(session, "token", 8123).test_client()
        for path in "", "mistakes", "students", "people", "likeness", "student?name=unos_11", "work?name=unos_11":
            assert client.get(f"{HOME}/{path}").status_code == 200
        assert "typed in by hand" in client.get(f"{HOME}/history").text
        assert client.post(f"{HOME}/zero-blank", json={"task": "why"}).json["index"] is None, "its figures are unknown"
    assert (out / "grades.csv").read_text() == (FORMAT_1 / "grades.csv").read_text()
    assert "Our slip." in (out / "reports/doss_12.html").read_text("utf-8")
    with ReviewSession(out) as session, session.opened():
        session.redo(None)
    graded = grade({"unos_11_501_w.py": work()})
    assert [result.score for result in graded.results] == [18, 12.4, 15.5]
    assert not any(notice.startswith("Changed") for notice in graded.notices)


def test_the_released_names_still_work():
    from grader.classroom.review.desk import Desk

    from grader.classroom.marks import Mark

    assert (Desk, Mark.__name__) == (ReviewSession, "ManualMark")
