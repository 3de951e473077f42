"""The process behind `grader.check`: it reads a request from each line of its input, and answers what to display."""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import Template
from msgspec.structs import replace

from grader.checking.checker import Checker
from grader.checking.exercises import cached_exercise, exercises_near, share_defined
from grader.checking.replay import Run, cells_to_grade, in_doubt
from grader.core.errors import GraderError
from grader.core.model import Finding, Outline, Result
from grader.core.settings import Limits, require_language
from grader.exercise.model import Exercise
from grader.messages.words import Words
from grader.reports.page import task_fragment
from grader.reports.report import MARKS, Report, state_of
from grader.reports.summary import score_line
from grader.reports.templating import TEMPLATES, asset
from grader.reports.terminal import task_text
from grader.submission.reader import Submission, Unreadable, add_files, from_cells

Display = dict[str, str]  # by MIME type


def _answers(exercise: Exercise) -> set[str]:
    return {name for task in exercise.tasks for name in task.names}


def _submission(runs: list[Run], exercise: Exercise) -> Submission:
    cells = [cell for cell in cells_to_grade(runs, _answers(exercise)) if cell.text.strip()]
    if not cells:
        return Submission([], {})
    submission = from_cells([{"cell_type": "code", "source": cell.text} for cell in cells], {}, Limits())
    shown = {origin: f"<cell {cell.number}>" for origin, cell in zip(submission.texts, cells, strict=True)}
    submission.texts = {shown[origin]: text for origin, text in submission.texts.items()}
    for unit in submission.units:
        unit.origin = shown[unit.origin]
    return submission


def _task_id(asked: str, exercise: Exercise) -> str | None:
    """A task also goes by the names of its answers."""
    tasks = exercise.outline.tasks
    return next(iter([t.id for t in tasks if t.id == asked] + [t.id for t in tasks if asked in t.names]), None)


class Live(Checker):
    def display(self, task: str | None, exercise: str | None, lang: str | None, folder: str, runs: Any) -> Display:
        os.chdir(folder)
        runs = [Run(**run) for run in runs]
        known = [cached_exercise(exercise)] if exercise else exercises_near(Path(folder))
        if not known:
            raise GraderError(Words(lang or "en")("kit.not_found", folder=folder))
        fitting = [each for each in known if task and _task_id(task, each)] or known
        # By all that was ever run, so that a slip in the only answer does not change the exercise.
        history = Submission([run.unit for run in runs], {})
        chosen = max(fitting, key=lambda each: share_defined(each, history))
        submission, outline = _submission(runs, chosen), chosen.outline
        require_language(lang or chosen.lang, outline.words)
        words = Words(lang or chosen.lang, outline)
        if len(fitting) > 1 and not share_defined(chosen, history):
            raise GraderError(words("kit.which", names=", ".join(each.name for each in fitting)))
        only = task and _task_id(task, chosen)
        if task is not None and not only:
            raise GraderError(words("kit.no_task", task=task[:60], tasks=", ".join(t.id for t in outline.tasks)))
        if any(each.manual and each.id == only for each in outline.tasks):
            raise GraderError(words("kit.manual", task=only))
        with suppress(OSError):
            add_files(submission, Path(folder, "notebook"), Path(folder), Limits())
        result = self.check(chosen, submission, lang=lang, only=only).result
        result.tasks = [each for each in result.tasks if each.status != "manual" and only in (None, each.id)]
        # The number beside a cell in the notebook is that of its last run.
        own = {**outline.words.get(words.lang, {}), "report.cell": words("kit.cell")}
        outline = replace(outline, words={**outline.words, words.lang: own})
        result.cell_starts = {}
        doubtful = in_doubt(runs, _answers(chosen))
        for each in result.tasks:
            names = {name for asked in chosen.tasks if asked.id == each.id for name in asked.names}
            if numbers := [f"[{run.number}]" for run in doubtful if run.binds & names]:
                each.findings.append(Finding(code="run-in-doubt", params={"runs": ", ".join(numbers)}))
        result = words.retell(result.add_up())
        return _one_task(result, outline) if only else _all_tasks(result, outline)


def _one_task(result: Result, outline: Outline) -> Display:
    task = result.tasks[0]
    return {"text/html": task_fragment(task, result, outline), "text/plain": task_text(task, result, outline)}


def _all_tasks(result: Result, outline: Outline) -> Display:
    report = Report(result, outline)
    shown = [report.first] if report.first and report.first.status != "missing" else []
    overview = Template((TEMPLATES / "tasks.html").read_text("utf-8"), autoescape=True)
    doubtful = [task.id for task in result.tasks if any(each.code == "run-in-doubt" for each in task.findings)]
    caveats = [report.words("kit.in_doubt", tasks=", ".join(doubtful))] if doubtful else []
    page = overview.render(
        report=report, score=score_line(report), caveats=caveats, MARKS=MARKS, state_of=state_of, asset=asset
    )
    lines = [f"{MARKS[state_of(t)]} {t.id} · {report.status(t)} · {report.out_of(t)}" for t in result.tasks]
    return {
        "text/html": page + "".join(task_fragment(task, result, outline) for task in shown),
        "text/plain": "\n".join(
            [*lines, score_line(report), *caveats, *(task_text(task, result, outline) for task in shown)]
        ),
    }


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the kernels are cleaned up
    answers, sys.stdout = sys.stdout, sys.stderr
    with Live() as live:
        for line in sys.stdin:
            try:
                display = live.display(**json.loads(line))
            except GraderError as error:
                display = {"text/plain": str(error)}
            except Unreadable as reason:
                display = {"text/plain": Words("en")(f"finding.{reason.code}", file="notebook", **reason.params)}
            print(json.dumps(display), file=answers, flush=True)
            live.expect_another()


if __name__ == "__main__":
    main()
