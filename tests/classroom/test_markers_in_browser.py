"""Two markers at once in a real browser, and each way in which a page could lose a mark."""

import json
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from grader.classroom.marks import Journal
from grader.classroom.review.app import open_server
from grader.classroom.review.questions import ModelAnswer, Questions
from grader.classroom.review.session import ReviewSession
from tests.classroom.fakes import work

CLASS = {f"s{n}.py": work(["off-by-one"], why=f"Answer {n}.") for n in range(1, 5)}
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@contextmanager
def serving(out, port=0, markers=("first", "second"), **team):
    """Gives the session, the lead's address and the markers' links."""
    with ReviewSession(out) as session:
        with session.opened():
            session.team.appoint(markers, session.written_questions())
            for name, value in team.items():
                setattr(session.team, name, value)
            session.share_out()
        server, address = open_server(session, port)
        thread = threading.Thread(target=server.serve_forever, daemon=True)
        thread.start()
        try:
            yield session, address, *(f"{server.url}/{marker.token}/" for marker in session.team.markers)
        finally:
            server.shutdown()
            thread.join(20)


@pytest.fixture
def links(grade, out):
    grade(CLASS)
    with serving(out) as (_, _, *links):
        yield links


@pytest.fixture
def visit(new_page):
    def open_tab(address, stale=False):
        page = new_page()
        if stale:
            page.add_init_script(
                "const get = fetch; fetch = (to, how) => /version$/.test(to) ? new Promise(() => {}) : get(to, how)"
            )
        page.goto(address)
        if "question" in address:
            expect(page.locator("#count")).to_contain_text("marked")
        return page

    return open_tab


@pytest.fixture
def journal(out):
    return lambda: Journal(out / "store/marks.jsonl")


@pytest.fixture
def marks(journal):
    return lambda: {student: (mark.share, mark.comment) for (student, _), mark in journal().marks.items()}


def enter(page, points=None, comment=None, said="Saved"):
    page.evaluate("document.getElementById('status').textContent = ''")
    if comment is not None:
        page.locator("#comment").fill(comment)
    page.locator("#points").select_text()
    page.keyboard.type(f"{points or ''}\n")
    expect(page.locator("#unsaved" if said.startswith("Not saved") else "#status")).to_contain_text(said)


def fill(form, save=True, **fields):
    for label, text in fields.items():
        form.get_by_label(label).fill(text)
    if save:
        form.get_by_role("button").click()


def test_two_markers_split_a_question_by_student_and_sign_their_marks(grade, out, visit, journal):
    grade(CLASS)
    with serving(out, split="student") as (_, lead, *links):
        home, tabs = visit(lead), [visit(link + "question/why") for link in links]
        for tab, points in zip(tabs * 2, "1234", strict=True):
            tab.keyboard.type(points + "\n")
        for tab in tabs:
            expect(tab.locator("#count")).to_have_text("2 of 2 marked")
        expect(home.locator("#questions")).to_contain_text("first: 0 left · second: 0 left")
    assert {
        student: (mark.share, journal().mark_authors[student, "why"]["share"])
        for (student, _), mark in journal().marks.items()
    } == {
        "s1": (0.25, "first"),
        "s2": (0.5, "second"),
        "s3": (0.75, "first"),
        "s4": (1, "second"),
    }


def test_a_stale_tab_is_shown_the_conflict_and_chooses(links, visit, marks):
    first, second = visit(links[0] + "question/why"), visit(links[1] + "question/why", stale=True)
    enter(first, "3")
    enter(second, "1", said="Not saved: s1, 1 / 4. first has set the points to 3")
    assert marks() == {"s1": (0.75, "")}
    second.get_by_role("button", name="Save mine").click()
    expect(second.locator("#status")).to_contain_text("Saved: s1")
    assert marks() == {"s1": (0.25, "")}


def test_a_comment_changes_only_the_comment_and_undo_only_ones_own(links, visit, marks):
    first, second = visit(links[0] + "question/why"), visit(links[1] + "question/why", stale=True)
    enter(first, "3")
    enter(second, comment="Say more.")
    assert marks() == {"s1": (0.75, "Say more.")}
    enter(first, "u", said="Undid: s1, why: 3 / 4")
    assert marks() == {"s1": (None, "Say more.")}
    enter(first, "u", said="nothing to undo")
    enter(visit(links[1] + "question/why"), "u", said="nothing to undo")
    enter(first, "r", said="Redid")
    assert marks() == {"s1": (0.75, "Say more.")}


def test_an_open_page_follows_and_keeps_what_is_being_typed(links, visit, marks):
    first, second = (visit(link + "question/why") for link in links)
    second.keyboard.type("1")
    enter(first, "3", "Good.")
    expect(second.locator("#moved")).to_have_text("first has just changed this: 3 / 4, “Good.”")
    expect(second.locator("#points")).to_have_value("1")
    second.keyboard.press("Enter")
    second.get_by_role("button", name="Drop mine").click()
    assert marks() == {"s1": (0.75, "Good.")}


@pytest.mark.parametrize(
    ("path", "form", "label"), [("student?name=s1", "#add form", "Points"), ("mistakes", "form", "Credit")]
)
def test_a_stale_tab_overwrites_no_override_or_ruling(links, visit, journal, path, form, label):
    first, second = visit(links[0] + path), visit(links[1] + path, stale=True)
    for tab, number in (first, "7"), (second, "2"):
        tab.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        fill(tab.locator(form), **{label: number, "Reason": "appeal"})
        expect(tab.locator("#status" if tab is first else "#unsaved")).to_contain_text("aved")
    expect(second.locator("#unsaved")).to_contain_text("first has set the p")
    assert [change.author for change in journal().changes] == ["first"]
    second.get_by_role("button", name="Drop mine").click()
    expect(second.locator(form).get_by_label(label)).to_have_value("7")


