"""A kit's file: an exercise without its solution, and the key of its public probes, as compressed JSON."""

import gzip
import json
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from grader.core.errors import GraderError
from grader.core.model import FULL_MARKS, Finding, Outline, Result
from grader.exercise.key import Key, PublicKey
from grader.exercise.key_cache import KeyCache
from grader.exercise.model import Exercise
from grader.exercise.public_code import PublicCode, are_installed
from grader.exercise.public_task import PublicTask, public_task
from grader.exercise.scheme import Scheme
from grader.exercise.task import Probe
from grader.messages.words import Words

FORMAT = 2
FORMATS_READ = (1, 2)
LARGEST_MB = 500  # unpacked


@dataclass(kw_only=True)
class Kit(Exercise):
    starter: str  # its file's name
    scheme: Scheme
    probes: dict[str, list[Probe]] = field(repr=False)
    table: dict[str, Any] = field(repr=False)

    def key(self, secret: str | None = None) -> PublicKey:
        if secret:
            raise GraderError("A kit's marks are provisional, and it has no further probes. Grade with its exercise.")
        return PublicKey(self.tasks, self.probes, self.table)

    def rescored(self, result: Result) -> Result:
        result = self.scheme.apply(result)
        accepted = {task.id for task in result.with_status(*FULL_MARKS)}
        for task in result.tasks:
            if task.provisional and task.root in accepted:  # so there is nothing to fix first
                task.findings = [Finding(code="kit-cannot-follow", params={"task": str(task.root)}, credit=0.0)]
                task.root = None
        return result


def pack(exercise: Exercise, code: PublicCode, scheme: Scheme, lang: str, starter: str) -> bytes:
    key = exercise.key()
    assert isinstance(key, Key)
    tasks = [public_task(task, key.probes[task.id], code) for task in exercise.tasks]  # refuses before the wait
    cache = KeyCache(exercise, key)
    table = key.public_table()
    cache.save()
    numbers: dict[str, int] = {}  # most values occur many times
    entries = {entry: numbers.setdefault(json.dumps(value), len(numbers)) for entry, value in table.items()}
    record = {
        "format": FORMAT,
        "lang": lang,
        "starter": starter,
        "code": code.digests(),
        "scheme": {
            "skip": scheme.skip,
            "points": scheme.points,
            "credit": scheme.credit,
            "free_form": scheme.free_form,
        },
        "outline": msgspec.to_builtins(scheme.outline(exercise.outline)),
        "files": {name: b64encode(content).decode() for name, content in exercise.files.items()},
        "preload": exercise.preload,
        "given": exercise.given,
        "tasks": msgspec.to_builtins(tasks),
        "entries": entries,
        "values": [json.loads(value) for value in numbers],
    }
    return gzip.compress(json.dumps(record, separators=(",", ":")).encode(), mtime=0)


def load_kit(path: Path) -> Kit:
    words = Words("en")
    try:
        with gzip.open(path) as file:
            record = json.loads(file.read(LARGEST_MB * 2**20))
        words = Words(record.get("lang", "en"))
        if record["format"] not in FORMATS_READ or not are_installed(record["code"]):
            raise GraderError(words("kit.other_version", file=path))
        return _unpacked(record, path.parent)
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError, ImportError) as error:
        raise GraderError(words("kit.damaged", file=path, reason=error)) from error


def _unpacked(record: dict[str, Any], folder: Path) -> Kit:
    tasks = msgspec.convert(record["tasks"], list[PublicTask])
    return Kit(
        outline=msgspec.convert(record["outline"], Outline),
        tasks=[task.for_judging() for task in tasks],
        public=folder,
        files={name: b64decode(content) for name, content in record["files"].items()},
        preload=record["preload"],
        given=record["given"],
        lang=record["lang"],
        starter=record["starter"],
        scheme=msgspec.convert(record["scheme"], Scheme),
        probes={task.id: task.decoded_probes() for task in tasks},
        table={entry: record["values"][number] for entry, number in record["entries"].items()},
    )
