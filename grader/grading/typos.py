"""A typo stops the code, and so hides whether the rest is right. One that a small edit mends costs half of one task."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from msgspec import structs

from grader.core.model import FULL_MARKS, POINTS_LOST, Finding, Result, TaskResult, score_of
from grader.core.observations import Place
from grader.exercise.model import Exercise
from grader.judging.failures import MEANT
from grader.judging.symptoms import CREDIT_FOR_A_SLIP
from grader.judging.verdict import put_at
from grader.observer.syntax import bound_names
from grader.submission import spelling, typos
from grader.submission.reader import MODULE, Submission

TYPOS_MENDED = 10
FORMS_TRIED = 12  # for a syntax error
WORDS_TRIED = 3
OF_TYPOS = ("syntax-error", "misspelt", "misspelt-word", "not-imported", "self-missing", "reserved-name")
LACKING = {"missing-key": "key", "method-missing": "what", "attribute-missing": "name"}  # and the parameter with it

Grade = Callable[[Submission], Result]


@dataclass
class Guess:
    """Each way to mend one typo, with the finding that would tell of it."""

    mends: list[tuple[Submission, Finding]]
    seen_at: Place | None = None  # by the finding that it takes the place of
    sure: bool = False  # it is a typo, even if the answer is wrong without it too
    unsearched: str = ""  # the missing name for whose sake the search was left out


@dataclass
class Typos:
    exercise: Exercise
    grade: Grade
    quickly: Grade  # need only get the statuses right

    def credited(self, submission: Submission, graded: Result | None = None, left: int = TYPOS_MENDED) -> Result:
        """`graded` is its result as it stands, if that is known. Code that cannot be read is not searched in vain."""
        if graded is None and submission.is_readable:
            graded = self.grade(submission)
        first, wrong = graded or self.quickly(submission), None
        for guess in islice(self.guesses(first, submission), TYPOS_MENDED if left else 0):
            at, still_wrong = (0, 0) if guess.sure and len(guess.mends) == 1 else self._best(guess)
            if not guess.sure and still_wrong >= (wrong := wrong or _count_wrong(self.quickly(submission))):
                if not guess.unsearched:
                    continue
                as_typed = replace(submission, spelt_as_meant=submission.spelt_as_meant | {guess.unsearched})
                return self.credited(as_typed, None, left)
            mended, typo = guess.mends[at]
            again = self.credited(mended, None, left - 1)
            if payer := self._payer(first, again, mended, _place(typo), guess.seen_at):
                again = _charged(first, again, payer, typo)
                if again.add_up().score >= first.add_up().score:
                    return again
            break
        return graded or self.grade(submission)

    def guesses(self, result: Result, submission: Submission) -> Iterator[Guess]:
        if not (lost := result.with_status(*POINTS_LOST)):
            return
        findings = [*chain(*(task.findings for task in lost)), *result.findings]
        distinct = [*{(each.code, _place(each)): each for each in reversed(findings)}.values()][::-1]
        for each in (each for each in distinct if each.code == "syntax-error"):
            if forms := list(islice(typos.readable(submission, _place(each)), FORMS_TRIED)):
                yield Guess([(form, _at_its_mend(each, submission, form)) for form in forms], _place(each), sure=True)
        for name, place in spelling.methods_without_self(submission):
            yield Guess([(typos.with_self(submission, place), _told("self-missing", place, submission, name=name))])
        suspect = self._suspect_words(lost, findings, submission)
        for word, right, place in (
            spelling.misspellings(submission, suspect, self._vocabulary)[:WORDS_TRIED] if suspect else []
        ):
            finding = _told("misspelt-word", place, submission, name=word, right=right)
            yield Guess([(typos.respelt(submission, word, right), finding)])
        yield from (_of_a_missing_name(each, submission) for each in distinct if MEANT in each.params)

    @cached_property
    def _vocabulary(self) -> set[str]:
        """The words that the exercise itself spells."""
        texts = (text for each in self.exercise.statements.values() for _, text in each.sections.values())
        quoted = (word for text in texts for code in re.findall(r"`[^`]+`", text) for word in re.findall(r"\w+", code))
        return {*quoted, *(word for each in self.exercise.tasks for word in [*each.names, *each.attributes])}

    def _suspect_words(self, lost: list[TaskResult], findings: list[Finding], submission: Submission) -> set[str]:
        """Those that were wanted and not found, or that were refused."""
        tasks = [task for task in self.exercise.tasks if any(each.id == task.id for each in lost)]
        names = {name for task in tasks for name in task.names}
        classes = {name for task in tasks if task.kind == "class" for name in [*task.names, "__init__"]}
        lacking = (each.params.get(LACKING[each.code], "") for each in findings if each.code in LACKING)
        errors = (each.params.get("message", "") for each in findings if each.code == "raised")
        said = " ".join([*lacking, *(quoted for each in errors for quoted in re.findall(r"'([\w.]+)'", each))])
        unset = names & spelling.read_but_never_set(submission)
        return {
            *re.findall(r"\w+", said),
            *classes,
            *unset,
            *spelling.keys_used_by(submission, names) - self._vocabulary,
        }

    def _best(self, guess: Guess) -> tuple[int, int]:
        """Which mend leaves the fewest tasks wrong, and how many."""
        wrong: list[int] = []
        for form, typo in guess.mends:
            wrong.append(_count_wrong(result := self.quickly(form)))
            if not wrong[-1] or self._holding(form, _place(typo)) & {each.id for each in result.with_status("passed")}:
                break
        return wrong.index(min(wrong)), min(wrong)

    def _holding(self, mended: Submission, place: Place) -> set[str]:
        """The tasks whose answers that line is a part of."""
        statements = (each for unit in mended.units if unit.origin == place.origin for each in unit.statements)
        around = (each for each in statements if each.lineno <= place.line <= (each.end_lineno or 0))
        names = set[str]().union(*map(bound_names, around))
        return {task.id for task in self.exercise.tasks if names & {*task.names}}

    def _payer(
        self, first: Result, again: Result, mended: Submission, place: Place, seen_at: Place | None
    ) -> TaskResult | None:
        """The task whose answer holds the typo; or else the first that it stopped, or that its mend helps."""
        holding = self._holding(mended, place)
        lost = [(old, new) for old, new in zip(first.tasks, again.tasks, strict=True) if old.status in POINTS_LOST]
        own = (new for _, new in lost if new.id in holding)
        stopped = (new for old, new in lost if any(_place(each) == seen_at for each in old.findings))
        helped = (new for old, new in lost if (new.score or 0) > (old.score or 0))
        return next((each for each in chain(own, stopped, helped) if each.score is not None), None)


def _count_wrong(result: Result) -> int:
    return len(result.with_status(*POINTS_LOST, "ungraded"))


def _of_a_missing_name(finding: Finding, submission: Submission) -> Guess:
    name, rivals, place = finding.params["name"], finding.params[MEANT].split(), _place(finding)
    if rivals == [name]:
        told = structs.replace(finding, code="not-imported", params={"name": name})
        return Guess([(typos.with_import(submission, name), told)], place, sure=True)
    only_at = place if typos.is_set_somewhere(submission, name) else None
    mends = []
    for right in rivals:
        form = typos.respelt(submission, name, right, only_at)
        told = structs.replace(finding, code="misspelt", params={"name": name, "right": right})
        mends.append((form, structs.replace(told, repair=typos.changed_lines(submission, form).get(place))))
    plain = (
        finding.code == "undefined-name" and not only_at and spelling.likeness(name, rivals[0]) >= spelling.VERY_ALIKE
    )
    return Guess(mends, place, sure=plain, unsearched=name)


def _at_its_mend(error: Finding, submission: Submission, mended: Submission) -> Finding:
    """Python may stumble only some lines after a syntax error, and then guess wrongly at what it is."""
    changed, typo = typos.changed_lines(submission, mended), structs.replace(error)
    if len(changed) == 1:
        put_at(typo, next(iter(changed)), submission.texts)
    typo.repair = line = changed.get(_place(typo), "")
    if "lambda_" in line and "lambda_" not in submission.texts.get(_place(typo).origin, ""):
        typo.code = "reserved-name"
    elif line.startswith("elif "):
        typo.params = {**typo.params, "message": "invalid syntax"}
    return typo


def _told(code: str, place: Place, submission: Submission, **params: str) -> Finding:
    return put_at(Finding(code=code, cause=True, params=params), place, submission.texts)


def _charged(first: Result, again: Result, payer: TaskResult, typo: Finding) -> Result:
    for old, new in zip(first.tasks, again.tasks, strict=True):
        if new is payer:
            _pay(payer, typo, (old.score or 0) / (old.max_score or 1))
        elif new.status == "passed" and (new.score or 0) > (old.score or 0):
            new.status, new.root = "follow_through", payer.id
            new.findings.insert(0, Finding(code="follows", params={"task": payer.id}))
    return again


def _pay(task: TaskResult, typo: Finding, had: float) -> None:
    """What is still wrong on a line that Python could not read may be the doing of the mend, so it is not told."""
    others = [] if task.status in FULL_MARKS else task.findings
    typo = structs.replace(typo, credit=CREDIT_FOR_A_SLIP if others else max(CREDIT_FOR_A_SLIP, round(had, 4)))
    guessed = (
        typo.code == "syntax-error" and typo.params["kind"] == "SyntaxError" and "outside" not in typo.params["message"]
    )
    if guessed and any(each.traceback or _place(each) == _place(typo) for each in others if each.code not in OF_TYPOS):
        typo.credit, others = score_of(CREDIT_FOR_A_SLIP, others), []
    task.status, task.root, task.pictures = "error", None, []
    task.findings = [typo, *others]
    task.score = score_of(task.max_score, task.findings)


def _place(finding: Finding) -> Place:
    return Place(finding.file or (f"<cell {finding.cell}>" if finding.cell else MODULE), finding.line or 0)
