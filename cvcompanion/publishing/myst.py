"""Blocks of MyST Markdown that nothing inside them can break out of."""

import re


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
