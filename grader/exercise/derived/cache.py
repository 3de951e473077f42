"""Keeps what running a notebook showed, so that the next command, and each worker, need not run it again."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec
import numpy as np
from platformdirs import user_cache_path

from grader.exercise.derived.record import Derivation

FILES_KEPT = 50


def cached(fingerprint: str, derive: Callable[[], Derivation]) -> Derivation:
    """A cache that cannot be read or written only costs time."""
    libraries = Path(np.__file__).parent.parent.stat().st_mtime_ns  # it changes when one is upgraded
    name = hashlib.sha256(f"{fingerprint} {libraries}".encode()).hexdigest()[:32]
    path = user_cache_path("thetacheck") / "notebooks" / f"{name}.json"
    with suppress(OSError, ValueError, msgspec.ValidationError):
        return msgspec.convert(json.loads(path.read_bytes()), Derivation, str_keys=True)
    text = json.dumps(msgspec.to_builtins(derive()))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.write(text)
        Path(file.name).replace(path)
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-FILES_KEPT]:
            old.unlink()
    return msgspec.convert(json.loads(text), Derivation, str_keys=True)
