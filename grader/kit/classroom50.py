"""Classroom 50's autograder. It runs in the student's checkout, with the kit's file from the teacher's bundle."""

import json
import os
import sys
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from grader.checking.checker import Checker
from grader.checking.work import find_work
from grader.core.model import Result, TaskResult
from grader.exercise.kit_file import load_kit
from grader.reports.report import lost_points
from grader.reports.summary import markdown_summary


def _test(task: TaskResult) -> dict[str, Any]:
    """Scores are whole: to the nearest point, but never full where something was lost."""
    most = round(task.max_score)
    score = min(int((task.score or 0) + 0.5), most - 1) if lost_points(task) else most
    return {"test-name": task.id, "passed": not lost_points(task), "score": score, "max-score": most}


def result_record(result: Result, environment: Mapping[str, str]) -> dict[str, Any]:
    tests = [_test(task) for task in result.tasks if task.status != "manual"]
    return {
        "schema": "classroom50/result/v1",
        "classroom": environment["CLASSROOM"],
        "assignment": environment["ASSIGNMENT"],
        "assignment_type": environment["ASSIGNMENT_TYPE"],
        "owner": environment["OWNER"],
        "submission": environment["SUBMISSION_TAG"],
        "commit": environment["COMMIT_URL"],
        "release": environment["RELEASE_URL"],
        "review": environment.get("REVIEW_URL") or environment["COMMIT_URL"],
        "datetime": f"{datetime.now(timezone.utc):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(test["score"] for test in tests),
        "max-score": sum(test["max-score"] for test in tests),
        "tests": tests,
    }


def main(path: Path) -> int:
    kit = load_kit(path)
    with Checker() as checker:
        result = checker.check(kit, find_work(Path.cwd(), kit, kit.starter)).result
    if result.with_status("ungraded"):
        # This is recorded as 0 of 0 and marked as an error, where a result would pass for the student's mark.
        print("The grader failed, not the submission. `grader check` on the file shows why.", file=sys.stderr)
        return 3
    Path("result.json").write_text(json.dumps(result_record(result, os.environ), indent=2), "utf-8")
    Path("release-body.md").write_text(markdown_summary(result, kit.outline), "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
