"""The process that stays between checks. Each test has a temporary folder, and so a resident, of its own."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import grader
from grader.checking import resident
from grader.checking.request import CheckRequest
from grader.core.errors import GraderError
from tests.answers import TREES
from tests.runner.kernels.support import eventually, is_gone


@pytest.fixture
def residents(monkeypatch):
    """Returns the process that is listed now. All that were seen end with the test, and in any case once idle."""
    seen = []

    def listed():
        seen.append(psutil.Process(json.loads(resident.contact_file().read_bytes())["pid"]))
        return seen[-1]

    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        for name in "TMPDIR", "TEMP":
            monkeypatch.setenv(name, folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        monkeypatch.setenv(resident.VARIABLE, "60")
        yield listed
        resident.contact_file().unlink(missing_ok=True)
        assert eventually(lambda: all(map(is_gone, seen)))


def score(folder, text, exercise=TREES):
    (folder / "answer.py").write_text(text)
    with resident.CheckClient() as client:
        checked = client.answer(CheckRequest(file=str(folder / "answer.py"), exercise=exercise))
        return checked.result.score, "own process" if client.own else "resident"


def test_one_process_serves_each_check_until_the_installation_changes(residents, tmp_path, monkeypatch):
    assert score(tmp_path, "residuals = [4.5, 5.5, 8.5, 9.5]") == (4, "resident")
    first = residents()
    assert score(tmp_path, "residuals = residuals") == (0, "resident")
    with pytest.raises(GraderError, match="no exercise named 'knitting'"):
        score(tmp_path, "", "knitting")
    assert residents() == first
    assert sys.platform != "linux" or not first.net_connections("inet")
    assert sys.platform == "win32" or resident.contact_file().parent.stat().st_mode & 0o77 == 0

    (tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    stamp = resident.installation_stamp()
    os.utime(tmp_path / "site-packages", (1, 1))  # as installing a library does
    assert resident.installation_stamp() != stamp
    monkeypatch.setenv(resident.VARIABLE, "1")
    assert score(tmp_path, "residuals = 1") == (0, "resident")
    assert residents() != first and eventually(lambda: is_gone(first))
    assert eventually(lambda: not resident.contact_file().exists())  # the second has been idle for its second


def test_a_busy_resident_keeps_nobody_waiting_and_ends_with_its_caller(residents, tmp_path):
    (tmp_path / "slow.py").write_text("import time\ntime.sleep(20)")
    command = [sys.executable, "-m", "grader", "check", str(tmp_path / "slow.py"), "--exercise", TREES]
    with subprocess.Popen(command) as caller:
        try:
            eventually(lambda: resident.contact_file().exists() and resident.contact_file().stat().st_size)
            process = residents()
            assert eventually(lambda: len(process.children(recursive=True)) > 2 * (sys.platform == "linux"))
            family = [process, *process.children(recursive=True)]
            assert score(tmp_path, "residuals = 1") == (0, "own process")
        finally:
            caller.kill()
    assert eventually(lambda: all(map(is_gone, family)))


@pytest.mark.skipif(sys.platform == "win32", reason="The temporary folder is the user's own there.")
def test_a_folder_that_others_can_enter_is_not_used(residents):
    folder = resident.contact_file().parent
    folder.chmod(0o777)
    with pytest.raises(PermissionError):
        resident.contact_file()
    folder.chmod(0o700)


def test_it_can_be_turned_off(residents, tmp_path, monkeypatch):
    monkeypatch.setenv(resident.VARIABLE, "0")
    assert score(tmp_path, "") == (0, "own process") and not resident.contact_file().exists()


def test_the_command_loads_no_numerical_library():
    code = "import sys, grader.cli.check, grader.checking.collection; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(grader.__file__).parents[1]).returncode == 0
