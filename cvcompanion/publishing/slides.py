"""A chapter as slides: its question, each figure under its finding, and its advice."""

import base64
from collections.abc import Iterator
from html import escape

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from cvcompanion.publishing.cells import prose_of, records, without_solutions
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.runs import Run
from cvcompanion.publishing.templating import render

MARKDOWN = MarkdownIt().use(dollarmath_plugin, renderer=lambda tex, _: rf"\({escape(tex)}\)")


def slide_deck(run: Run, book_title: str) -> str:
    cells = without_solutions(run.notebook.cells)
    blocks = _blocks(cells)
    question = next((block for block in blocks if block.type == "blockquote"), None)
    short_answer = question and question.next_sibling
    advice = [
        _html(point)
        for section, block in _with_sections(blocks)
        if section == "In practice" and block.type == "bullet_list"
        for point in block.children
    ]
    return render(
        "slides.html",
        book_title=book_title,
        title=run.title,
        question=question and _html(*question.children),
        short_answer=_html(short_answer) if short_answer and short_answer.tag == "p" else None,
        figures=list(_figures(cells)),
        advice=advice,
    )


def _figures(cells: list[NotebookNode]) -> Iterator[dict[str, str]]:
    section = ""
    for cell in cells:
        sections = [heading for heading, _ in _with_sections(_blocks([cell])) if heading]
        section = sections[-1] if sections else section
        for figure in records([cell], "figure"):
            svg = base64.b64encode(figure["untitled_svg"].encode()).decode()
            yield {
                "section": MARKDOWN.renderInline(section),
                "title": MARKDOWN.renderInline(figure["title"]),
                "alt": figure["alt"],
                "address": f"data:image/svg+xml;base64,{svg}",
            }


def _blocks(cells: list[NotebookNode]) -> list[SyntaxTreeNode]:
    unlinked = resolve_links(prose_of(cells), "", {})
    return SyntaxTreeNode(MARKDOWN.parse(unlinked)).children


def _with_sections(blocks: list[SyntaxTreeNode]) -> Iterator[tuple[str, SyntaxTreeNode]]:
    section = ""
    for block in blocks:
        if block.tag == "h2":
            section = block.children[0].content
        yield section, block


def _html(*blocks: SyntaxTreeNode) -> str:
    tokens = [token for block in blocks for token in block.to_tokens()]
    return MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
