"""Grades machine-learning coursework, and names each mistake and its line."""

from importlib import import_module
from typing import Any

# Imported when first used: pytest loads this package in every project, through its plugin.
_HOMES = {
    "Grader": "grader.grading",
    "GraderError": "grader.errors",
    "Limits": "grader.settings",
    "Result": "grader.model",
    "Settings": "grader.settings",
    "check": "grader.notebook",
    "check_file": "grader.api",
    "grade_class": "grader.classroom.batch",
    "list_exercises": "grader.api",
    "load_exercise": "grader.exercise",
    "run_demo": "grader.demo",
    "start": "grader.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
