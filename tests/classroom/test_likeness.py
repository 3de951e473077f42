import re
from pathlib import Path

from grader.classroom.likeness import alike_lines, compare_class
from grader.classroom.review.app import create_app
from grader.classroom.review.session import ReviewSession
from tests.classroom.fakes import judge, work

FOLDER = Path(__file__).parents[1] / "submissions"
ONE, OTHER, THIRD = ((FOLDER / f"xgb_{style}.txt").read_text("utf-8") for style in ("beginner", "expert", "pandas"))
RENAMED = "# My own work.\n" + re.sub(r"\b(residuals|lam|left|right|tree|x)\b", r"\1_of_mine", ONE)


def compared(texts, results=None, **options):
    return compare_class([(student, {"": text}) for student, text in texts.items()], results or {}, **options)


def test_a_renamed_copy_is_found_among_independent_work():
    [pair] = compared({"a": ONE, "b": OTHER, "c": RENAMED, "d": THIRD})
    assert (pair.students, pair.share) == (("a", "c"), 1)
    lines = [alike_lines({"": text}, pair.runs) for text in (ONE, RENAMED)]
    assert lines[0] and {("", line + 1) for _, line in lines[0]} == lines[1]


def test_the_starter_and_what_the_whole_class_has_do_not_count():
    assert compared({"a": ONE, "b": ONE}, starter=[ONE]) == []
    assert compared(dict.fromkeys("abcdef", ONE)) == []


def test_a_shared_mistake_weighs_only_if_it_is_rare():
    def score(who_erred):
        results = {student: judge(work(["off-by-one"])) for student in who_erred}
        return compared({"a": ONE, "b": RENAMED}, results)[0].score

    assert score("ab") > score("abcdef") == score("")


def test_the_pair_is_shown_side_by_side_unless_they_are_teammates(grade, out):
    grade({"a.py": ONE, "b.py": RENAMED, "c.py": OTHER})
    with ReviewSession(out) as session:
        client, home = create_app(session, "token", 1).test_client(), "http://127.0.0.1:1/token"
        assert "100% shared" in client.get(f"{home}/likeness").text
        assert client.get(f"{home}/likeness/pair?a=b&b=a").text.count("tc-line alike") > 50
        grade(roster="Login,Team\na,Red\nb,Red\nc,Blue")
        assert "No two submissions" in client.get(f"{home}/likeness").text
        assert session.book.journal.changes == []
