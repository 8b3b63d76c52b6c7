"""The glossary's terms and symbols, and where a page or a deck uses them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html import unescape

from bs4 import BeautifulSoup, Comment, NavigableString, Tag

from cvcompanion.publishing.book import Book
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.myst import MARKDOWN, slug

GLOSSARY = "book/glossary"
TEX = re.compile(r"\\\((.+?)\\\)")
UNMARKED = ["a", "code", "pre", "summary", "blockquote", "strong", "figure"]


@dataclass(frozen=True)
class Entry:
    term: str  # as HTML, like the meaning
    meaning: str

    @cached_property
    def anchor(self) -> str:
        return anchor_of(BeautifulSoup(self.term, "html.parser").get_text())

    @cached_property
    def symbols(self) -> list[str]:
        return TEX.findall(unescape(self.term))

    @cached_property
    def names(self) -> list[str]:
        """Such as "Cross-validation" and "CV". A note in brackets marks a word with other uses."""
        if self.symbols or re.search(r"\([a-z]", self.term):
            return []
        return [name.strip() for name in re.split(r"[,()]", unescape(self.term)) if name.strip()]

    def pattern(self) -> str:
        forms = [
            re.escape(name) if name[1:] != name[1:].lower() else f"(?i:{re.escape(name)})"
            for name in self.names
        ]
        either = "|".join(forms).replace(r"\ ", r"\s").replace("'", "['’]")
        return rf"(?<![\w-])(?:{either})(?:e?s)?(?![\w-])"


def anchor_of(term: str) -> str:
    return "term-" + slug(re.sub(r"\\(mathrm|mathbb|[()])", "", term))


def read_glossary(book: Book) -> list[Entry]:
    if GLOSSARY not in book.pages:
        return []
    text = resolve_links(book.pages[GLOSSARY].read_text(encoding="utf-8-sig"), "", {})
    soup = BeautifulSoup(MARKDOWN.render(text), "html.parser")
    pairs = ((term, term.find_next("dd")) for term in soup.select("dt"))
    return [Entry(dt.decode_contents(), dd.decode_contents()) for dt, dd in pairs if dd]


def symbols_in(tex: str, entries: list[Entry]) -> list[Entry]:
    owners = {symbol: entry for entry in entries for symbol in entry.symbols}
    # Longer symbols go first, and so do commands and subscripts, whose letters are not symbols.
    known = "|".join(map(re.escape, sorted(owners, key=len, reverse=True))) or "(?!)"
    pieces = re.findall(rf"({known})(?![a-z])|\\(?:text|mathrm)\{{.*?\}}|\\[a-zA-Z]+|_\w", tex)
    return list(dict.fromkeys(owners[piece] for piece in pieces if piece))


def mark_terms(page: BeautifulSoup, entries: list[Entry], glossary_address: str) -> list[Entry]:
    """Link each term where it first appears, and each symbol where it does in each section."""
    used = _mark_symbols(page, entries)
    # Longer terms first, so that "Nested CV" is not taken for "CV".
    for entry in sorted(entries, key=lambda each: -max(map(len, each.names), default=0)):
        for text in _prose(page, entry.pattern()) if entry.names else ():
            before, name, after = re.split(f"({entry.pattern()})", text, maxsplit=1)
            link = page.new_tag("a", href=f"{glossary_address}#{entry.anchor}", string=name)
            link["class"], link["data-terms"] = "cvc-term", entry.anchor
            text.replace_with(before, link, after)
            used.append(entry)
            break
    return list(dict.fromkeys(used))


def _mark_symbols(page: BeautifulSoup, entries: list[Entry]) -> list[Entry]:
    seen: dict[tuple[int, Entry], None] = {}
    for formula in page.select(".math"):
        found, section = symbols_in(formula.get_text(), entries), id(formula.find_parent("section"))
        is_new = any((section, entry) not in seen for entry in found)
        if found and (is_new or formula.name == "div") and not formula.find_parent(UNMARKED):
            formula["data-terms"] = " ".join(entry.anchor for entry in found)
            formula["tabindex"] = "0"
            seen |= dict.fromkeys((section, entry) for entry in found)
    return [entry for _, entry in seen]


def _prose(page: BeautifulSoup, pattern: str) -> Iterable[NavigableString]:
    def is_formula_or_table(tag: Tag) -> bool:
        return bool({"math", "cvc-table"} & set(tag.get_attribute_list("class")))

    for text in page.find_all(string=re.compile(pattern)):
        is_marked = text.find_parent(UNMARKED) or text.find_parent(is_formula_or_table)
        if text.find_parent("p") and not (is_marked or isinstance(text, Comment)):
            yield text
