"""The few pieces of markup that charts and diagrams share."""

from html import escape

from grader.core.text import visible


def escaped(text: str) -> str:
    return escape(visible(text))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def label(x: float, y: float, text: str, anchor: str = "middle", kind: str = "tc-tick") -> str:
    return f'<text class="{kind}" x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escaped(text)}</text>'


def image(width: float, height: float, description: str, body: str) -> str:
    return (
        f'<svg role="img" aria-label="{escaped(description)}" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'width="{width:.0f}" height="{height:.0f}" font-size="11" fill="currentColor">{body}</svg>'
    )


def figure(kind: str, title: str, body: str) -> str:
    return f'<figure class="{kind}"><figcaption>{escaped(title)}</figcaption>{body}</figure>'
