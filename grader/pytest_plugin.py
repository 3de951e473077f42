"""In a kit, pytest shows one test for each task. Pytest loads this in every project, so it imports nothing."""

from pathlib import Path

import pytest

from grader.core.kits import SUFFIX, kits_near


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    asked_for = file_path.suffix == ".ipynb" and parent.session.isinitpath(file_path) and kits_near(file_path.parent)
    if file_path.suffix != SUFFIX and not asked_for:
        return None
    from grader.checking.collection import collector_for

    return collector_for(file_path, parent)
