"""A chapter as slides: its question, each figure under its finding, its answer and its advice."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import pairwise

from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode

from cvcompanion.publishing.book import Book
from cvcompanion.publishing.cells import is_withheld, prose_of, records, without_solutions
from cvcompanion.publishing.figure_blocks import Shown, shown_figures
from cvcompanion.publishing.glossary import TEX, Entry, read_glossary, symbols_in
from cvcompanion.publishing.images import data_address
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.myst import MARKDOWN, as_html
from cvcompanion.publishing.runs import Run
from cvcompanion.publishing.templating import render

MOST_POINTS = 4  # on one slide


def slide_deck(run: Run, book: Book) -> str:
    """The answer comes after the figures, so that a class can guess first."""
    cells = [cell for cell in without_solutions(run.notebook.cells) if not is_withheld(cell)]
    blocks = _blocks(cells)
    quote = next((block for block in blocks if block.type == "blockquote"), None)
    reply = quote and quote.next_sibling
    question = _html(*quote.children) if quote else ""
    short_answer = _html(reply) if reply and reply.tag == "p" else ""
    advice = [
        _html(point)
        for section, block in _with_sections(blocks)
        if section == "In practice" and block.type == "bullet_list"
        for point in block.children
    ]
    denied = [as_html(each["claim"]) for each in records(cells, "finding") if not each["holds"]]
    shown = list(shown_figures(cells).values())
    figures = [_figure_slide(each) for each in shown]
    words = [question, short_answer, *advice, *denied, *(each["title"] for each in figures)]
    # Matplotlib draws text as shapes, and names each label in a comment.
    labels = re.findall("<!--(.+?)-->", "".join(each.figure["wide"]["svg"] for each in shown))
    return render(
        "slides.html",
        book_title=book.title,
        title=run.title,
        question=question,
        notation=_evenly(_notation(unescape(" ".join(words)), labels, read_glossary(book)), 5),
        figures=figures,
        short_answer=short_answer,
        denied=_evenly(denied, MOST_POINTS),
        advice=_evenly(advice, MOST_POINTS),
    )


def _figure_slide(shown: Shown) -> dict[str, str]:
    title = escape(shown.figure["title"])
    if shown.denied:
        title = f"This run does not bear out: “{as_html(shown.denied[0]['claim'])}”"
    return {
        "section": as_html(shown.section),
        "title": title,
        "style": "denied" if shown.denied else "",
        "alt": shown.figure["alt"],
        "address": data_address("image/svg+xml", shown.figure["wide"]["svg"].encode()),
    }


def _notation(words: str, labels: list[str], glossary: list[Entry]) -> list[Entry]:
    """The entries for the symbols and the initials that the deck uses."""
    drawn = " ".join(labels)
    formulas = " ".join([*TEX.findall(words), *re.findall(r"\$(.+?)\$", drawn)])
    initials = set(re.findall(r"\b[A-Z][A-Z\d²]+|\bCp\b", f"{words} {drawn}"))
    return symbols_in(formulas, glossary) + [e for e in glossary if initials & set(e.names)]


def _evenly(items: list, most: int) -> list[list]:
    """Share the items among as few slides as will hold them, so that none is left with one."""
    n_slides = -(-len(items) // most)
    ends = [round(len(items) * slide / (n_slides or 1)) for slide in range(n_slides + 1)]
    return [items[start:end] for start, end in pairwise(ends)]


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
