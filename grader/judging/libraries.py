"""Libraries that the student's machine had and this one lacks. They are the teacher's to install."""

import re

from grader.core.model import Finding
from grader.core.observations import Failure, Observations
from grader.submission.reader import Submission

ABSENT = re.compile(r"(?:No module named|Missing optional dependency|`Import) '?([\w.]+)")  # the last two are pandas'
WITHHELD = "reference_solutions"


def absent_library(failure: Failure) -> str | None:
    found = ABSENT.match(failure.message) if failure.kind in ("ModuleNotFoundError", "ImportError") else None
    return found[1] if found and found[1].partition(".")[0] != WITHHELD else None


def lacking_here(submission: Submission, seen: Observations) -> set[str]:
    """Those whose import failed in a cell that the saved notebook shows to have run."""
    failures = [each for unit, found in seen.failures.items() if submission.units[unit].ran_cleanly for each in found]
    return set(filter(None, map(absent_library, failures)))


def library_finding(name: str) -> Finding:
    advice = f"The module {name} is not installed here. Install it, or get it from the student if it is their own file."
    return Finding(code="library-missing", cause=True, params={"name": name}, repair=advice)
