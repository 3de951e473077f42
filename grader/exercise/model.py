"""What grading needs of an exercise."""

from dataclasses import dataclass, field
from pathlib import Path

from grader.core.model import Outline, Result
from grader.exercise.key import Key, PublicKey, draw_probes
from grader.exercise.reference import Reference
from grader.exercise.statement import Statement
from grader.exercise.task import Task

NOTEBOOK = "solution.ipynb"  # in an exercise's folder, in place of its statement and solution.py


@dataclass
class Exercise:
    outline: Outline
    tasks: list[Task]
    public: Path  # statement, data, translations and reading.py
    files: dict[str, bytes]  # put beside every submission
    preload: list[str]  # the libraries that a warm kernel holds
    given: list[str]  # the variables that the starter comes with
    reference: Reference | None = None  # a kit has none
    statements: dict[str, Statement] = field(default_factory=dict)  # by language
    lang: str = "en"  # the one that a kit was released in
    private_files: set[str] = field(default_factory=set)  # of `files`, those that students do not get

    @property
    def public_files(self) -> dict[str, bytes]:
        return {name: content for name, content in self.files.items() if name not in self.private_files}

    @property
    def name(self) -> str:
        return self.outline.name

    @property
    def hidden(self) -> list[Path]:
        """What no submission may see."""
        return [self.reference.path.parent] if self.reference else []

    def key(self, secret: str | None = None) -> PublicKey:
        return Key(self.tasks, {task.id: draw_probes(task, secret) for task in self.tasks}, self.reference)

    def rescored(self, result: Result) -> Result:
        """A kit applies its course's points and credits."""
        return result
