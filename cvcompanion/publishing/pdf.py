"""The site's pages joined into one document and printed, with contents and bookmarks."""

import io
import posixpath
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader

from cvcompanion.publishing.book import Book
from cvcompanion.publishing.browser import launch_chromium
from cvcompanion.publishing.templating import render

PAGE_NUMBER = '<div style="font: 9px sans-serif; margin: 0 auto 8mm" class="pageNumber"></div>'


@dataclass(frozen=True)
class Article:
    anchor: str
    title: str
    html: str


def print_book(book: Book, site: Path, *, with_answers: bool) -> bytes:
    articles = [_article(site, page, with_answers) for page in book.pages]
    document = site / "print.html"

    def printed(tab: Page, page_numbers: dict[str, int]) -> bytes:
        html = render("print.html", title=book.title, articles=articles, page_numbers=page_numbers)
        document.write_text(html, encoding="utf-8")
        tab.goto(document.as_uri(), timeout=0)
        tab.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => {})")
        return tab.pdf(
            prefer_css_page_size=True,
            print_background=True,
            display_header_footer=True,
            header_template="<div></div>",
            footer_template=PAGE_NUMBER,
            outline=True,
            tagged=True,
        )

    with sync_playwright() as playwright:
        tab = launch_chromium(playwright).new_page()
        # The first printing finds the page on which each chapter starts.
        return printed(tab, _page_numbers(printed(tab, {})))


def _page_numbers(pdf: bytes) -> dict[str, int]:
    reader = PdfReader(io.BytesIO(pdf))
    return {
        name.lstrip("/"): index + 1
        for name, destination in reader.named_destinations.items()
        if (index := reader.get_destination_page_number(destination)) is not None
    }


def _article(site: Path, page: str, with_answers: bool) -> Article:
    """Take a page's text, and make its links and images work from the joined document."""
    soup = BeautifulSoup((site / f"{page}.html").read_text(encoding="utf-8"), "html.parser")
    (article,) = soup.select("article.bd-article")
    for unprinted in article.select("script, source, .headerlink, .toctree-wrapper, a[download]"):
        unprinted.decompose()
    for solution in article.select(".cvc-solution, .cvc-right") if with_answers else ():
        solution["open"] = ""
    for element in article.select("[id]"):
        element["id"] = _anchor(page, str(element["id"]))
    for image in article.select("img[src]"):
        image["src"] = urljoin(page, str(image["src"]))
    for link in article.select("a[href]"):
        target = urlsplit(urljoin(f"{page}.html", str(link["href"])))
        if "cvc-term" in link.get_attribute_list("class"):
            link.unwrap()
        elif not target.scheme:
            link["href"] = "#" + _anchor(posixpath.splitext(target.path)[0], target.fragment)
    title = article.h1.get_text() if article.h1 else page
    return Article(_anchor(page, ""), title, article.decode_contents())


def _anchor(page: str, fragment: str) -> str:
    return f"{page.replace('/', '-')}-{fragment}"
