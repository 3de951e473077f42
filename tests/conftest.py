import functools
from contextlib import ExitStack

import pytest

from grader.exercise import load_exercise
from grader.grading import Grader
from grader.settings import Settings


@pytest.fixture(scope="session")
def grader_for():
    """One warm grader for each exercise and settings."""
    with ExitStack() as stack:

        @functools.cache
        def grader(name, settings=Settings(secret="tests")):  # noqa: B008
            return stack.enter_context(Grader(load_exercise(name), settings))

        yield grader
