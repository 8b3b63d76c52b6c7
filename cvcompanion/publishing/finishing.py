"""The last touches to each page's HTML: terms, the contents, and the search index."""

from dataclasses import dataclass, field
from typing import Any

from bs4 import BeautifulSoup

from cvcompanion.publishing.glossary import GLOSSARY, Entry, anchor_of, mark_terms
from cvcompanion.publishing.search import passages

# Jupyter Book adds these to every page. The first raises an error, and our theme needs none.
ALWAYS_UNUSED, UNUSED_IN_OUR_THEME = ["thebe"], ["book-theme", "pygments", "mystnb", "highlight"]


@dataclass
class Finisher:
    glossary: list[Entry]
    is_our_theme: bool
    courses_own: list[str]  # its scripts and styles
    found: list[dict[str, str]] = field(default_factory=list)

    def finish(self, page: str, context: dict[str, Any]) -> None:
        unused = ALWAYS_UNUSED + UNUSED_IN_OUR_THEME * self.is_our_theme
        for files in (context["script_files"], context["css_files"]):
            described = [(file, f"{file.filename} {file.attributes}".lower()) for file in files]
            files[:] = [
                file
                for file, text in described
                if file.filename in self.courses_own or not any(u in text for u in unused)
            ]
        if not self.is_our_theme:
            return
        context["contents"], context["terms"] = _contents(context), []
        if "body" in context:
            body = BeautifulSoup(context["body"], "html.parser")
            self._finish_body(page, body, context)
            context["body"] = body.decode()

    def _finish_body(self, page: str, body: BeautifulSoup, context: dict[str, Any]) -> None:
        if page == GLOSSARY:
            for term in body.select("dt"):
                term["id"] = anchor_of(term.get_text())
        self.found += passages(body, f"{page}.html")
        if page.startswith("notebooks/") or page in (context["root_doc"], "book/claims"):
            context["terms"] = mark_terms(body, self.glossary, context["pathto"](GLOSSARY))
        for table in body.select("table.docutils"):
            table.wrap(body.new_tag("div", attrs={"class": "cvc-table"}))
        for block in body.select(".cvc-table, div.math, .highlight pre"):
            block["tabindex"] = "0"  # on a phone it may scroll, and so must take the keyboard


def _contents(context: dict[str, Any]) -> str:
    """Every page, with the sections of this one under it."""
    tree = BeautifulSoup(context["toctree"](maxdepth=1, includehidden=True), "html.parser")
    sections = BeautifulSoup(context.get("toc", ""), "html.parser").select_one("li > ul")
    if sections and (here := tree.select_one("li.current")):
        for deeper in sections.select("ul"):
            deeper.decompose()
        here.append(sections)
    for caption in tree.select(".caption"):
        caption["aria-level"] = "2"
    return tree.decode()