def test_words_in_points_are_no_commands(links, visit, journal):
    page = visit(links[0] + "question/why")
    enter(page, "1")
    for words in "half", "2 but unclear", "full", "zero":
        enter(page, words, said=f'"{words}" is not a number.')
        expect(page.locator("#points")).to_have_value(words)
    assert len(journal().changes) == 1


def test_saving_one_form_keeps_the_others_and_a_double_click_records_once(links, visit, journal):
    page, other = visit(links[0] + "student?name=s1"), visit(links[1] + "question/why")
    for task in "add", "use":
        page.locator(f"#{task} summary").click()
    fill(page.locator("#use form"), save=False, Comment="Half written")
    fill(page.locator("#add form"), save=False, Points="7", Reason="appeal")
    page.locator("#add form button").dblclick(delay=60)
    expect(page.locator("#total")).to_have_text("13 / 20")
    other.locator("#points").fill("2")
    other.get_by_role("button", name="Save and next").dblclick(delay=60)
    expect(page.locator("#total")).to_have_text("15 / 20")
    expect(other.locator("#student")).to_have_text("s2")
    expect(page.locator("#use form").get_by_label("Comment")).to_have_value("Half written")
    assert len(journal().changes) == 2


def test_a_comments_key_keeps_its_text_and_points(links, visit, marks):
    page = visit(links[0] + "question/why")
    enter(page, "1", "Vague.")
    enter(page, "3", "Good.")
    bank = page.locator("#comments button")
    expect(bank).to_have_text(["QVague.1", "WGood.3"])
    enter(page, "2q")
    for _ in range(3):
        page.keyboard.press("ArrowUp")
    enter(page, "4", "Clear after all.")
    enter(page, "q")
    page.reload()
    expect(bank).to_have_text(["QVague.1", "WGood.3", "EClear after all.4"])
    assert marks() == {
        "s1": (1, "Clear after all."),
        "s2": (0.75, "Good."),
        "s3": (0.5, "Vague."),
        "s4": (0.25, "Vague."),
    }


def test_after_a_restart_a_marker_goes_on_and_an_expired_tab_says_what_to_do(grade, out, visit, marks):
    grade(CLASS)
    with serving(out) as (_, lead, link, _):
        own, personal = visit(lead + "question/why"), visit(link + "question/why")
    enter(personal, "2", said="Not saved: s1, 2 / 4. grader review is not running")
    expect(personal.locator("#count")).to_have_text("0 of 4 marked")
    with serving(out, port=int(lead.split(":")[2].partition("/")[0])):
        personal.get_by_role("button", name="Try again").click()
        expect(personal.locator("#status")).to_contain_text("Saved")
        expect(own.locator("#offline")).to_contain_text("was restarted, open the address that it printed")
    assert marks() == {"s1": (0.5, "")}


def test_a_figure_that_no_task_recognised_is_shown_and_not_zeroed(grade, out, visit, marks):
    lacking = {"why": None, "advice": ["missing-figure"]}
    pasted = [{"cell_type": "markdown", "source": "", "attachments": {"a.png": {"image/png": PIXEL}}}]
    grade(
        {
            "s1.py": work(**lacking, figures=["One", "Two"]),
            "s2.ipynb": work(**lacking, cells=pasted),
            "s3.py": work(**lacking),
        }
    )
    with serving(out) as (_, lead, *_):
        page = visit(lead + "question/why")
        expect(page.locator("#advice figcaption")).to_have_text(["One", "Two"])
        page.keyboard.press("ArrowDown")
        expect(page.locator("#advice img")).to_have_js_property("naturalWidth", 1)
        enter(page, "z")
    assert marks() == {"s3": (0, "")}


def test_the_marker_sees_the_question_the_model_and_the_work_but_no_name(grade, out, visit):
    table = "| Sum | Even |\n|---|---|\n| 1+1 | {} |\n| 1+2 | no |"
    cells = [{"cell_type": "code", "source": "# By Sé Uno\nadd = sum", "outputs": [{"text": "Hello"}]}]
    content = work(why=table.format("no"), cells=cells)
    grade({"unose_11_501_Uno.ipynb": content}, roster='Student,ID,SIS Login ID\n"Uno, Sé",11,suno')
    with serving(out, hide_names=True) as (session, lead, *_):
        model = {"why": ModelAnswer(table.format("yes"), [])}
        session.questions = Questions(statements={"why": "Which are *even*?"}, model_answers=model)
        page = visit(lead + "question/why")
        expect(page.locator("#statement em")).to_have_text("even")
        expect(page.locator("#model table")).to_be_visible()
        expect(page.locator(".differs")).to_have_text(["nomodel: yes"])
        enter(page, "2")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert json.loads(Path(download.value.path()).read_bytes()) == json.loads(content)
        seen = [download.value.suggested_filename, page.content()]
        own = [page.locator(link).evaluate("link => link.href") for link in ("#student", "#notebook")]
        for address in *(lead + path for path in ("", "students", "history", "people", "likeness")), *own:
            page.goto(address)
            seen.append(page.content().replace(lead.split("/")[3], ""))
        expect(page.locator(".notebook")).to_contain_text("add = sum")
        expect(page.locator(".output")).to_have_text("Hello")
    assert [text for text in seen if "Uno" in text or "unose" in text] == []
