import sys

from typer.testing import CliRunner

from grader.cli import build_app
from grader.core.settings import Settings
from grader.runner.kernels import Launcher, launcher, machine
from tests.runner.kernels.support import needs_sandbox


def doctor():
    result = CliRunner().invoke(build_app(), ["doctor"])
    assert result.exit_code == 0
    return result.output


@needs_sandbox
def test_reports_the_sandbox():
    assert "Sandbox    yes" in doctor()


def test_without_a_sandbox_says_how_to_get_one(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        found = machine.isolation.__wrapped__()
    for module in (machine, launcher):
        monkeypatch.setattr(module, "isolation", lambda: found)
    assert all(words in doctor() for words in ("no. The sandbox needs Linux.", "--no-sandbox", "Containerfile"))
    assert not Launcher(Settings()).settings.sandbox


@needs_sandbox
def test_a_refusal_is_quoted(monkeypatch):
    monkeypatch.setattr(machine, "command_line", lambda *_: [sys.executable, "-c", "raise PermissionError('unshare')"])
    found = machine.isolation.__wrapped__()
    assert not found.available
    assert "PermissionError: unshare" in found.reason


def test_the_remedy_names_the_switch_that_is_off(tmp_path):
    switch = tmp_path / "kernel/apparmor_restrict_unprivileged_userns"
    switch.parent.mkdir()
    switch.write_text("1\n")
    assert "sysctl kernel.apparmor_restrict_unprivileged_userns=0" in machine.remedy(tmp_path)
    switch.write_text("0\n")
    assert "container" in machine.remedy(tmp_path)
