"""What a check is asked, and what it answers. This imports nothing heavy, so that a command can start fast."""

from msgspec import Struct

from grader.core.model import POINTS_LOST, Outline, Result
from grader.core.settings import Settings


class CheckRequest(Struct, kw_only=True):
    file: str
    exercise: str | None = None  # by default, the one that the file answers
    lang: str | None = None  # by default, the starter's or the kit's; `settings.lang` is not read
    settings: Settings = Settings()
    data: dict[str, str] = {}


class Checked(Struct):
    result: Result  # as its author may see it
    outline: Outline


def exit_code(result: Result) -> int:
    if result.unreadable:
        return 2
    return 3 if result.with_status("ungraded") else int(bool(result.with_status(*POINTS_LOST)))
