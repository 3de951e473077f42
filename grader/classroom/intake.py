"""Tells whose each file is, in whatever a teacher points at. docs/classroom.md gives the rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from grader.classroom.files import (
    CLASS_ZIP,
    MB,
    STUDENT_ZIP,
    File,
    RefusedZip,
    file_at,
    fit_name,
    list_folder,
    list_zip,
    not_a_device,
    shortened,
)
from grader.classroom.handin import MOST_MEGABYTES, HandIn, answers_among, listing, stem_of, without_wrapper
from grader.classroom.lms import REPORT_FORMATS, Account, read_names, without_counter
from grader.core.errors import GraderError
from grader.submission.choosing import CODE

LONGEST_STUDENT_BYTES = 180
IMPORT = re.compile(rb"(?:from|import) (\w+)")


def take_in(
    paths: Iterable[Path], names: Collection[str], ignored: Iterable[Path] = ()
) -> tuple[list[HandIn], list[str]]:
    """Each student's hand-in, and notices of whatever will not be graded. `names` are those the exercise asks for."""
    intake = _Intake(names, {path.resolve() for path in ignored})
    found = list(intake.in_paths(paths))
    for hand_in in found:
        hand_in.student = not_a_device(shortened(hand_in.student, LONGEST_STUDENT_BYTES))
        hand_in.prepare(names)
    for download in list(filter(_is_a_download, found)):
        found.remove(download)
        intake.notices.append(f"{download.student} not graded: it holds a whole class. Give it as a path of its own.")
    hand_ins = _told_apart(_latest_attempts(found))
    hand_ins.sort(key=lambda hand_in: hand_in.student)
    return hand_ins, intake.notices + [f"{one.student}: {notice}" for one in hand_ins for notice in one.notices]


class _Intake:
    def __init__(self, names: Collection[str], ignored: set[Path]) -> None:
        self.names, self.ignored = names, ignored
        self.notices: list[str] = []

    def in_paths(self, paths: Iterable[Path]) -> Iterator[HandIn]:
        loose: dict[Path, list[File]] = defaultdict(list)
        paths = list(dict.fromkeys(path.absolute() for path in paths))
        repos = {path for path in paths if (path / ".git").exists()}
        for given in paths:
            path, name = given.resolve(), fit_name(given.name)
            if not path.exists():
                raise GraderError(f"{given} does not exist.")
            if path in self.ignored:
                continue
            if path.is_dir():
                files = list(list_folder(path, self.ignored))
                is_a_students_repo = given in repos and (len(repos) > 1 or not self.is_class(files))
                if files and (read_names([name]) or is_a_students_repo):
                    loose[given.parent] += [file.at(name, *file.parts) for file in files]
                else:
                    yield from self.in_class(files, fit_name(path.name))
                continue
            file = file_at(path, name)
            files = list_zip(file, CLASS_ZIP) if file.suffix == ".zip" and not read_names([name]) else []
            if self.is_class(files):
                yield from self.in_class(files, stem_of(name))
            else:
                loose[given.parent].append(file)
        for folder, files in loose.items():
            yield from self.by_student(files, fit_name(folder.name))

    def is_class(self, files: list[File]) -> bool:
        """Whether these are several students' files, and not one's."""
        if any(read_names({file.parts[0] for file in level if file.parts}) for level in (files, _below(files))):
            return True
        answers = [file for file in files if file.suffix == ".ipynb" or (file.suffix == ".zip" and not _is_data(file))]
        if len(answers) < 2:
            code = answers_among([file for file in files if file.suffix in CODE and not file.link], self.names)
            # What one student imports says nothing of a file of that name in another's folder.
            count = Counter(stem_of(file.name) for file in code)
            imported = {name.decode() for file in code for name in IMPORT.findall(file.read())}
            answers += [file for file in code if stem_of(file.name) not in imported or count[stem_of(file.name)] > 1]
        return len({(file.parts[:-1], stem_of(file.name)) for file in answers}) > 1

    def in_class(self, files: list[File], origin: str) -> Iterator[HandIn]:
        """Go down into a folder or zip that holds the whole class, if there is one."""
        holders = {file.parts[0] for file in files if len(file.parts) > 1 or file.suffix in (*CODE, ".zip")}
        if len(holders) == 1 and not read_names(holders):
            inside = [file for file in files if file.parts[0] in holders]
            inside = _below(inside) or self.in_lone_zip(inside[0])
            if self.is_class(inside):
                if others := [file.name for file in files if file.parts[0] not in holders]:
                    self.notices.append(f"{listing(others)} not graded: the class is in {min(holders)}.")
                yield from self.in_class(inside, min(holders))
                return
        if not files:
            self.notices.append(f"{origin} holds no files.")
        yield from self.by_student(files, origin)

    @staticmethod
    def in_lone_zip(file: File) -> list[File]:
        if file.suffix != ".zip" or file.link:
            return []
        try:
            return list_zip(file, STUDENT_ZIP if file.members else CLASS_ZIP)
        except RefusedZip:
            return []  # it is taken for a student's zip, whose row gives the reason

    def by_student(self, files: list[File], origin: str) -> Iterator[HandIn]:
        named = read_names({file.parts[0] for file in files})
        plain: dict[str, list[File]] = defaultdict(list)
        uploads: dict[tuple[str, str], list[tuple[Account, File]]] = defaultdict(list)
        for file in files:
            top, *below = file.parts
            if top in named:
                account, own_name = named[top]
                parts = [own_name, *below] if own_name.strip(".") else below or [top]
                uploads[account.system, account.id].append((account, file.at(*parts)))
            else:
                plain[top if below else stem_of(top)].append(file)
        for student, own in plain.items():
            yield HandIn(student, without_wrapper(own), origin=origin)
        for own_uploads in uploads.values():
            yield _from_uploads(own_uploads, origin)


