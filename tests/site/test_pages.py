import functools
import gzip
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup

from cvcompanion.publishing import book_sources
from cvcompanion.publishing.book import Book
from cvcompanion.publishing.links import resolve_links

PAGES = Book(book_sources()).pages
PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1280, "height": 900}

CUT_OFF = """kinds => [...document.querySelectorAll(`article :is(${kinds})`)]
    .filter(block => block.scrollWidth > block.clientWidth + 1)
    .map(block => block.textContent.slice(0, 80) || block.innerHTML.slice(0, 80))"""

pytestmark = pytest.mark.parametrize("name", PAGES)


def open_unfolded(page, address):
    page.goto(address)
    page.evaluate(
        "window.MathJax?.startup?.promise.then(() => document.fonts.ready).then(() => {})"
    )
    page.evaluate(
        "document.querySelectorAll('article details').forEach(d => { d.name = ''; d.open = true })"
    )


def test_links_name_pages_of_the_book(name):
    # The build turns any other link into text, as it must for a dropped chapter.
    source = PAGES[name].read_text(encoding="utf-8")
    resolved = resolve_links(source, name, dict.fromkeys(PAGES, "page"))
    assert resolved.count("](") == source.count("](")


def test_page_works_on_a_phone_with_no_other_host(page, site_url, name):
    errors, requests, responses = [], [], []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.on("response", lambda response: responses.append(response))
    page.set_viewport_size(PHONE)
    open_unfolded(page, f"{site_url}/{name}.html")

    assert errors == []
    assert [url for url in requests if not url.startswith((site_url, "data:", "blob:"))] == []
    assert page.locator("article .math:not(:has(mjx-container))").all_inner_texts() == []
    assert page.locator("mjx-merror").all_inner_texts() == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(CUT_OFF, "div.math, .cvc-output, .cvc-live") == []
    assert sum(len(gzip.compress(response.body())) for response in responses) < 1_500_000


@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)])
def test_a_laptop_cuts_nothing_off_and_axe_finds_nothing_serious(
    page, site_url, name, scheme, viewport
):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(viewport)
    open_unfolded(page, f"{site_url}/{name}.html")

    if viewport is DESKTOP:
        assert page.evaluate(CUT_OFF, "pre, div.math, .cvc-table, figure, .cvc-live") == []
    if name != "notebooks/farmland":
        # Code is coloured by one stylesheet, and checking every token's contrast takes minutes.
        page.evaluate("document.querySelectorAll('pre').forEach(p => p.textContent += '')")

    assert page.locator("html").get_attribute("data-theme") == scheme
    serious = [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    assert serious == []


@functools.cache
def soup_of(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def test_every_link_reaches_its_place(book_dir, name):
    here = book_dir / "_build" / "html" / f"{name}.html"
    for link in soup_of(here).select("a[href]"):
        address = urlsplit(link["href"])
        if not address.scheme:
            target = (here.parent / address.path).resolve() if address.path else here
            assert target.is_file(), link
            assert not address.fragment or soup_of(target).find(id=unquote(address.fragment)), link
