"""What a student sees in a kit: the starter, the statement and the README."""

from dataclasses import replace
from pathlib import Path

from grader.exercise.model import Exercise
from grader.exercise.scheme import Scheme
from grader.messages.words import Words
from grader.starter.writing import as_module, as_notebook, pieces, with_checks

TEMPLATES = Path(__file__).with_name("templates")


def template(name: str) -> bytes:
    """With Unix line endings, whatever a checkout made of them."""
    return (TEMPLATES / name).read_text("utf-8").encode()


def as_set(exercise: Exercise, scheme: Scheme) -> Exercise:
    """Without the tasks that the course skips, unless another task builds on them."""
    wanted = {id for task in exercise.tasks if task.id not in scheme.skip for id in [task.id, *task.needs]}
    return replace(exercise, tasks=[task for task in exercise.tasks if task.id in wanted])


def statement(exercise: Exercise, lang: str) -> str:
    return "\n\n".join(text for kind, text in pieces(exercise, lang) if kind == "markdown") + "\n"


def starter(exercise: Exercise, scheme: Scheme, lang: str, module: bool) -> str:
    if module:
        return as_module(pieces(exercise, lang), lang)
    return as_notebook(exercise, with_checks(exercise, lang, scheme.skip), lang)


def readme(exercise: Exercise, scheme: Scheme, lang: str, starter: str, uploads: list[str]) -> str:
    words = Words(lang, exercise.outline)
    tasks = scheme.outline(exercise.outline).tasks
    example = next((task.id for task in tasks if not task.manual), tasks[0].id)
    notebook = starter.endswith(".ipynb")
    checks = [
        *([(f'grader.check("{example}")', "kit.in_notebook")] if notebook else []),
        (f"grader check {starter}", "kit.whole_file"),
        ("pytest", "kit.pytest"),
        ("git push", "kit.push"),
    ]
    blocks = [
        f"# {words('title')}",
        words("kit.introduction", starter=starter),
        f"## {words('kit.set_up')}",
        words("kit.install"),
        "```sh\npython -m pip install -r requirements.txt\n```",
        *([words("kit.editor")] if notebook else []),
        f"## {words('kit.check')}",
        "\n".join(f"- `{command}` {words(key)}" for command, key in checks),
        words("kit.marks"),
    ]
    if notebook:
        files = ", ".join(f"`{name}`" for name in uploads)
        blocks += ["## Colab", words("kit.colab", files=files), "```\n%pip install -q -r requirements.txt\n```"]
    return "\n\n".join(blocks) + "\n"
