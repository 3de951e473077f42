"""Grades public learners' files in free form, and counts the verdicts that match their labels.

    python benchmarks/public_files.py benchmarks/public/held.toml FOLDER

The labels name each file by repository, commit and path. The files are not part of this project: put each under
FOLDER/<name>/, with the files that its label lists as `beside`.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

import grader
from grader.core.model import FULL_MARKS, TaskResult


def outcome_of(task: TaskResult, labels: dict[str, Any]) -> str | None:
    full, found = task.status in FULL_MARKS, any(finding.cause for finding in task.findings)
    if task.status == "manual" or task.id in labels.get("either", []):
        return None
    if task.id in labels["right"]:
        return "right, credited" if full else "right, MISSED"
    if task.id in labels.get("wrong", {}):
        return "wrong, PASSED" if full else "wrong, found" if found else "wrong, NOT FOUND"
    return "unlabelled, CREDITED" if full else None


def main(labels: str, folder: str, only: str = "") -> None:
    files = [each for each in msgspec.toml.decode(Path(labels).read_bytes())["file"] if re.match(only, each["name"])]
    tally: Counter[str] = Counter()
    for exercise in sorted({each["exercise"] for each in files}):
        with grader.Grader(grader.load_exercise(exercise), grader.Settings(free_form=True)) as marker:
            for each in (each for each in files if each["exercise"] == exercise):
                path = min(Path(folder, each["name"]).rglob(Path(each["path"]).name))
                started = time.monotonic()
                result = marker.grade(path, folder=path.parent)
                print(f"{each['name']}: {time.monotonic() - started:.1f} s", flush=True)
                for task in result.tasks:
                    tally.update(filter(None, [outcome := outcome_of(task, each)]))
                    if outcome and not outcome.islower() or task.status == "ungraded":
                        print(f"  {task.id}: {outcome} ({task.status}: {', '.join(f.code for f in task.findings)})")
    for outcome, count in sorted(tally.items()):
        print(f"{count:4} {outcome}")


if __name__ == "__main__":
    main(*sys.argv[1:])
