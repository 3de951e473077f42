"""The small edits that let Python read a statement with a syntax error. None moves a line."""

import ast
import re
import warnings
from collections.abc import Iterator
from difflib import get_close_matches

TOKEN = re.compile(r"""#.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d+\.?\d*|\w+|[=!<>]=|=[<>]|<>|\*\*|&&|\|\||\S""")
LONGEST_LINE = 300
LINES_NEAR = 9  # Python may stumble after the slip, or at the bracket that it left open
LINES_IN_ALL = 400
# As text arrives from slides and PDFs.
PASTED = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'", "\u00d7": "*"}
    | {"\u00b7": "*", "\u00f7": "/", "\u00b2": "**2", "\u00a0": " ", "\u200b": "", "\t": "    "}
)
MEANT = {"=": ["=="], "=>": [">="], "=<": ["<="], "<>": ["!="], "&&": ["and"], "||": ["or"], ";": [":", ","]}
MEANT |= {")": ["]", "}"], "]": [")", "}"], "}": [")", "]"], "elseif": ["elif"], "else": ["elif"]}
KEYWORDS = ["def", "return", "for", "while", "import", "lambda", "else", "elif", "from", "class"]


def _error_in(source: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError()
    return None


def readable_forms(source: str) -> Iterator[str]:
    """Those that differ in meaning, the likeliest first."""
    lines, seen = source.split("\n"), set()
    if not (error := _error_in(source)) or not error.lineno or len(lines) > LINES_IN_ALL:
        return
    for edited in _edited(lines, min(error.lineno, len(lines)) - 1):
        if not _error_in(text := "\n".join(edited)) and (meaning := ast.dump(ast.parse(text))) not in seen:
            seen.add(meaning)
            yield text


def _edited(lines: list[str], wrong: int) -> Iterator[list[str]]:
    yield [line.translate(PASTED) for line in lines]
    if "lambda" in lines[wrong]:  # the usual name of a penalty
        yield [re.sub(r"\blambda\b", "lambda_", line) for line in lines]
    written = [at for at, line in enumerate(lines) if line.strip() and len(line) <= LONGEST_LINE]
    near = sorted(written, key=lambda at: abs(at - wrong))[:LINES_NEAR]
    for kind in _ended, _indented, _respelt, _shortened, _added_to:
        for at in near:
            yield from ([*lines[:at], line, *lines[at + 1 :]] for line in kind(lines[at], lines[:at]))


def _tokens(line: str) -> list[re.Match[str]]:
    return [each for each in TOKEN.finditer(line) if not each[0].startswith("#")]


def _ended(line: str, _above: list[str]) -> Iterator[str]:
    for last in _tokens(line)[-1:]:
        yield from (line[: last.end()] + mark + line[last.end() :] for mark in ":,)]}")


def _indented(line: str, above: list[str]) -> Iterator[str]:
    depths = [len(each) - len(each.lstrip()) for each in reversed(above) if each.strip()] or [0]
    return (" " * depth + line.lstrip() for depth in dict.fromkeys([depths[0], depths[0] + 4, *depths]))


def _respelt(line: str, _above: list[str]) -> Iterator[str]:
    yield re.sub(r"\belse if\b", "elif", line)
    yield re.sub(r"\bprint (.*)", r"print(\1)", line)
    for token in _tokens(line):
        for meant in MEANT.get(token[0]) or get_close_matches(token[0].lower(), KEYWORDS, 1):
            yield line[: token.start()] + meant + line[token.end() :]


def _added_to(line: str, _above: list[str]) -> Iterator[str]:
    ends = [each.end() for each in reversed(_tokens(line))]
    return (line[:end] + mark + line[end:] for mark in ",)]}*\"'([" for end in ends)


def _shortened(line: str, _above: list[str]) -> Iterator[str]:
    marks = (each for each in reversed(_tokens(line)) if each[0] in {*"()[]{},.:;=+-*/\"'\\"})
    unfinished = line.rstrip()[-1:] in {*"=+-*/"}
    return (line[: each.start()] + line[each.end() :] for each in marks if not unfinished)
