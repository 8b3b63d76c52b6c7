"""Markdown and HTML, and blocks of each that nothing inside them can break out of."""

import re
from html import escape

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
