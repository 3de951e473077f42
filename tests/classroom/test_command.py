import csv
import json
import os
import random
import signal
import time

import pytest
from typer.testing import CliRunner

import grader.runner.kernels
from grader.cli import build_app
from grader.core.errors import GraderError
from tests.classroom.commands import FAKE, published, run, start, survivors
from tests.classroom.fakes import work, write_files, write_zip

posix = pytest.mark.skipif(os.name == "nt", reason="needs signals, and file names that Windows forbids")


def test_exit_codes(tmp_path, out):
    inbox = write_files(tmp_path / "in", {"s01.py": work(["off-by-one"]), "s02.pdf": "%PDF"})
    call = FAKE, "grade", "sums", "--out", out, "--no-sandbox", "--jobs", 1
    assert "s02: This is no notebook." in run(*call, inbox, "--lang", "it")
    assert run(*call, tmp_path / "gone", code=2) == f"grader: {tmp_path / 'gone'} does not exist.\n"
    write_files(inbox, {"s03.py": work(fault=True)})
    assert "fault of the grader: s03" in run(*call, inbox, code=3)
    assert json.loads((out / "results/s01.json").read_bytes())["lang"] == "it"


def test_without_isolation_the_teacher_must_say_so(fake, tmp_path, out, monkeypatch):
    monkeypatch.setattr(grader.runner.kernels, "isolation", lambda: grader.runner.kernels.Isolation(False, "No Linux."))
    call = ["grade", "sums", str(write_files(tmp_path / "in", {"s01.py": work()})), "--out", str(out)]
    with pytest.raises(GraderError, match="--no-sandbox"):
        CliRunner().invoke(build_app(), call, catch_exceptions=False)
    assert not fake.beside
    assert CliRunner().invoke(build_app(), [*call, "--no-sandbox"]).exit_code == 0


@posix
def test_names_stay_text_in_sheets_and_the_terminal(tmp_path, out):
    files = {"=1+1.py": work(), "[bold]x.pdf": "", "\x1b[2Js03.pdf": "", "@s04.zip": "no zip"}
    roster = write_files(tmp_path, {"roster.csv": "Name\n\x1b]0;title\x07s05"}) / "roster.csv"
    download = write_zip(tmp_path / "class.zip", files)
    said = run(FAKE, "grade", "sums", download, "--out", out, "--no-sandbox", "--roster", roster, "--jobs", 1)
    assert "\x1b" not in said
    assert "[bold]x" in said
    assert "s05" in said
    students = [row[0] for row in csv.reader((out / "grades.csv").read_text().splitlines())]
    assert students[1:] == ["'=1+1", "'@s04", "[bold]x", "_[2Js03"]


@posix
def test_killed_ten_times_and_resumed(tmp_path, out):
    chance = random.Random(7)
    mistakes = [], ["off-by-one"], ["other-book"]
    files = {f"s{number:03}.py": work(chance.choice(mistakes), sleep=0.01) for number in range(100)}
    call = FAKE, "grade", "sums", write_files(tmp_path / "in", files), "--no-sandbox", "--jobs", 2, "--out"
    run(*call, tmp_path / "calm")
    interrupted = 0
    for _ in range(10):
        done = len(list(out.glob("results/*")))
        process = start(*call, out)
        while process.poll() is None and len(list(out.glob("results/*"))) == done:
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.02))
        if process.poll() is None:
            interrupted += 1
            assert survivors(process, chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])) == []
        for path in [*out.glob("results/*"), *out.glob("store/graded/*")]:
            json.loads(path.read_bytes())
        assert all(path.read_bytes().rstrip().endswith(b"</html>") for path in out.glob("reports/*"))
    run(*call, out)
    assert interrupted >= 5
    assert published(out) == published(tmp_path / "calm")


@posix
def test_an_ascii_locale_gives_the_same_files(tmp_path, out, monkeypatch):
    inbox = write_files(tmp_path / "añadidos", {"José.py": work(), "Sé/ñ.pdf": "%PDF", "lista é.csv": "Name\nJosé"})
    download = write_zip(tmp_path / "c.zip", {"Inés_7_assignsubmission_file/práctica.py": work()})
    call = FAKE, "grade", "sums", inbox, download, "--roster", inbox / "lista é.csv", "--no-sandbox", "--jobs", 1
    run(*call, "--out", tmp_path / "utf8")
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    run(*call, "--out", out)
    assert "3 needed no run" in run(*call, "--out", out)
    assert published(out) == published(tmp_path / "utf8")
