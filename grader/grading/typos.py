"""A typo stops the code, and so hides whether the rest is right. One that a small edit mends costs half of one task."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from msgspec import structs

from grader.core.model import FULL_MARKS, POINTS_LOST, Finding, Result, TaskResult, score_of
from grader.core.observations import Place
from grader.judging.failures import MEANT
from grader.judging.symptoms import CREDIT_FOR_A_SLIP
from grader.judging.verdict import put_at
from grader.submission.reader import MODULE, Submission
from grader.submission.typos import changed_lines, readable, respelt

TYPOS_MENDED = 6
FORMS_TRIED = 12  # for each

Grade = Callable[[Submission], Result]


def with_typos_credited(
    first: Result, submission: Submission, grade: Grade, quickly: Grade, left: int = TYPOS_MENDED
) -> Result:
    """`first` is the submission's result as it stands. `quickly` need only get the statuses right."""
    for typo in typos_in(first)[:TYPOS_MENDED] if left and first.with_status(*POINTS_LOST) else []:
        if MEANT not in typo.params:
            if not (forms := list(islice(readable(submission, _place(typo)), FORMS_TRIED))):
                continue
            mended = forms[_best(forms, quickly)[0] if forms[1:] else 0]
        else:
            name, rivals = typo.params["name"], typo.params[MEANT].split()
            forms = [respelt(submission, _place(typo), name, meant) for meant in rivals]
            at, wrong = _best(forms, quickly)
            if wrong >= len(quickly(submission).with_status(*POINTS_LOST)):  # the search must find what else it is
                as_typed = replace(submission, spelt_as_meant=submission.spelt_as_meant | {name})
                return with_typos_credited(grade(as_typed), as_typed, grade, quickly, left)
            code = "not-imported" if rivals[at] == name else "misspelt"
            mended, typo = forms[at], structs.replace(typo, code=code, params={"name": name, "right": rivals[at]})
        again = with_typos_credited(grade(mended), mended, grade, quickly, left - 1)
        again = _charged(first, again, _place(typo), _at_its_mend(typo, submission, mended))
        return max(again, first, key=lambda result: result.add_up().score)
    return first


def _at_its_mend(typo: Finding, submission: Submission, mended: Submission) -> Finding:
    """Python may stumble only some lines after a syntax error."""
    changed, typo = changed_lines(submission, mended), structs.replace(typo)
    if typo.code == "syntax-error" and len(changed) == 1:
        put_at(typo, next(iter(changed)), submission.texts)
    typo.repair = changed.get(_place(typo))
    return typo


def _best(forms: list[Submission], quickly: Grade) -> tuple[int, int]:
    """Which form leaves the fewest tasks wrong, and how many."""
    wrong: list[int] = []
    for form in forms:
        wrong.append(len(quickly(form).with_status(*POINTS_LOST, "ungraded")))
        if not wrong[-1]:
            break
    return wrong.index(min(wrong)), min(wrong)


def _charged(first: Result, again: Result, seen_at: Place, typo: Finding) -> Result:
    """The first task that the typo stopped pays for it."""
    pairs = list(zip(first.tasks, again.tasks, strict=True))
    stopped = [new for old, new in pairs if any(_place(each) == seen_at for each in _typos_among(old.findings))]
    helped = [(old, new) for old, new in pairs if (new.score or 0) > (old.score or 0)]
    payer = next((each for each in chain(stopped, (new for _, new in helped)) if each.score is not None), None)
    if not payer:
        return first
    had = next(old.score or 0 for old, new in pairs if new is payer) / (payer.max_score or 1)
    _pay(payer, structs.replace(typo, credit=max(CREDIT_FOR_A_SLIP, round(had, 4))))
    for _, new in helped:
        if new.status == "passed":
            new.status, new.root = "follow_through", payer.id
            new.findings.insert(0, Finding(code="follows", params={"task": payer.id}))
    return again


def _pay(task: TaskResult, typo: Finding) -> None:
    """A mistake that is left on the typo's line may be the doing of the grader's own edit, so it is not told."""
    others = [] if task.status in FULL_MARKS else task.findings
    if any(each.cause and _place(each) == _place(typo) for each in others):
        typo.credit, others = min(CREDIT_FOR_A_SLIP, score_of(1.0, others)), []
    task.status, task.root, task.pictures = "error", None, []
    task.findings = [typo, *others]
    task.score = score_of(task.max_score, task.findings)


def typos_in(result: Result) -> list[Finding]:
    found: dict[Place, Finding] = {}
    for each in _typos_among([*chain(*(task.findings for task in result.tasks)), *result.findings]):
        found.setdefault(_place(each), each)
    return list(found.values())


def _typos_among(findings: list[Finding]) -> Iterator[Finding]:
    return (each for each in findings if each.code == "syntax-error" or MEANT in each.params)


def _place(finding: Finding) -> Place:
    return Place(finding.file or (f"<cell {finding.cell}>" if finding.cell else MODULE), finding.line or 0)
