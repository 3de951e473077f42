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
from grader.exercise.bundled import bundled_exercises
from grader.exercise.loading import load_exercise
from grader.exercise.model import Exercise
from grader.exercise.public_code import installed_folder
from grader.exercise.scheme import Scheme
from grader.kit.contents import template
from grader.kit.wheel import build_wheel, files_under, requirements, zipped
from grader.reports.report import Report, lost_points
from grader.reports.summary import file_notes, score_line
from grader.reports.terminal import task_text
from grader.runner.kernels import isolation

# The default machine has half a core, 10 minutes and 768 MB, of which the grader and its libraries take over 300.
LIMITS = Limits(cell_seconds=60, probe_seconds=10, total_seconds=240, memory_mb=350, disk_mb=64, reply_mb=16)


class AutograderConfig(Struct):
    """Paths are relative to the zip's folder `private`."""

    exercise: str
    bundled: bool
    starter: str
    lang: str
    scheme: Scheme
    data_files: dict[str, str]


def gradescope_zip(exercise: Exercise, scheme: Scheme, data: dict[str, str], lang: str, starter: str) -> bytes:
    folder = exercise.hidden[0]
    bundled = (exercise.public, folder) in bundled_exercises().values()
    if bundled:
        private = files_under(folder.parent, f"{folder.parent.name}/")
    else:
        private = {
            f"exercise/{exercise.name}/{name}": content
            for pattern in ("*.py", "statement.*.md", "locale/*.po", "data/*")
            for name, content in files_under(folder, pattern=pattern).items()
        }
    data_files = {key: f"data/{key}/{Path(value).name}" for key, value in data.items() if Path(value).is_file()}
    private |= {name: Path(data[key]).read_bytes() for key, name in data_files.items()}
    # Gradescope keeps the deadlines itself.
    secret = scheme.secret or secrets.token_hex()
    scheme = msgspec.structs.replace(scheme, late=None, secret=secret, data=data | data_files)
    name = exercise.name if bundled else f"exercise/{exercise.name}"
    private["assignment.json"] = msgspec.json.encode(AutograderConfig(name, bundled, starter, lang, scheme, data_files))
    wheel, content = build_wheel(files_under(installed_folder()))
    return zipped(
        {
            "setup.sh": template("setup.sh"),
            "run_autograder": template("run_autograder"),
            "requirements.txt": requirements(wheel, exercise.preload),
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
    sys.path.insert(0, str(private))
    data = scheme.data | {key: str(private / name) for key, name in assignment.data_files.items()}
    exercise = load_exercise(assignment.exercise if assignment.bundled else private / assignment.exercise, data)
    work = find_work(root / "submission", exercise, assignment.starter)
    settings = Settings(limits=LIMITS, secret=scheme.secret)
    with Checker() as checker:
        checker.warm_up(exercise, settings)
        if not isolation().available:
            # Each submission has a container of its own, and all that these files say is in memory by now.
            for path in [private / "assignment.json", *private.rglob("*.py"), *private.rglob("*.pyc")]:
                path.unlink()
        checked = checker.check(exercise, work, settings, assignment.lang, scheme=scheme)
    result = checked.result
    if ungraded := result.with_status("ungraded"):
        # Without results Gradescope shows that the autograder failed. Only teachers see what is printed.
        findings = [*result.findings, *(finding for task in ungraded for finding in task.findings)]
        print("The grader failed, not the submission.", *(each.repair for each in findings if each.repair), sep="\n")
        return 3
    record = result_record(result, checked.outline)
    (root / "results" / "results.json").write_text(json.dumps(record, indent=2), "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute()))
