"""Gradescope's autograder: the zip, which only the teacher sees, and what runs from it."""

import json
import secrets
import sys
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from grader.checking.checker import Checker
from grader.checking.work import find_work
from grader.core.model import Outline, Result
from grader.core.settings import Limits, Settings
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise
from grader.exercise.packed import PackedExercise
from grader.exercise.public_code import installed_folder
from grader.exercise.scheme import Scheme
from grader.kit.contents import template
from grader.kit.private_files import private_files
from grader.kit.wheel import build_wheel, files_under, requirements, zipped
from grader.reports.report import Report, lost_points
from grader.reports.summary import file_notes, score_line
from grader.reports.terminal import task_text
from grader.runner.kernels import isolation

# The default machine has half a core, 10 minutes and 768 MB, of which the grader and its libraries take over 300.
LIMITS = Limits(cell_seconds=60, probe_seconds=10, total_seconds=240, memory_mb=350, disk_mb=64, reply_mb=16)


class AutograderConfig(Struct):
    exercise: PackedExercise  # in the zip's folder `private`
    starter: str
    lang: str
    scheme: Scheme


def gradescope_zip(exercise: Exercise, scheme: Scheme, data: dict[str, str], lang: str, starter: str) -> bytes:
    packed, private = private_files(exercise, data)
    # Gradescope keeps the deadlines itself.
    scheme = msgspec.structs.replace(scheme, late=None, secret=scheme.secret or secrets.token_hex(), data={})
    private["assignment.json"] = msgspec.json.encode(AutograderConfig(packed, starter, lang, scheme))
    wheel, content = build_wheel(files_under(installed_folder()))
    return zipped(
        {
            "setup.sh": template("setup.sh"),
            "run_autograder": template("run_autograder"),
            "requirements.txt": requirements(wheel, exercise.preload, for_grading=True),
            wheel: content,
            **{f"private/{name}": content for name, content in private.items()},
        }
    )


def result_record(result: Result, outline: Outline) -> dict[str, Any]:
    report = Report(result, outline)
    tests = [
        {
            "name": f"{report.task_title(task.id)} ({task.id})",
            "score": task.score,
            "max_score": task.max_score,
            "status": "failed" if lost_points(task) else "passed",
            "output": task_text(task, result, outline) if report.has_details(task) else "",
        }
        for task in result.tasks
        if task.status != "manual"
    ]
    output = "\n\n".join([f"{result.file} · {score_line(report)}", *file_notes(result, outline)])
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    return {"score": result.score, "output": output, **formats, "tests": tests}


def main(root: Path) -> int:
    private = root / "source" / "private"
    assignment = msgspec.json.decode((private / "assignment.json").read_bytes(), type=AutograderConfig)
    scheme = assignment.scheme
    exercise = assignment.exercise.load(private, load_exercise)
    work = find_work(root / "submission", exercise, assignment.starter)
    settings = Settings(limits=LIMITS, secret=scheme.secret)
    with Checker() as checker:
        checker.warm_up(exercise, settings)
        if not isolation().available:
            # Each submission has a container of its own, and all that these files say is in memory by now.
            for path in [
                private / "assignment.json",
                *(p for kind in ("py", "pyc", "ipynb") for p in private.rglob(f"*.{kind}")),
            ]:
                path.unlink()
        checked = checker.check(exercise, work, settings, assignment.lang, scheme=scheme)
    result = checked.result
    if ungraded := result.with_status("ungraded"):
        # Without results Gradescope gives 0, and shows that the autograder failed. Only teachers see what is printed.
        findings = [*result.findings, *(finding for task in ungraded for finding in task.findings)]
        print("The grader failed, not the submission.", *(each.repair for each in findings if each.repair), sep="\n")
        return 3
    record = result_record(result, checked.outline)
    (root / "results" / "results.json").write_text(json.dumps(record, indent=2), "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute()))
