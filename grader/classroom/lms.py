"""Who handed a file in, read from the name that Canvas or Moodle gave it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

System = Literal["canvas", "moodle"]

# Canvas keeps the vowel signs of scripts such as Devanagari and Thai, which \w does not match.
CANVAS = re.compile(
    r"(?P<name>[\w\x80-\U0010ffff]*?)(?P<late>_LATE)?_(?P<id>[1-9]\d*)_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?")
MOST_UPLOADS_OF_A_LONE_STUDENT = 4
COUNTER = re.compile(r"(?<=.)-(?:\d{1,2}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?=(?:\.\w+)+$)")
REPORT_FORMATS = (".html", ".ipynb", ".py", ".zip", ".txt", ".md", ".json", ".pdf")  # the best first


class Account(Struct, frozen=True, omit_defaults=True):
    """A student as a learning system knows them."""

    system: System
    id: str
    name: str
    late: bool = False  # Canvas says so in the name; Moodle does not
    attachment: int = 0  # Canvas numbers files as they are uploaded
    report_attachment: int = 0  # the upload whose name Canvas will give the report
    report_suffix: str = ""


class Named(NamedTuple):
    account: Account
    file: str  # the student's own name for it; empty for a folder


def read_names(names: Iterable[str]) -> dict[str, Named]:
    """Those of one folder's names that a learning system made."""
    moodle, canvas = {}, {}
    for name in names:
        if found := MOODLE.fullmatch(name):
            moodle[name] = Named(Account("moodle", found["id"], found["name"]), found["file"] or "")
        elif found := CANVAS.fullmatch(name):
            account = Account("canvas", found["id"], found["name"], bool(found["late"]), int(found["attachment"] or 0))
            canvas[name] = Named(account, found["file"] or name.rpartition("_")[2])
    return moodle | (canvas if _numbered_by_canvas([named.account for named in canvas.values()]) else {})


def _numbered_by_canvas(accounts: list[Account]) -> bool:
    """Names such as s01_2026_10_work.ipynb and lab_1_4711_work.ipynb look the same, but their numbers repeat."""
    names = defaultdict(set)
    for account in accounts:
        names[account.id].add(account.name)
    attachments = [account.attachment for account in accounts if account.attachment]
    if len(names) == 1 and len(attachments) > MOST_UPLOADS_OF_A_LONE_STUDENT:
        return False
    # A few may repeat, as when a teacher has unpacked one student's zip where it lay.
    mostly_distinct = not attachments or 2 * len(set(attachments)) > len(attachments)
    return mostly_distinct and all(len(found) == 1 for found in names.values())


def without_counter(name: str) -> str:
    """Canvas renames a file that was uploaded before: work.py becomes work-1.py, and at last work-<uuid>.py."""
    return COUNTER.sub("", name, count=1)


def feedback_name(account: Account, suffix: str = ".html") -> str:
    """The name in a zip of feedback by which the system finds the student."""
    if account.system == "canvas":
        return f"{account.name}_{account.id}_{account.report_attachment or account.attachment}_feedback{suffix}"
    return f"{account.name.replace('_', ' ')}_{account.id}_assignsubmission_file_/feedback.html"
