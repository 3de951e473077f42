"""The package works outside the checkout. Its dependencies are borrowed from this environment, to need no network."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in ("grader", "exercises", "reference_solutions"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    for command in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qm."],
    ):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_an_installed_package(clone, tmp_path, source):
    target = f"git+{clone.as_uri()}"
    if source == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, clone], check=True)
        (target,) = tmp_path.glob("*.whl")
        claimed = {name.split("/")[0] for name in zipfile.ZipFile(target).namelist() if "dist-info" not in name}
        assert claimed == {"grader", "reference_solutions", "thetacheck_exercises"}
    venv.create(tmp_path / "env", symlinks=True)
    places = {"base": tmp_path / "env", "platbase": tmp_path / "env"}
    packages = Path(sysconfig.get_path("purelib", vars=places))
    subprocess.run([*PIP, "install", *OFFLINE, "--target", packages, target], check=True)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = Path(sysconfig.get_path("scripts", vars=places)) / Path(sys.executable).name
    exercise = {"wheel": "linear-regression", "git": "xgboost-trees"}[source]
    subprocess.run([python, "-m", "grader", "demo", "--out", "out", "--exercise", exercise], cwd=tmp_path, check=True)
    rows = [line.split(",") for line in (tmp_path / "out" / "grades.csv").read_text("utf-8-sig").splitlines()]
    scores = [float(row[rows[0].index("score")]) for row in rows[1:]]
    assert len(scores) == 12 and scores[0] == scores[1] > max(scores[2:]) > min(scores[2:-1]) > scores[-1] == 0
    assert "<svg" in (tmp_path / "out" / "reports" / "s03.html").read_text("utf-8")
