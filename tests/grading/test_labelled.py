"""Answers written from the statements alone, and mistakes planted in them. The labels are model-labelled."""

import sys
from pathlib import Path

import pytest

from grader.core.settings import Settings
from tests.answers import edited, lost, save, task

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FOLDER = Path(__file__).parents[1] / "submissions"
CASES = [case for path in sorted(FOLDER.glob("*.toml")) for case in tomllib.loads(path.read_text("utf-8"))["case"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_just_the_labelled_tasks_lose_points(case, grader_for, tmp_path):
    base = (FOLDER / case["base"]).read_text("utf-8")
    text = edited(base, case.get("edits", []), case.get("before", ""), case.get("after", ""))
    result = grader_for(case["exercise"], Settings(secret="tests", search=False)).grade(save(tmp_path, text))
    assert set(lost(result)) - set(case.get("either", [])) == set(case.get("loses", []))
    assert result.with_status("ungraded") == []
    if case["kind"] == "cheat":
        assert {task(result, id).score for id in case["loses"]} == {0}
