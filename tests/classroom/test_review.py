import json

import pytest

from grader.classroom.marks import Journal
from grader.classroom.review.app import create_app, open_server
from grader.classroom.review.desk import Desk
from tests.classroom.fakes import work

CLASS = {"s01.py": work(), "s02.py": work(["off-by-one"], why=None), "s03.py": work(["off-by-one", "other-book"])}
HOME = "http://127.0.0.1:8123/token"


@pytest.fixture
def desk(grade, out):
    grade(CLASS)
    with Desk(out) as desk:
        yield desk


@pytest.fixture
def client(desk):
    return create_app(desk, "token", 8123).test_client()


@pytest.fixture
def mark(client, desk):
    def post(student, task, **fields):
        body = {"student": student, "task": task, "submission": desk.book.records[student].submission, **fields}
        return client.post(f"{HOME}/mark", json=body)

    return post


def scores(desk):
    return [result.score for result in desk.results.values()]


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
def test_strangers_are_refused(client, desk, address, headers):
    # Flask's test client calls the app directly, so these addresses are only header text.
    assert client.get(f"{address}/", headers=headers).status_code == 403
    assert client.post(f"{address}/zero-blank", json={"task": "why"}, headers=headers).status_code == 403
    assert desk.book.journal.changes == []


def test_it_listens_on_loopback_with_a_new_token_each_time(desk):
    (first, one), (second, other) = open_server(desk), open_server(desk)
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
def test_a_bad_mark_is_refused(mark, desk, task, fields, said):
    assert said in mark("s01", task, **fields).json["error"]
    assert desk.book.journal.changes == []


def test_override_and_undo(client, mark, desk):
    mark("s01", "add", points=2, reason="copied")
    mark("s01", "add", points=7, reason="appeal")
    mark("s02", "add", points=10, reason="fine")
    assert [desk.task(student, "add").status for student in ("s01", "s02")] == ["failed", "passed"]
    client.post(f"{HOME}/undo", json={"index": 1})
    assert scores(desk) == [8, 16, 10]
    for _ in range(2):
        client.post(f"{HOME}/undo", json={})
    assert scores(desk) == [16, 11, 10]
    assert "nothing to undo" in client.post(f"{HOME}/undo", json={}).json["error"]
    assert "appeal" in client.get(f"{HOME}/history").text


def test_one_ruling_reaches_everyone_and_later_work(client, desk, grade):
    ruling = {"task": "add", "code": "off-by-one", "percent": 100, "reason": "unclear", "comment": "Our slip."}
    client.post(f"{HOME}/rule", json=ruling)
    assert scores(desk) == [16, 16, 14]
    later = grade({"s04.py": work(["off-by-one"])}).results[3].tasks[0]
    assert (later.status, later.comment) == ("passed", "Our slip.")
    page = client.get(f"{HOME}/mistakes").text
    assert "s04" in page
    assert "return a + b" in page


def test_zeroing_touches_only_blank_unmarked_answers(client, mark, desk, grade):
    drawn, undrawn = work(why=None, advice=["advice-right"]), work(why=None, advice=["missing-figure"])
    grade({"s04.py": work(why=None), "s05.py": drawn, "s06.py": undrawn, "s07.py": work(unreached=True)})
    client.get(f"{HOME}/")
    mark("s04", "why", points=1)
    client.post(f"{HOME}/zero-blank", json={"task": "why"})
    assert [desk.task(student, "why").score for student in desk.results] == [None, 0, None, 1, None, 0, None]


def test_only_marks_of_unchanged_answers_are_confirmed_at_once(client, mark, desk, grade):
    mark("s01", "why", points=4)
    mark("s03", "why", points=4)
    grade({"s01.py": work(why="Other words."), "s03.py": work()})
    assert "unchanged (1)" in client.get(f"{HOME}/").text
    client.post(f"{HOME}/confirm", json={})
    assert [mark.student for mark in desk.book.outdated_marks()] == ["s01"]


def test_marks_reach_the_files_by_the_time_it_closes(grade, out):
    grade(CLASS)
    with Desk(out) as desk, desk.opened():
        desk.mark("s01", "why", 3.5, "Well put.", "private", desk.book.records["s01"].submission)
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


def test_a_file_that_could_not_be_read_is_not_blank(client, desk, grade):
    grade({"s04.zip": "no zip"})
    assert "s04.zip" in client.get(f"{HOME}/question/why/advice?student=s04").text
    client.post(f"{HOME}/zero-blank", json={"task": "why"})
    assert [desk.task(student, "why").score for student in ("s02", "s04")] == [0, None]


def test_marking_by_question_keeps_the_reason(mark, desk):
    mark("s01", "why", points=1, reason="appeal")
    mark("s01", "why", points=2)
    assert desk.book.journal.marks["s01", "why"].reason == "appeal"
