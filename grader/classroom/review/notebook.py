"""A student's file as a marker reads it: its cells, with their saved outputs, figures and findings."""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from grader.core.model import Finding, Plot, Result
from grader.submission.choosing import suffix_of

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")
MOST_OUTPUT = 4000


@dataclass
class ShownCell:
    number: int | None  # None for a module
    is_code: bool
    source: str
    output: str = ""
    images: list[str] = field(default_factory=list)  # as data: addresses, in which no script runs
    plots: list[Plot] = field(default_factory=list)
    findings: dict[int, list[tuple[str, Finding]]] = field(default_factory=dict)  # by line, each with its task


def cells_of(name: str, content: bytes) -> list[ShownCell]:
    """Empty for a file that is neither a notebook nor a module."""
    try:
        notebook = json.loads(content)
        if notebook.get("nbformat", 4) < 4:
            import nbformat

            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        return [_shown(number, cell) for number, cell in enumerate(notebook["cells"], 1)]
    except Exception:  # whatever is wrong with it, its result says so
        return (
            [ShownCell(None, True, _lines(content.decode("utf-8-sig", "replace")))] if suffix_of(name) == ".py" else []
        )


def has_saved_images(content: bytes) -> bool:
    return any(cell.images or "data:image/" in cell.source for cell in cells_of("", content))


def annotate(cells: list[ShownCell], result: Result | None, plots: list[Plot], helper: str | None = None) -> None:
    """Put each finding on its line, and each figure under its cell. Line 0 stands for a whole cell."""
    by_number = {cell.number: cell for cell in cells}
    tasks = [("", result.findings), *((task.id, task.findings) for task in result.tasks)] if result else []
    for task, findings in tasks:
        for finding in findings:
            if finding.file == helper and (finding.cell or finding.line) and (cell := by_number.get(finding.cell)):
                line = finding.line or 0
                cell.findings.setdefault(line if line <= cell.source.count("\n") + 1 else 0, []).append((task, finding))
    for plot in plots if cells else []:
        by_number.get(plot.cell, cells[-1]).plots.append(plot)


def _shown(number: int, cell: dict[str, Any]) -> ShownCell:
    shown = ShownCell(number, cell["cell_type"] == "code", _lines("".join(cell.get("source") or "")))
    outputs = cell.get("outputs") or []
    texts = ["".join(output.get("text", "")) for output in outputs]
    texts += [f"{output['ename']}: {output.get('evalue')}" for output in outputs if "ename" in output]
    for bundle in [*(output.get("data") or {} for output in outputs), *(cell.get("attachments") or {}).values()]:
        if kind := next((kind for kind in IMAGE_TYPES if kind in bundle), None):
            shown.images.append(_address(kind, "".join(bundle[kind])))
        else:
            texts.append("".join(bundle.get("text/plain", "")))
    output = COLOUR_CODES.sub("", "\n".join(text.rstrip() for text in texts if text.strip()))
    shown.output = output[:MOST_OUTPUT] + ("…" if output[MOST_OUTPUT:] else "")
    return shown


def _address(kind: str, content: str) -> str:
    if content.lstrip().startswith("<"):  # a notebook holds SVG as text
        return f"data:{kind},{quote(content, errors='replace')}"
    return f"data:{kind};base64,{''.join(content.split())}"


def _lines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)
