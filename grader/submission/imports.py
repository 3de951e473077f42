"""Which libraries a submission seems to use. It is read as text: a miss only costs the time of a later import."""

import re
from collections.abc import Iterable

from grader.submission.reader import Submission

COMMON = ("pandas", "matplotlib.pyplot", "seaborn")  # worth preloading, whatever the exercise's solution imports
ALSO_BY = {"matplotlib": {"matplotlib", "plot", "hist", "seaborn", "pylab"}}


def libraries_used(submission: Submission, offered: Iterable[str]) -> list[str]:
    words = {"numpy", *re.findall(r"\w+", "\n".join(submission.texts.values()))}  # the observer needs numpy

    def used(module: str) -> bool:
        parts = module.split(".")
        return {*parts} <= words or bool(ALSO_BY.get(parts[0], set()) & words)

    return list(filter(used, dict.fromkeys([*offered, *COMMON])))
