import shutil

import pytest
from playwright.sync_api import sync_playwright

from grader.classroom.batch import grade_class
from grader.classroom.export import export_class
from tests.classroom.fakes import FakeGrader, write_files


@pytest.fixture
def fake(monkeypatch):
    return FakeGrader().install(monkeypatch.setattr)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def grade(fake, tmp_path, out):
    """Add files to the class's folder, and grade it with the fake grader. A scheme or roster is given as text."""

    def run(files=None, jobs=1, **options):
        for option, name in ("course", "course.toml"), ("roster", "roster.csv"), ("groups", "groups.csv"):
            if option in options:
                options[option] = write_files(tmp_path, {name: options[option]}) / name
        return grade_class("sums", [write_files(tmp_path / "in", files or {})], out, jobs=jobs, **options)

    return run


@pytest.fixture
def export(tmp_path, out):
    def run(system, content, **options):
        (tmp_path / "sheet.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return export_class(out, system, tmp_path / "sheet.csv", **options)

    return run


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    flags = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def new_page(browser):
    """Opens tabs, and fails if a script does, or a dialog opens."""
    context, troubles = browser.new_context(), []

    def open_tab():
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.type), dialog.dismiss()))
        return page

    yield open_tab
    context.close()
    assert troubles == []


@pytest.fixture
def page(new_page):
    return new_page()
