"""What the site's search looks through: each section, term, claim and function, as plain text."""

import copy
import json
import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag

PLACES = "section[id], dt[id], .cvc-claim"
UNSEARCHED = "script, pre, summary, .headerlink, .cvc-run, .cvc-code, .cvc-question, .cvc-settings"
SIGNS = {"beta": "β", "sigma": "σ", "ell": "ℓ", "rho": "ρ", "kappa": "κ", "varepsilon": "ε"}
SIGNS |= {"sqrt": "√", "pm": "±", "times": "×", "mid": "|", "sum": "Σ", "dots": "…"}


def passages(page: BeautifulSoup, address: str) -> Iterator[dict[str, str]]:
    page = copy.copy(page)
    for element in page.select(f"{UNSEARCHED}, div.math"):
        element.decompose()
    for formula in page.select(".math"):
        formula.string = _plain(formula.get_text())
    for block in page.select("p, td, th, dt, dd, figcaption"):
        block.append(" ")
    page_title = _text(page.h1)
    # From the end, so that each passage is taken out of the one that holds it.
    for place in reversed(page.select(PLACES)):
        if place.name == "dt":
            title = _text(place.select_one(".descname") or place)
            body, anchor = place.find_next_sibling("dd"), f"#{place['id']}"
            place.extract()
        else:
            heading = place.select("h1, h2, h3, h4, h5, h6, p")[0].extract()
            title, body, anchor = _text(heading), place, f"#{place['id']}" * (heading.name != "h1")
        text = _text(body and body.extract())
        yield {"address": address + anchor, "page": page_title, "title": title, "text": text}


def index_script(found: list[dict[str, str]]) -> bytes:
    """A script, since a page that was opened as a file cannot fetch."""
    return f"window.cvcPassages = {json.dumps(found, ensure_ascii=False)};\n".encode()


def _text(element: Tag | None) -> str:
    return " ".join(element.get_text().split()) if element else ""


def _plain(tex: str) -> str:
    tex = re.sub(r"\\bar (\w)", "\\1\N{COMBINING MACRON}", tex)
    tex = re.sub(r"\\([a-zA-Z]+)", lambda command: SIGNS.get(command[1], ""), tex)
    return re.sub(r"\\.|[{}]", "", tex)
