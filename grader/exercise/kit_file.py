"""A kit's file: an exercise without its solution, and the key of its public probes, as compressed JSON."""

import gzip
import json
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from grader.core.errors import GraderError
from grader.core.model import FULL_MARKS, Finding, Outline, Result
from grader.exercise.key import Key
from grader.exercise.key_cache import KeyCache
from grader.exercise.model import Exercise
from grader.exercise.public_code import PublicCode, are_installed, hook_named
from grader.exercise.scheme import Scheme
from grader.exercise.task import Probe, Task, Variation
from grader.messages.words import Words
from grader.observer.values import decode, encode

FORMAT = 1
HOOKS = ("view", "match", "picture", "find")
LARGEST_MB = 500  # unpacked


@dataclass(kw_only=True)
class Kit(Exercise):
    starter: str  # its file's name
    scheme: Scheme
    probes: dict[str, list[Probe]] = field(repr=False)
    table: dict[str, Any] = field(repr=False)

    def key(self, secret: str | None = None) -> Key:
        if secret:
            raise GraderError("A kit's marks are provisional, and it has no further probes. Grade with its exercise.")
        return Key(self.tasks, self.probes, None, self.table)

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
    tasks = [_public_part(task, key, code) for task in exercise.tasks]  # a private hook is refused before the wait
    _fill(exercise, key)
    numbers: dict[str, int] = {}  # most values occur many times
    entries = {entry: numbers.setdefault(json.dumps(key.table[entry]), len(numbers)) for entry in sorted(key.table)}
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
        "tasks": tasks,
        "entries": entries,
        "values": [json.loads(value) for value in numbers],
    }
    return gzip.compress(json.dumps(record, separators=(",", ":")).encode(), mtime=0)


def _public_part(task: Task, key: Key, code: PublicCode) -> dict[str, Any]:
    variations = [replace(each, edits={}, written_at="") for each in task.variations if each.kind != "style"]
    return {
        **vars(replace(task, expect=None, clues=None, equivalent={}, written_at="")),
        **{role: code.name_of(getattr(task, role), task.written_at) for role in HOOKS},
        "variations": [vars(variation) for variation in variations],
        "probes": [[encode(probe.args), code.name_of(probe.view, task.written_at)] for probe in key.probes[task.id]],
    }


def _fill(exercise: Exercise, key: Key) -> None:
    """Work out every value that a judge can ask for."""
    cache = KeyCache(exercise, key)
    for task in exercise.tasks:
        if task.has_code:
            variants = [variant for mistakes in range(3) for variant in key.variants(task, mistakes)]
            for variant, case in product(variants, range(len(key.probes[task.id]) or 1)):
                key.expected(task, variant, case)
            key.clues(task)
    cache.save()


def load_kit(path: Path) -> Kit:
    words = Words("en")
    try:
        with gzip.open(path) as file:
            record = json.loads(file.read(LARGEST_MB * 2**20))
        words = Words(record.get("lang", "en"))
        if record["format"] != FORMAT or not are_installed(record["code"]):
            raise GraderError(words("kit.other_version", file=path))
        return _unpacked(record, path.parent)
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError, ImportError) as error:
        raise GraderError(words("kit.damaged", file=path, reason=error)) from error


def _unpacked(record: dict[str, Any], folder: Path) -> Kit:
    tasks, probes = [], {}
    for task in record["tasks"]:
        probes[task["id"]] = [Probe(tuple(decode(args)), hook_named(view)) for args, view in task.pop("probes")]
        task |= {role: hook_named(task.get(role)) for role in HOOKS}
        task["variations"] = [Variation(**variation) for variation in task["variations"]]
        tasks.append(Task(**task))
    return Kit(
        outline=msgspec.convert(record["outline"], Outline),
        tasks=tasks,
        public=folder,
        files={name: b64decode(content) for name, content in record["files"].items()},
        preload=record["preload"],
        given=record["given"],
        lang=record["lang"],
        starter=record["starter"],
        scheme=msgspec.convert(record["scheme"], Scheme),
        probes=probes,
        table={entry: record["values"][number] for entry, number in record["entries"].items()},
    )
