"""Chooses the answer among one student's files."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePosixPath

CODE = (".ipynb", ".py")
CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "venv", "site-packages", "Thumbs.db", "desktop.ini"}
# In a notebook's JSON a name may follow an escaped line break.
WORD = re.compile(rb"(?:\\n)?(\w+)")
DEFINED = re.compile(rb"\b(?:def|class) +(\w+)|\b(\w+) *=(?!=)")


def suffix_of(name: str) -> str:
    """In lower case. Browsers add `.txt` to a notebook that they save."""
    return PurePosixPath(re.sub(r"(?<=\.ipynb)\.txt$", "", name.lower())).suffix


def is_clutter(part: str) -> bool:
    """Whoever has only one name is often enrolled as ". Name", and that is no hidden file."""
    return (part.startswith((".", "~$")) and not part.startswith(". ")) or part in CLUTTER


def likely_answers(files: Iterable[str], read: Callable[[str], bytes], names: Collection[str]) -> list[str]:
    """The files that use at least half as many of the exercise's `names` as any does, the likeliest first.

    They are weighed as text, so that a damaged file is still chosen, and its result says what is wrong with it.
    """
    wanted, used, defined = {name.encode() for name in names}, {}, {}
    for file in files:
        content = read(file)
        used[file] = len(wanted.intersection(WORD.findall(content)))
        defined[file] = len(wanted.intersection(map(b"".join, DEFINED.findall(content))))
    most = max(used.values(), default=0)
    likely = [file for file in used if 2 * used[file] >= most]
    return sorted(likely, key=lambda file: (-used[file], suffix_of(file) != ".ipynb", -defined[file], file))
