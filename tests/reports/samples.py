"""Results that show every part of a report."""

import math

from grader.core.model import Excerpt, Finding, Frame, Outline, Result, TaskOutline, TaskResult
from grader.messages.words import Words
from grader.pictures import Box, Chart, Diagram, Series

HOSTILE = '<img src=x onerror="alert(1)"></style></script>[red]{number}\x1b[2J\x9b1m\x00\r\u202e\ud800\uffff]]>'
REPAIR = "        slope = 2 / m * errors.sum()"
TITLES = {
    "data": "Make the data",
    "descent": "Batch descent",
    "run": "Run the descent",
    "cost": "The cost function",
    "split": "Grow a tree",
    "plot": "Plot the cost",
    "table": "Compare the methods",
    "why": "Explain the schedule",
}
OUTLINE = Outline(
    name="sample",
    fingerprint="0",
    tasks=[TaskOutline(task, 10, task == "why", [task]) for task in TITLES],
    codes=["factor"],
    words={
        "en": {
            "title": "Linear regression",
            **{f"task.{task}": title for task, title in TITLES.items()},
            "finding.factor": "Each step of `{name}` is half as long as it should be.",
            "hint.factor": "Differentiate the square: what comes down in front?",
        },
        "es": {"title": "Regresión lineal", "finding.factor": "Cada paso de `{name}` mide la mitad."},
    },
)


def factor_finding() -> Finding:
    code = """\
    for _ in range(steps):
        errors = X @ theta - y
        slope = 1 / m * errors.sum()
    return theta"""
    return Finding(
        code="factor",
        cause=True,
        params={"name": "descend"},
        credit=0.45,
        cell=7,
        line=4,
        excerpt=Excerpt(2, code),
        call="descend([[1, 2], [1, 3]], [4, 5], 0.1)",
        expected="[0.9, 2.3]",
        got="[0.45, 1.15]",
        repair=REPAIR,
    )


def descent_chart() -> Chart:
    turn = [index * math.tau / 60 for index in range(61)]
    rings = [
        Series([4 + r * math.cos(t) for t in turn], [3 + r * math.sin(t + 0.6) / 2 for t in turn], "guide")
        for r in (0.4, 0.9, 1.5, 2.2, 3, 4, 5, 6.5)
    ]
    paths = [
        Series([4 - 4 * x**n for n in range(14)], [3 - 3 * y**n for n in range(14)], role, "path")
        for role, x, y in [("student", 0.93, 0.8), ("reference", 0.8, 0.6)]
    ]
    return Chart("The path of θ", rings + paths, "θ₀", "θ₁")


def cost_chart() -> Chart:
    steps = list(range(25))
    costs = [Series(steps, [1 + 80 * r**n for n in steps], role) for role, r in [("student", 0.8), ("reference", 0.6)]]
    return Chart("Cost by step", costs, "Step", "Cost", log_y=True)


def boxes(depth: int, marked: bool = False) -> Box:
    if depth == 0:
        return Box(["-10.5, 6.5"], marked=marked)
    return Box([f"x < {depth * 7.5}", "gain 120.33"], [boxes(depth - 1), boxes(depth - 1, marked)])


def task(task_id: str, status: str, score: float | None = 0, **fields) -> TaskResult:
    return TaskResult(id=task_id, status=status, score=score, max_score=10, **fields)


def result_of(*tasks: TaskResult, lang: str = "en", student: str = "s01", **fields) -> Result:
    result = Result(exercise="sample", student=student, file=f"{student}.ipynb", tasks=list(tasks), **fields)
    return Words(lang, OUTLINE).retell(result.add_up())


def mixed_result(lang: str = "en", student: str = "s01") -> Result:
    frames = [Frame(9, 1, "<module>", "cost(theta)"), Frame(8, 2, "cost", "    return total / 0")]
    crash = Finding(code="crash", message="ZeroDivisionError: division by zero", cell=8, line=2, traceback=frames)
    diagram = Diagram("Your tree and the right one", boxes(2, marked=True), boxes(2, marked=True))
    return result_of(
        task("data", "passed", 10),
        task("descent", "failed", 4.5, findings=[factor_finding()], pictures=[descent_chart(), cost_chart()]),
        task("run", "follow_through", 10, root="descent"),
        task("cost", "error", findings=[crash]),
        task("split", "failed", 2, pictures=[diagram], comment="Look at the right branch."),
        task("plot", "missing", findings=[Finding(code="absent", message="No figure shows `costs`.")]),
        task("table", "ungraded", None),
        task(
            "why", "manual", None, answer="Smaller steps\nsettle down.", findings=[Finding(code="x", message="ADVICE")]
        ),
        lang=lang,
        student=student,
        penalty=2,
        findings=[Finding(code="order", message="The cells were run out of order.")],
    )


def hostile_result(text: str = HOSTILE) -> Result:
    """`text` in every field that a student can reach."""
    finding = Finding(
        code="own",
        cause=True,
        message=f"`{text}` {text}",
        hint=text,
        file=text,
        line=1,
        call=text,
        expected=text,
        got=text,
        excerpt=Excerpt(1, text),
        traceback=[Frame(1, 1, text, text)],
        repair=text,
    )
    pictures = [
        Chart(text, [Series([0, 1], [0, 1], label=text)], text, text),
        Diagram(text, Box([text], marked=True), Box([text])),
    ]
    return result_of(
        task("descent", "failed", findings=[finding], pictures=pictures, comment=text),
        task("why", "manual", None, answer=text),
        student=text.replace("\ud800", ""),
        findings=[finding],
    )
