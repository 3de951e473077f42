import pytest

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
