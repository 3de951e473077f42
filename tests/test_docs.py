"""The reference lists just what exists, and every link in the docs leads somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

import grader
from grader.cli import build_app
from grader.messages.words import LOCALE, read_catalogue

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", "CONTRIBUTING.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
COMMANDS = get_command(build_app()).commands


def table_under(heading):
    """The cells of each row of the reference's first table after this heading."""
    text = (ROOT / "docs" / "reference.md").read_text("utf-8").partition(f"# {heading}\n")[2]
    rows = re.search(r"(?:^\|.*\n)+", text, re.M)[0].splitlines()[2:]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows]


def test_the_reference_has_every_command():
    assert [usage.strip("`").split()[1] for usage, _ in table_under("Commands")] == list(COMMANDS)


def test_the_reference_has_every_option_of_every_command():
    listed, options = set(), []
    for names, commands, _ in table_under("Options"):
        options = re.findall(r"--[\w-]+", names) or options  # a row without names goes on from the one above
        listed |= {(command, option) for command in commands.split(", ") for option in options}
    assert listed == {
        (name, option)
        for name, command in COMMANDS.items()
        for parameter in command.params
        for option in [*parameter.opts, *parameter.secondary_opts]
        if option.startswith("--")
    }


def test_the_reference_has_every_name_of_the_api():
    assert {re.match(r"`(\w+)", usage)[1] for usage, _ in table_under("Python API")} == set(grader.__all__)


def test_the_reference_has_every_finding_code():
    keys = [key for path in (LOCALE / "en").glob("*.po") for key in read_catalogue(path)]
    listed = {code for _, codes in table_under("Finding codes") for code in re.findall(r"`([a-z\d-]+)`", codes)}
    assert listed == {key.removeprefix("finding.") for key in keys if key.startswith("finding.")}


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    titles = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    inline = [child for token in tokens_of(page) for child in token.children or []]
    for link in filter(None, (token.attrGet("href") or token.attrGet("src") for token in inline)):
        parts = urlsplit(link)
        target = page.parent / unquote(parts.path) if parts.path else page
        if not parts.scheme and (not target.exists() or parts.fragment and parts.fragment not in anchors_of(target)):
            yield link


@pytest.mark.parametrize("page", PAGES)
def test_no_link_is_broken(page):
    assert list(broken_links(ROOT / page)) == []


def test_broken_links_are_found(tmp_path):
    (tmp_path / "a.md").write_text("# One `b.c`\n\n[x](#one-bc) [x](a.md#two)\n\n| x |\n|-|\n| ![x](b.png) |\n")
    assert list(broken_links(tmp_path / "a.md")) == ["a.md#two", "b.png"]
