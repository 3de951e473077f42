"""The words of reports and findings, from gettext catalogues whose msgid is a key.

A message names its parameters as `{name}`. Any other brace is ordinary text.
"""

import re
from collections import ChainMap
from functools import cache
from pathlib import Path

import polib
from msgspec.structs import replace

from grader.core.model import Finding, Outline, Result
from grader.core.settings import LANGUAGES
from grader.messages.python_errors import error_key

LOCALE = Path(__file__).with_name("locale")
PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")


def read_catalogue(path: Path) -> dict[str, str]:
    """The finished messages of one PO file, by key."""
    entries = polib.pofile(path.read_text(encoding="utf-8-sig"), encoding="utf-8").translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}


@cache
def _bundled(lang: str) -> dict[str, str]:
    domains = sorted((LOCALE / lang).glob("*.po"))
    return {key: text for domain in domains for key, text in read_catalogue(domain).items()}


class Words:
    """Messages in one language. An exercise's own words come before the bundled ones, and English comes last."""

    def __init__(self, lang: str, outline: Outline | None = None) -> None:
        own = outline.words if outline else {}
        self.lang = lang
        self._messages = ChainMap(own.get(lang, {}), _bundled(lang), own.get("en", {}), _bundled("en"))

    def __call__(self, key: str, /, **params: object) -> str:
        """The message for `key`, or `key` itself if there is none. A placeholder with no parameter stays as it is."""
        if key not in self:
            return key
        return PLACEHOLDER.sub(lambda found: str(params.get(found[1], found[0])), self._messages[key])

    def __contains__(self, key: str) -> bool:
        return key in self._messages

    def get(self, key: str, default: str, /, **params: object) -> str:
        return self(key, **params) if key in self else default

    def retell(self, result: Result) -> Result:
        """A copy of `result` in this language."""
        return replace(
            result,
            lang=self.lang,
            unreadable=result.unreadable and self._retold(result.unreadable),
            findings=[self._retold(finding) for finding in result.findings],
            tasks=[replace(task, findings=[self._retold(each) for each in task.findings]) for task in result.tasks],
        )

    def _retold(self, finding: Finding) -> Finding:
        # A stored finding keeps its words if its code has since been dropped, or has come to need more parameters.
        key, params = f"finding.{finding.code}", finding.params
        needed = PLACEHOLDER.findall(self(key) + self(f"effect.{params.get('effect')}"))
        if finding.message and not params.keys() >= set(needed):
            return finding
        effect = f" {self('effect.' + params['effect'], **params)}" if "effect" in params else ""
        error = _sentence_for(finding)
        sentence = f"{self(error)} " if error else ""
        return replace(
            finding,
            message=sentence + self(key, **params) + effect if key in self else self._without_words(finding),
            hint=self.get(f"hint.{finding.code}", finding.hint, **finding.params),
        )

    def _without_words(self, finding: Finding) -> str:
        """Its stored message, if it has one of its own. A student is never shown a bare code."""
        general = ["", *(_bundled(lang)["unworded"] for lang in LANGUAGES)]
        return self("unworded") if finding.message in general else finding.message


def _sentence_for(finding: Finding) -> str | None:
    """The key of the one that explains its exception. It must be true of the line that is shown."""
    if finding.code not in ("raised", "syntax-error"):
        return None
    message = finding.params.get("message", "")
    key, last = error_key(finding.params.get("kind", ""), message), finding.traceback[-1:]
    shown_at_a_caller = finding.excerpt and any((each.cell, each.line) != (finding.cell, finding.line) for each in last)
    in_a_library = key == "error.attribute" and any(
        message.rstrip("'").rpartition("'")[2] not in each.text for each in last
    )
    return "raised-further-in" if finding.code == "raised" and (shown_at_a_caller or in_a_library) else key
