"""Grades machine-learning coursework, and names each mistake and its line."""

import sys
from importlib import import_module
from typing import Any

from grader import released

# Imported when first used: pytest loads this package in every project, through its plugin.
_HOMES = {
    "Grader": "grader.grading.pipeline",
    "GraderError": "grader.core.errors",
    "Limits": "grader.core.settings",
    "Result": "grader.core.model",
    "Settings": "grader.core.settings",
    "check": "grader.checking.notebook",
    "check_file": "grader.checking.api",
    "grade_class": "grader.classroom.batch",
    "list_exercises": "grader.checking.api",
    "load_exercise": "grader.exercise.loading",
    "run_demo": "grader.classroom.demo",
    "start": "grader.checking.api",
}
__all__ = list(_HOMES)
released.install()
if "IPython" in sys.modules:
    import_module("grader.checking.notebook").start_log()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
