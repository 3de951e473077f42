"""One student's files: which are run, and which lie beside them."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from grader.classroom.files import MB, STUDENT_ZIP, File, RefusedZip, list_zip
from grader.classroom.lms import Account
from grader.core.model import Finding
from grader.submission.choosing import CODE, likely_answers

MOST_MEGABYTES = 100
MOST_FILES = 1000
MOST_CANDIDATES = 4
MOST_ZIPS = 20


@dataclass
class HandIn:
    student: str
    files: list[File]
    account: Account | None = None
    origin: str = ""  # the folder or zip that it came in
    downloaded: float = 0.0  # by the download's own dates, not those within a student's zip
    candidates: list[str] = field(default_factory=list)  # each is graded, and the best one counts
    digest: str = ""
    refusal: Finding | None = None  # why nothing can be run
    notices: list[str] = field(default_factory=list)
    earlier: list["HandIn"] = field(default_factory=list)  # the same student's, in other downloads of this run

    def prepare(self, names: Collection[str]) -> None:
        """Look into the files. `names` are the functions and variables that the exercise asks for."""
        self._leave_out([file for file in self.files if file.link], "links are not followed", "link-only")
        self._open_zips()
        self._keep_within_limits()
        try:
            self._choose(names)
            self.digest = _digest(self.files)
        except RefusedZip as error:
            self._refuse(error)
            self.files, self.candidates = [], []
        if self.refusal and not any(file.suffix in CODE for file in self.files):
            self.candidates = []

    def _refuse(self, error: RefusedZip) -> None:
        self.notices.append(str(error))
        self.refusal = Finding(code=f"zip-{error.reason}", params={"file": error.name})

    def _leave_out(self, files: list[File], why: str, code: str) -> None:
        if files:
            self.notices.append(f"{listing([file.name for file in files])} left out: {why}.")
            self.refusal = Finding(code=code, params={"file": files[0].name})
            unwanted = set(files)
            self.files = [file for file in self.files if file not in unwanted]

    def _open_zips(self) -> None:
        """Put each zip's files in its place. One that holds no code is data, and stays as it is."""
        waiting = [file for file in self.files if file.suffix == ".zip"]
        room = STUDENT_ZIP  # shared by all of this student's zips
        for _ in range(MOST_ZIPS):
            if not waiting:
                break
            archive = waiting.pop()
            try:
                inside = without_wrapper(list_zip(archive, room))
            except RefusedZip as error:
                self._refuse(error)
                self.files.remove(archive)
                continue
            holds_code = any(file.suffix in (*CODE, ".zip") for file in inside)
            if inside and (holds_code or len(self.files) == 1):
                self.files.remove(archive)
                place = archive.parts[:-1]
                taken = {file.parts[: len(place) + 1] for file in self.files}
                if any((*place, file.parts[0]) in taken for file in inside):
                    place = archive.parts
                inside = [file.at(*place, *file.parts) for file in inside]
                self.files += inside
                megabytes = sum(file.size for file in inside) // MB
                room = replace(room, megabytes=room.megabytes - megabytes, files=room.files - len(inside))
                waiting += [file for file in inside if file.suffix == ".zip"]

    def _keep_within_limits(self) -> None:
        room, excess = MOST_MEGABYTES * MB, []
        for count, file in enumerate(sorted(self.files, key=lambda file: (file.suffix not in CODE, file.size))):
            if count >= MOST_FILES or file.size > room:
                excess.append(file)
            else:
                room -= file.size
        self._leave_out(excess, f"one student may hand in {MOST_FILES:,} files and {MOST_MEGABYTES} MB", "past-limit")

    def _choose(self, names: Collection[str]) -> None:
        code = [file for file in self.files if file.suffix in CODE]
        others = sorted(self.files, key=lambda file: file.suffix != ".json")  # browsers save notebooks as .json
        chosen = answers_among(code, names)[:MOST_CANDIDATES] if code else others[:1]
        self.candidates = [file.name for file in chosen]
        folders = {file.parts[:-1] for file in chosen}
        beside = {file for file in self.files if any(file.parts[: len(folder)] == folder for folder in folders)}
        documents = (".ipynb", ".pdf", ".docx", ".html")
        unused = [
            file for file in self.files if file not in chosen and (file not in beside or file.suffix in documents)
        ]
        if unused:
            self.notices.append(
                f"{listing([file.name for file in unused])} not graded: the answer is {' or '.join(self.candidates)}."
            )
        self.files = [file for file in self.files if file in beside]


def answers_among(code: list[File], names: Collection[str]) -> list[File]:
    if len(code) < 2:
        return code
    small = {file.name: file for file in code if file.size <= MOST_MEGABYTES * MB and not file.link}
    return [small[name] for name in likely_answers(small, lambda name: small[name].read(), names)]


def without_wrapper(files: list[File]) -> list[File]:
    """Drop the folders that hold everything."""
    while files and all(len(file.parts) > 1 and file.parts[0] == files[0].parts[0] for file in files):
        files = [file.at(*file.parts[1:]) for file in files]
    return files


def stem_of(name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)(?<=\.ipynb)\.txt$", "", name)).stem


def listing(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _digest(files: list[File]) -> str:
    digest = hashlib.sha256()
    for file in sorted(files, key=lambda file: file.parts):
        digest.update(file.name.encode() + b"\0" + hashlib.sha256(file.read()).digest())
    return digest.hexdigest()
