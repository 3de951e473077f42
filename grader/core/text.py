"""Make anyone's text safe to show, in a terminal, a page or an XML file."""

import re

# Control characters, overrides of the writing direction, and what UTF-8 or XML cannot hold.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
CODE_SPAN = re.compile(r"`([^`\n]+)`")


def visible(text: str) -> str:
    """`text` with each character that would act, rather than show, spelled as its escape."""
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
