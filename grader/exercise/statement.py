"""An exercise's statement: a title, an introduction, and a section headed `## Title {#task_id}` for each task."""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import ExerciseError

HEADING = re.compile(r"^## +(.*?) *\{#(\w+)\} *$", re.M)


@dataclass
class Statement:
    title: str
    introduction: str
    sections: dict[str, tuple[str, str]]  # by task: title and text


def parse_statement(text: str, path: Path) -> Statement:
    head, *rest = HEADING.split(text)
    title, _, introduction = head.strip().partition("\n")
    if not title.startswith("# "):
        raise ExerciseError(f"{path}:1: a statement starts with its title, as `# Title`.")
    for at, heading in enumerate(HEADING.finditer(text)):
        if heading[2] in rest[1::3][:at]:
            line = text.count("\n", 0, heading.start()) + 1
            raise ExerciseError(f"{path}:{line}: an earlier section is for the task '{heading[2]}' too.")
    sections = {id: (name, body.strip()) for name, id, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True)}
    return Statement(title[2:].strip(), introduction.strip(), sections)
