"""How submissions are run and judged."""

from collections.abc import Iterable

from msgspec import Struct

from grader.core.errors import GraderError

LANGUAGES = ("en", "es", "it")


class Limits(Struct, frozen=True, kw_only=True):
    """What one submission may use. Each is far above what the exercises need."""

    cell_seconds: float = 30
    probe_seconds: float = 5
    total_seconds: float = 120
    memory_mb: int = 2048
    processes: int = 64
    disk_mb: int = 256
    output_chars: int = 100_000
    value_items: int = 500_000
    value_depth: int = 50
    reply_mb: int = 64
    notebook_mb: int = 50
    cells: int = 2000


class Settings(Struct, frozen=True, kw_only=True):
    limits: Limits = Limits()
    lang: str = "en"
    sandbox: bool = True  # wherever the machine has one
    warm: bool = True  # fork kernels from a process that holds the imports, wherever the machine can
    search: bool = True  # look for the line of each mistake
    free_form: bool = False  # a right answer gets full marks whatever its name and form
    secret: str | None = None  # a course secret, from which further probes are drawn
    figures: bool = False  # put every figure that the submission drew into its result


def require_language(lang: str, further: Iterable[str] = ()) -> None:
    """`further` are those that an exercise has words in."""
    if lang not in (known := dict.fromkeys([*LANGUAGES, *sorted(further)])):
        raise GraderError(f"There is no language '{lang}'. The languages are {', '.join(known)}.")