def _is_data(archive: File) -> bool:
    try:
        return not archive.link and all(file.suffix not in CODE for file in list_zip(archive, STUDENT_ZIP))
    except RefusedZip:
        return False


def _is_a_download(hand_in: HandIn) -> bool:
    named = read_names({file.parts[0] for file in hand_in.files})
    return hand_in.account is None and len({name.account.id for name in named.values()}) > 1


def _below(files: list[File]) -> list[File]:
    return [file.at(*file.parts[1:]) for file in files if len(file.parts) > 1]


def _from_uploads(uploads: list[tuple[Account, File]], origin: str) -> HandIn:
    uploads.sort(key=lambda upload: upload[0].attachment)
    account, files = uploads[-1][0], [file for _, file in uploads]
    hand_in = HandIn(f"{account.name}_{account.id}", [], account, origin, max(file.modified for file in files))
    if account.system == "canvas":
        hand_in.account = _with_report_target(account, uploads)
    hand_in.files = without_wrapper(_under_own_names(files, account.system == "canvas", hand_in.notices))
    return hand_in


def _with_report_target(account: Account, uploads: list[tuple[Account, File]]) -> Account:
    suffixes = {PurePosixPath(file.parts[0]).suffix.lower(): one.attachment for one, file in uploads if one.attachment}
    best = next((suffix for suffix in (*REPORT_FORMATS, *suffixes) if suffix in suffixes), "")
    return replace(account, report_attachment=suffixes.get(best, 0), report_suffix=best)


def _under_own_names(files: list[File], renamed: bool, notices: list[str]) -> list[File]:
    """The uploads, given oldest first, under the names that they had before Canvas `renamed` them."""
    versions: dict[str, list[File]] = defaultdict(list)
    for file in files:
        versions[without_counter(file.name) if renamed else file.name].append(file)
    kept: dict[str, File] = {}
    for name, found in versions.items():
        latest, spelt = found[-1], {file.name: file for file in found}
        if latest.suffix not in (*CODE, ".zip"):
            kept |= spelt  # data-1.csv may be its true name
        elif len(spelt) > 1 and name not in spelt and not _is_imported(stem_of(name), files):
            kept |= spelt  # a download holds one attempt, so part-1.py and part-2.py are two files
            continue
        elif len(found) > 1:
            notices.append(f"{name} was handed in more than once; the later one, {latest.name}, is graded.")
        kept[name] = latest.at(*name.split("/"))
    return list(kept.values())


def _is_imported(module: str, files: list[File]) -> bool:
    code = [file for file in files if file.suffix in CODE and not file.link and file.size <= MOST_MEGABYTES * MB]
    with suppress(RefusedZip):  # the student's own row will say so
        return any(module.encode() in IMPORT.findall(file.read()) for file in code)
    return False


def _latest_attempts(hand_ins: list[HandIn]) -> list[HandIn]:
    """One account in several downloads is one student, whose latest attempt counts, whole."""
    attempts = defaultdict(list)
    for order, one in enumerate(hand_ins):
        if one.account:
            attempts[one.account.system, one.account.id].append((one.account.attachment, one.downloaded, order))
    latest = []
    for found in attempts.values():
        *earlier, last = (hand_ins[order] for *_, order in sorted(found))
        last.earlier = [one for one in earlier if one.digest != last.digest]
        if origins := [one.origin for one in last.earlier]:
            last.notices.append(
                f"handed in more than once; the attempt in {last.origin} counts, not {listing(origins)}."
            )
        latest.append(last)
    return latest + [one for one in hand_ins if not one.account]


def _told_apart(hand_ins: list[HandIn]) -> list[HandIn]:
    """Without an account, two hand-ins of one name may be two people. Case is no difference on every system."""
    namesakes = defaultdict(list)
    for one in hand_ins:
        namesakes[one.student.casefold()].append(one)
    taken = {name for name, found in namesakes.items() if len(found) == 1}
    for found in namesakes.values():
        for one in found if len(found) > 1 else []:
            one.notices.append(f"{len(found)} hand-ins are called {one.student}; each is graded as its own student.")
            base = one.student = f"{shortened(one.origin, 60)}-{one.student}"
            count = 1
            while one.student.casefold() in taken:
                count += 1
                one.student = f"{base}-{count}"
            taken.add(one.student.casefold())
    return hand_ins
