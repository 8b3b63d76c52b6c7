"""Markdown and HTML, and blocks of each that nothing inside them can break out of."""

import re
from html import escape
from itertools import pairwise

from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MARKDOWN = (
    MarkdownIt()
    .use(deflist_plugin)
    .use(dollarmath_plugin, renderer=lambda tex, _: rf"\({escape(tex)}\)")
)


def fenced(language: str, text: str) -> str:
    longest = max((len(ticks) for ticks in re.findall(r"`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def raw_html(html: str) -> str:
    return fenced("{raw} html", f"\n{html}")


def folded(summary: str, css_class: str, blocks: list[str]) -> list[str]:
    opening = f'<details class="{css_class}"><summary>{summary}</summary>'
    return [raw_html(opening), *blocks, raw_html("</details>")]


def scrolling(table_html: str) -> str:
    return raw_html(f'<div class="cvc-table">{table_html}</div>')


def as_html(markdown: str) -> str:
    """For a line that goes inside raw HTML, where Markdown is not read."""
    return MARKDOWN.renderInline(markdown)


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text).strip("-").lower()


def find_title(markdown: str) -> tuple[str, int]:
    """The first top-level heading, if any, and the number of lines down to its end."""
    for opening, words in pairwise(MARKDOWN.parse(markdown)):
        if opening.type == "heading_open" and opening.tag == "h1" and opening.map:
            return words.content, opening.map[1]
    return "", 0


def from_jupyter(markdown: str) -> str:
    """Sphinx allows a rule in fewer places than Jupyter does, and has anchors in lower case."""
    lines = markdown.split("\n")
    for token in MARKDOWN.parse(markdown):
        if token.type == "hr" and token.level == 0 and token.map:
            lines[token.map[0]] = "\n<hr>\n"
    return re.sub(r"\]\(#[^()\s]+\)", lambda link: link[0].lower(), "\n".join(lines))
