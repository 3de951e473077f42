"""Two hierarchies of boxes, side by side.

Small ones fan out from the top, as on a blackboard. Larger ones are indented like folders, which stays readable on a
phone however many boxes there are.
"""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.core.text import visible
from grader.messages.words import Words
from grader.pictures import Box, Diagram
from grader.reports.drawing.svg import escaped, figure, image, label

CHAR_WIDTH, LINE_HEIGHT, PADDING = 6.65, 14, 6
GAP, DROP, INDENT = 8, 18, 16
WIDEST_FAN = 410
MOST_CHARS, MOST_LINES = 20, 6
DEEPEST, MOST_BOXES = 6, 80
PLAIN_BOX = 'stroke-opacity=".35" fill-opacity=".04"'


@dataclass
class Node:
    lines: list[str]
    marked: bool = False
    flag_lines: int = 0  # how many of the last lines say that the box is marked
    below: "list[Node]" = field(default_factory=list)
    x: float = 0
    y: float = 0

    def __post_init__(self) -> None:
        self.width = max(map(len, self.lines), default=1) * CHAR_WIDTH + 2 * PADDING
        self.height = max(1, len(self.lines)) * LINE_HEIGHT + PADDING + 2

    def all(self) -> "Iterator[Node]":
        yield self
        for node in self.below:
            yield from node.all()


def draw_diagram(diagram: Diagram, words: Words) -> str:
    sides = {
        "student": _nodes(diagram.student, words, "✗ " + words("picture.marked_student")),
        "reference": _nodes(diagram.reference, words, "✓ " + words("picture.marked_reference")),
    }
    fan = all(_fan_width(top) <= WIDEST_FAN for top in sides.values())
    panels = "".join(_panel(role, top, fan, words) for role, top in sides.items())
    return figure("tc-diagram", words(diagram.title), f'<div class="tc-sides">{panels}</div>')


def _nodes(top: Box, words: Words, flag: str) -> Node:
    """Boxes with their text wrapped. Whatever lies past the limits becomes an ellipsis."""
    room = MOST_BOXES

    def node_of(box: Box, depth: int) -> Node:
        nonlocal room
        room -= 1
        lines = [part for line in box.lines[:MOST_LINES] for part in _wrapped(words(line))]
        flag_lines = _wrapped(flag) if box.marked else []
        if len(lines) > MOST_LINES or len(box.lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = ["…"]
        node = Node(lines + flag_lines, box.marked, len(flag_lines))
        for child in box.below:
            if depth == DEEPEST or room <= 0:
                node.below.append(Node(["…"]))
                break
            node.below.append(node_of(child, depth + 1))
        return node

    return node_of(top, 0)


def _wrapped(line: str) -> list[str]:
    line = visible(line[: MOST_CHARS * MOST_LINES + 1])
    return [line] if len(line) <= MOST_CHARS else textwrap.wrap(line, MOST_CHARS, break_on_hyphens=False)


def _fan_width(node: Node) -> float:
    return max(node.width, sum(_fan_width(child) + GAP for child in node.below) - GAP)


def _fan_out(node: Node, left: float, top: float) -> str:
    """Place a node above those below it, and give the lines that join them."""
    width = _fan_width(node)
    node.x, node.y = left + (width - node.width) / 2, top
    widths = [_fan_width(child) for child in node.below]
    left += (width - sum(widths) - GAP * (len(widths) - 1)) / 2
    links = ""
    for child, child_width in zip(node.below, widths, strict=True):
        links += _fan_out(child, left, top + node.height + DROP)
        links += f"M{node.x + node.width / 2:.1f} {top + node.height}L{left + child_width / 2:.1f} {child.y}"
        left += child_width + GAP
    return links


def _indent(top: Node) -> str:
    """Place each node on a row of its own, and give the lines that join them."""
    top.x, y = 1, 1.0
    for node in top.all():
        node.y, y = y, y + node.height + 5
        for child in node.below:
            child.x = node.x + INDENT
    return "".join(
        f"M{node.x + INDENT / 2} {node.y + node.height}V{child.y + child.height / 2}H{child.x}"
        for node in top.all()
        for child in node.below
    )


def _panel(role: str, top: Node, fan: bool, words: Words) -> str:
    links = _fan_out(top, 1, 1) if fan else _indent(top)
    nodes = list(top.all())
    width, height = max(node.x + node.width for node in nodes) + 2, max(node.y + node.height for node in nodes) + 2
    name = words(f"picture.{role}")
    description = f"{name}: " + "; ".join(", ".join(node.lines) for node in nodes)
    body = f'<path d="{links}" fill="none" stroke="currentColor" opacity=".45"/>'
    body += "".join(_box(node, role) for node in nodes)
    heading = f'<div class="tc-side tc-{role}">{escaped(name)}</div>'
    return f'<div style="flex-basis:{width * 0.8:.0f}px">{heading}{image(width, height, description, body)}</div>'


def _box(node: Node, role: str) -> str:
    pen = f'class="tc-{role}" stroke-width="2" fill-opacity=".12"' if node.marked else PLAIN_BOX
    parts = [
        f'<rect x="{node.x:.1f}" y="{node.y}" width="{node.width:.1f}" height="{node.height}" rx="5" '
        f'fill="currentColor" stroke="currentColor" {pen}/>'
    ]
    for row, line in enumerate(node.lines):
        kind = f"tc-flag tc-{role}" if row >= len(node.lines) - node.flag_lines else "tc-words"
        parts.append(label(node.x + node.width / 2, node.y + (row + 1) * LINE_HEIGHT + 1, line, kind=kind))
    return "".join(parts)
