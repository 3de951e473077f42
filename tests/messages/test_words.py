import re
from pathlib import Path

import polib
import pytest
from msgspec.structs import replace

from grader.core.model import Finding
from grader.core.settings import LANGUAGES
from grader.messages.words import LOCALE, PLACEHOLDER, Words, read_catalogue
from grader.reports.report import MARKS
from tests.reports.samples import OUTLINE, mixed_result, result_of

DOMAINS = sorted({path.name for path in LOCALE.glob("*/*.po")})


def placeholders(path: Path) -> dict[str, set[str]]:
    return {key: set(PLACEHOLDER.findall(text)) for key, text in read_catalogue(path).items()}


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("domain", DOMAINS)
def test_each_language_has_every_message_with_the_same_placeholders(domain, lang):
    assert placeholders(LOCALE / lang / domain) == placeholders(LOCALE / "en" / domain)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_key_is_blank_or_defined_twice(lang):
    entries = [entry for path in (LOCALE / lang).glob("*.po") for entry in polib.pofile(str(path))]
    keys = [entry.msgid for entry in entries]
    assert [entry.msgid for entry in entries if not entry.translated() or keys.count(entry.msgid) > 1] == []


def test_the_renderers_use_exactly_the_keys_of_their_catalogue():
    sources = [path for pattern in ("*.py", "*.html") for path in (LOCALE.parents[1] / "reports").rglob(pattern)]
    key = re.compile(r"""["']((?:report|status|picture|class)\.(?!(?:html|css|js)\b)\w+)["']""")
    used = {found for path in sources for found in key.findall(path.read_text(encoding="utf-8"))}
    used |= {f"status.{state}" for state in MARKS} | {"report.points_manual", "report.points_ungraded"}
    used |= {f"picture.{name}" for name in ("student", "reference", "data", "date", "own_figure")}
    assert used == set(read_catalogue(LOCALE / "en" / "reports.po"))


def test_a_message_falls_back_to_english_and_then_to_its_key():
    words = Words("es", OUTLINE)
    assert [words("title"), words("task.data"), words("no {such} key", such=1)] == [
        "Regresión lineal",
        "Make the data",
        "no {such} key",
    ]
    assert Words("xx")("report.hint") == "Hint"


def test_an_exercise_may_reword_a_bundled_message_in_each_language():
    outline = replace(OUTLINE, words={"en": {"report.hint": "Clue"}})
    assert [Words(lang, outline)("report.hint") for lang in ("en", "es")] == ["Clue", "Pista"]


def test_parameters_are_text_and_may_be_missing():
    words = Words("en", replace(OUTLINE, words={"en": {"m": '{key} {self} {absent} {"a": 1} {key.__class__}'}}))
    assert words("m", key=r"{self}\1", self=2) == r'{self}\1 2 {absent} {"a": 1} {key.__class__}'


def test_retell_rewords_a_copy():
    english = mixed_result()
    spanish = Words("es", OUTLINE).retell(english)
    assert (spanish.lang, spanish.tasks[1].findings[0].message) == ("es", "Cada paso de `descend` mide la mitad.")
    assert english == mixed_result() == Words("en", OUTLINE).retell(spanish)


def test_retell_reaches_the_findings_about_the_file():
    finding = Finding(code="factor", params={"name": "f"})
    result = result_of(lang="es", unreadable=finding, findings=[finding])
    assert result.unreadable.message == result.findings[0].message == "Cada paso de `f` mide la mitad."


def test_a_code_that_no_catalogue_has_keeps_its_stored_words():
    result = result_of(findings=[Finding(code="gone", message="Stored."), Finding(code="never")])
    assert [(each.message, each.hint) for each in result.findings] == [
        ("Stored.", ""),
        ("This answer has a mistake.", ""),
    ]
