"""Turns a notebook cell into plain Python with the same line numbers."""

import re
import textwrap

# These only measure or hide what the code below them does.
TRANSPARENT_CELL = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b.*")
TRANSPARENT_LINE = re.compile(r"^([ \t]*(?:[\w, ]+=[ \t]*)?)%time[ \t]+", re.M)
# These set up the student's own machine.
IDLE_LINE = re.compile(
    r"^([ \t]*)(?:[!%][ \t]*(?:\S+ -m )?(?:pip3?|conda|mamba|uv|apt(?:-get)?|grader|pytest)\b"
    r"|%(?:matplotlib|load_ext|reload_ext|autoreload|config|timeit|pinfo2?)\b|pip3? install\b).*",
    re.M,
)
RESET_LINE = re.compile(r"^([ \t]*)%reset[ \t]*$", re.M)


def as_python(cell: str) -> str:
    """For a cell that is not Python as it stands. What IPython must do itself becomes a call to IPython."""
    from IPython.core.inputtransformer2 import TransformerManager

    cell = TRANSPARENT_CELL.sub(r"\1", cell)
    cell = RESET_LINE.sub(r"\1%reset -f", TRANSPARENT_LINE.sub(r"\1", IDLE_LINE.sub(r"\1pass", cell)))
    lines = textwrap.dedent(cell).split("\n")
    blank = next((number for number, line in enumerate(lines) if line.strip()), 0)
    try:
        return "\n" * blank + TransformerManager().transform_cell("\n".join(lines[blank:]))
    except (SyntaxError, RuntimeError):
        return cell
