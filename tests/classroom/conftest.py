import pytest

from grader.classroom.batch import grade_class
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
        for option, name in ("course", "course.toml"), ("roster", "roster.csv"):
            if option in options:
                options[option] = write_files(tmp_path, {name: options[option]}) / name
        return grade_class("sums", [write_files(tmp_path / "in", files or {})], out, jobs=jobs, **options)

    return run
