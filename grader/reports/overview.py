"""The teacher's page about a whole class."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from hashlib import sha256
from statistics import mean, median
from textwrap import dedent
from urllib.parse import quote

from markupsafe import Markup

from grader.core.model import Finding, Outline, Result
from grader.core.text import visible
from grader.messages.words import Words
from grader.reports import tally
from grader.reports.report import MARKS, code_lines, lost_points, points_text, state_of, task_title
from grader.reports.templating import asset, render

FIRST_ROWS = 200  # the browser lays out no more until it is asked to


def class_page(
    results: list[Result],
    outline: Outline,
    notices: list[str],
    *,
    names: Mapping[str, list[str]] | None = None,
    absent: Sequence[str] = (),
) -> str:
    """The page links to `reports/<student>.html`. It may show repairs, so it is not for students.

    `names` are the people behind each hand-in, and `absent` those who handed in nothing.
    """
    words = Words(Counter(result.lang for result in results).most_common(1)[0][0] if results else "en", outline)
    results = sorted(results, key=lambda result: result.student.casefold())
    scored = tally.fairly_scored(results)
    scores = [result.score for result in scored]
    present = {task.id for result in results for task in result.tasks}
    columns = [task.id for task in outline.tasks if task.id in present]
    points = partial(points_text, words=words)

    # A class has few distinct cells, and each student is linked many times.
    @cache
    def cell(state: str, score: float | None, max_score: float) -> Markup:
        partial_score = points(score) if score and score < max_score else ""
        value = -1 if score is None else score
        return Markup('<td class="{}" data-value="{:g}">{}{}</td>').format(state, value, MARKS[state], partial_score)

    def cells(result: Result) -> Markup:
        tasks = [task for task in result.tasks if task.score or not result.unreadable]
        by_id = {task.id: cell(state_of(task), task.score, task.max_score) for task in tasks}
        return Markup("".join(by_id.get(column, '<td data-value="-1"></td>') for column in columns))

    def total(result: Result) -> str:
        if result.unreadable and not result.score:
            return words("class.no_file")
        return points(None if tally.ungraded_tasks(result) else result.score) + ("" if result.complete else "*")

    return render(
        "class.html",
        words=words,
        title=words.get("title", outline.name),
        results=results,
        notices=notices,
        names=names or {},
        absent=absent,
        shared_message=partial(tally.shared_message, words=words),
        scored=scored,
        averages={"class.median": median(scores), "class.mean": mean(scores)} if scores else {},
        max_score=max((result.max_score for result in results), default=0.0),
        bins=tally.distribution(scored),
        rates=tally.pass_rates(results, outline),
        mistakes=tally.mistakes(results),
        unmarked=tally.unmarked(results),
        ungraded=[(result, tasks) for result in results if (tasks := tally.ungraded_tasks(result))],
        unreadable=[result for result in results if result.unreadable],
        columns=columns,
        first_rows=FIRST_ROWS,
        script_hash=b64encode(sha256(asset("class.js").encode()).digest()).decode(),
        before_and_after=_before_and_after,
        cells=cells,
        total=total,
        codes=_codes,
        link=cache(_link),
        points=points,
        task_title=partial(task_title, words=words),
    )


def _link(student: str) -> Markup:
    address = quote(student, safe="", errors="surrogateescape")
    return Markup('<a dir="auto" href="reports/{}.html">{}</a>').format(address, visible(student))


def _before_and_after(finding: Finding) -> tuple[str, str]:
    """The student's line and its repair, less their indentation unless that is what was mended."""
    line = next((line.text for line in code_lines(finding) if line.marked), "")
    repair = (finding.repair or "").expandtabs(4)
    if line.strip() != repair.strip():
        return line.strip(), dedent(repair)
    before, _, after = dedent(f"{line}\n{repair}").partition("\n")
    return before, after


def _codes(result: Result) -> str:
    return " ".join(finding.code for task in result.tasks if lost_points(task) for finding in task.findings)
