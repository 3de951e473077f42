"""Fixtures for the tests of kits, in this folder and above it."""

import shutil
from functools import cache

import pytest

from grader.kit.release import release
from tests.kit.support import Environment, write_exercise


@cache
def _released(base):
    folder = base / "released"
    exercise = write_exercise(folder / "spread")
    release(exercise, folder / "kit", classroom50=folder / "bundle", gradescope=folder / "gradescope.zip")
    return folder


@cache
def _installed(base):
    return Environment(base / "student").install(_released(base) / "kit")


@pytest.fixture
def released(tmp_path_factory):
    """The folder of the exercise `spread`, its `kit`, its `bundle` and its `gradescope.zip`."""
    return _released(tmp_path_factory.getbasetemp())


@pytest.fixture
def student(tmp_path_factory):
    """An environment in which that kit is installed."""
    return _installed(tmp_path_factory.getbasetemp())


@pytest.fixture
def kit(released, tmp_path):
    return shutil.copytree(released / "kit", tmp_path / "my kit")
