"""The typos that a result points to, and the ways to mend each; then the mishaps of its notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, islice

from msgspec import structs

from grader.core.model import POINTS_LOST, Finding, Result, TaskResult
from grader.exercise.model import Exercise
from grader.grading.experiments import of_experiments
from grader.grading.guess import Guess, told
from grader.grading.mishap_guesses import (
    of_failures,
    of_lists,
    of_overwritten_values,
    of_rounding,
    of_shadows,
    of_stale_copies,
)
from grader.judging.failures import MEANT
from grader.judging.verdict import place_of, put_at
from grader.submission import spelling, typos
from grader.submission.reader import Submission

FORMS_TRIED = 12  # for a syntax error
WORDS_TRIED = 3
LACKING = {"missing-key": "key", "method-missing": "what", "attribute-missing": "name"}  # and the parameter with it


@dataclass
class Guesser:
    exercise: Exercise

    def __call__(self, result: Result, submission: Submission) -> Iterator[Guess]:
        if not (lost := result.with_status(*POINTS_LOST)):
            return
        findings = [*chain(*(task.findings for task in lost)), *result.findings]
        distinct = [*{(each.code, place_of(each)): each for each in reversed(findings)}.values()][::-1]
        for each in (each for each in distinct if each.code == "syntax-error"):
            if forms := list(islice(typos.readable(submission, place_of(each)), FORMS_TRIED)):
                yield Guess([(form, _at_its_mend(each, submission, form)) for form in forms], place_of(each), sure=True)
        for name, place in spelling.methods_without_self(submission):
            yield Guess([(typos.with_self(submission, place), told("self-missing", place, submission, name=name))])
        for name, place in spelling.unusual_imports(submission):
            form = typos.with_usual_import(submission, name, place)
            yield Guess([(form, told("wrong-import", place, submission, name=name, usual=spelling.IMPORTS[name]))])
        yield from of_failures(distinct, submission)
        yield from of_experiments(self.exercise.tasks, submission, lost)
        yield from of_rounding(self.exercise.tasks, submission, result)
        yield from of_shadows(self.exercise.tasks, submission)
        suspect = self._suspect_words(lost, findings, submission)
        for word, right, place in (
            spelling.misspellings(submission, suspect, self._vocabulary)[:WORDS_TRIED] if suspect else []
        ):
            finding = told("misspelt-word", place, submission, name=word, right=right)
            yield Guess([(typos.respelt(submission, word, right), finding)])
        yield from self._of_refused_keywords(distinct, submission)
        yield from (_of_a_missing_name(each, submission) for each in distinct if MEANT in each.params)
        yield from of_overwritten_values(submission)
        yield from of_lists(self.exercise.tasks, submission, result)
        yield from of_stale_copies(self.exercise.tasks, submission, result)

    def _of_refused_keywords(self, findings: list[Finding], submission: Submission) -> Iterator[Guess]:
        """One of an older version of a library, say, where the exercise spells another."""
        for each in findings:
            for word in re.findall(r"unexpected keyword argument '(\w+)'", each.params.get("message", "")):
                place, rivals = place_of(each), get_close_matches(word, sorted(self._vocabulary - {word}))
                forms = (typos.respelt(submission, word, right, place) for right in rivals)
                if mends := [(form, _with_its_mend(each, submission, form)) for form in forms]:
                    yield Guess(mends, place)

    def suspects(self, submission: Submission) -> bool:
        """Its text alone gives cause for a guess."""
        tasks = self.exercise.tasks
        mishaps = chain(of_stale_copies(tasks, submission), of_shadows(tasks, submission))
        return not submission.is_readable or any(mishaps) or any(spelling.unusual_imports(submission))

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


def _of_a_missing_name(finding: Finding, submission: Submission) -> Guess:
    name, rivals, place = finding.params["name"], finding.params[MEANT].split(), place_of(finding)
    if rivals == [name]:
        typo = structs.replace(finding, code="not-imported", params={"name": name})
        return Guess([(typos.with_import(submission, name), typo)], place, sure=True, unsearched=name)
    only_at = place if typos.is_set_somewhere(submission, name) else None
    mends = []
    for right in rivals:
        form = typos.respelt(submission, name, right, only_at)
        typo = structs.replace(finding, code="misspelt", params={"name": name, "right": right})
        mends.append((form, _with_its_mend(typo, submission, form)))
    plain = (
        finding.code == "undefined-name" and not only_at and spelling.likeness(name, rivals[0]) >= spelling.VERY_ALIKE
    )
    return Guess(mends, place, sure=plain, unsearched=name)


def _with_its_mend(finding: Finding, submission: Submission, mended: Submission) -> Finding:
    return structs.replace(finding, cause=True, repair=typos.changed_lines(submission, mended).get(place_of(finding)))


def _at_its_mend(error: Finding, submission: Submission, mended: Submission) -> Finding:
    """Python may stumble only some lines after a syntax error, and then guess wrongly at what it is."""
    changed, typo = typos.changed_lines(submission, mended), structs.replace(error)
    if len(changed) == 1:
        put_at(typo, next(iter(changed)), submission.texts)
    typo.repair = line = changed.get(place_of(typo), "")
    if "lambda_" in line and "lambda_" not in submission.texts.get(place_of(typo).origin, ""):
        typo.code = "reserved-name"
    elif line.startswith("elif "):
        typo.params = {**typo.params, "message": "invalid syntax"}
    return typo
