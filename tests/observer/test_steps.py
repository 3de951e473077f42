import time

import pytest

from grader.observer.guard import Guard


@pytest.fixture
def attempt(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # whatever lies below counts as the student's
    monkeypatch.setattr(time, "sleep", time.sleep)  # the counter replaces it
    guard = Guard()

    def attempt(source, steps):
        _, failure = guard.attempt(lambda: exec(compile(source, "<cell 1>", "exec"), {}), 20, steps=steps)
        return failure and failure["limit"], guard.steps.taken

    return attempt


@pytest.mark.parametrize(
    "source",
    [
        "for _ in range(10**5): pass",
        "[n for n in range(10**5)]",
        "def f(n):\n    return n and f(n - 1) + f(n - 1)\nf(15)",
        "try:\n    for _ in range(10**5):\n        pass\nexcept BaseException:\n    pass",
    ],
)
def test_turns_and_calls_are_stopped_by_their_count(attempt, source):
    assert attempt(source, 1000) == ("steps", 1001)


def test_a_librarys_work_and_a_wait_take_no_steps(attempt):
    assert attempt("import json, time\njson.dumps(list(range(500)), indent=1)\ntime.sleep(30)", 3) == (None, 3)
