"""otter-grader and nbgrader without Docker. Neither is parallel there, so the class is split among processes.

Setting a course up and reading nbgrader's marks are not timed. Kernels use Agg, so they render no figure.
"""

import csv
import json
import os
from pathlib import Path

from cohort import Submission
from timing import ONE_THREAD, run, side_by_side, timed

Tests = dict[str, tuple[float, list[str]]]  # by task: its points and its asserts
Marks = dict[str, float]


class Peer:
    def __init__(self, python: Path, tests: Tests, folder: Path) -> None:
        self.python, self.tests, self.folder = python, tests, folder
        folder.mkdir()
        self.env = {
            **os.environ,
            **ONE_THREAD,
            "MPLBACKEND": "Agg",
            "IPYTHONDIR": str(folder / "ipython"),
            "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        }

    def call(self, folder: Path, *args) -> str:
        return run([self.python, *args], cwd=folder, env=self.env)

    def version(self) -> str:
        return self.call(self.folder, "-c", f"import importlib.metadata as m; print(m.version({self.name!r}))").strip()


class Otter(Peer):
    """A shard calls `grade_notebook`, the core of `otter run`, with one start-up and no zip to unpack."""

    name = "otter-grader"
    check_name = "otter check"

    def __init__(self, python: Path, tests: Tests, folder: Path) -> None:
        super().__init__(python, tests, folder)
        (folder / "tests").mkdir()
        for task, (points, asserts) in tests.items():
            cases = [{"code": "\n".join(f">>> {line}" for line in asserts), "hidden": False}]
            test = {"name": task, "points": points, "suites": [{"type": "doctest", "cases": cases}]}
            (folder / "tests" / f"{task}.py").write_text(f"OK_FORMAT = True\n\ntest = {test!r}\n", encoding="utf-8")

    def _write(self, submission: Submission) -> str:
        name = f"{submission.student}.ipynb"
        (self.folder / name).write_text(submission.notebook, encoding="utf-8")
        return name

    def grade(self, shards: list[list[Submission]]) -> tuple[float, Marks]:
        script = Path(__file__).resolve().with_name("otter_shard.py")
        names = [[self._write(each) for each in shard] for shard in shards]
        seconds, outputs = timed(side_by_side, lambda shard: self.call(self.folder, script, *shard), names)
        return seconds, {k: v for output in outputs for k, v in json.loads(output.splitlines()[-1]).items()}

    def check(self, submission: Submission) -> tuple[float, bool]:
        seconds, output = timed(self.call, self.folder, "-m", "otter", "check", self._write(submission))
        return seconds, "All tests passed" in output


class Nbgrader(Peer):
    """A shard is a course of its own, so that no process waits for another's lock on the gradebook."""

    name = "nbgrader"
    check_name = "nbgrader validate"

    def _write(self, submission: Submission, folder: Path) -> None:
        notebook = json.loads(submission.notebook)
        plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["metadata"] = {"nbgrader": {**plain, "solution": True, "grade_id": cell["id"]}}
        for task, (points, asserts) in self.tests.items():
            metadata = {"nbgrader": {**plain, "grade": True, "locked": True, "grade_id": task, "points": points}}
            cell = {"id": task, "cell_type": "code", "metadata": metadata, "source": "\n".join(asserts)}
            notebook["cells"].append({**cell, "outputs": [], "execution_count": None})
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "work.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    def _nbgrader(self, folder: Path, *args: str) -> str:
        return self.call(folder, "-m", "nbgrader", *args)

    def grade(self, shards: list[list[Submission]]) -> tuple[float, Marks]:
        courses = [self.folder / f"shard-{number}-of-{len(shards)}" for number in range(len(shards))]
        for course, shard in zip(courses, shards, strict=True):
            self._write(shard[0], course / "source" / "lesson")  # only its tests and its cells' ids are used
            for each in shard:
                self._write(each, course / "submitted" / each.student / "lesson")
        side_by_side(lambda course: self._nbgrader(course, "generate_assignment", "lesson"), courses)
        seconds, _ = timed(side_by_side, lambda course: self._nbgrader(course, "autograde", "lesson"), courses)
        side_by_side(lambda course: self._nbgrader(course, "export"), courses)
        rows = [row for course in courses for row in csv.DictReader((course / "grades.csv").read_text().splitlines())]
        return seconds, {row["student_id"]: float(row["score"]) for row in rows}

    def check(self, submission: Submission) -> tuple[float, bool]:
        self._write(submission, self.folder)
        seconds, output = timed(self._nbgrader, self.folder, "validate", "work.ipynb")
        return seconds, "Success!" in output
