"""The real book's decks, at 1280 by 720."""

import base64
import re

import pytest

from cvcompanion.cli import main
from cvcompanion.publishing.glossary import TEX
from tests.site.test_claims import CHAPTERS
from tests.site.test_pages import soup_of

MEASURE = """async () => {
    await MathJax.startup.promise;
    await document.fonts.ready;
    return Reveal.getSlides().map((slide, number) => {
        Reveal.slide(number);
        const image = slide.querySelector("img");
        const zoom = image && Math.min(
            image.clientWidth / image.naturalWidth, image.clientHeight / image.naturalHeight);
        const overflows = slide.scrollHeight > slide.clientHeight;
        const bullets = slide.querySelectorAll("li").length;
        return { source: image?.src, zoom: zoom * Reveal.getScale(), overflows, bullets };
    });
}"""


@pytest.fixture(scope="module")
def decks(book_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    assert main(["export", str(book_dir), "--no-pdf", "--out", str(folder)]) == 0
    return folder / "slides"


@pytest.mark.parametrize("chapter", [path.stem for path in CHAPTERS])
def test_a_deck_can_be_read_from_the_back_of_the_room(decks, page, chapter):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((decks / f"{chapter}.html").as_uri())
    page.wait_for_function("Reveal.isReady() && window.MathJax.startup")
    for number, slide in enumerate(page.evaluate(MEASURE)):
        assert not slide["overflows"], number
        assert slide["bullets"] != 1, number
        if slide["source"]:
            svg = base64.b64decode(slide["source"].partition(",")[2]).decode()
            # Matplotlib draws a label of 100 points, scales it, and names it in a comment.
            scales = re.findall(r"-->\s*<g [^>]*scale\(([\d.]+) -", svg)
            assert 100 * min(map(float, scales)) * 96 / 72 * slide["zoom"] >= 20, number


@pytest.mark.parametrize("chapter", [path.stem for path in CHAPTERS])
def test_a_deck_defines_its_symbols(decks, chapter):
    deck = soup_of(decks / f"{chapter}.html")
    defined = {tex for term in deck.select(".notation dt") for tex in TEX.findall(term.text)}
    used = {
        tex for slide in deck.select("section:not(.notation)") for tex in TEX.findall(slide.text)
    }
    for image in deck("img"):
        svg = base64.b64decode(image["src"].partition(",")[2]).decode()
        used |= set(re.findall(r"\$(\\mathrm.+?)\$", " ".join(re.findall("<!--(.+?)-->", svg))))
    assert used <= defined


def test_the_farmland_deck_lets_the_class_vote_before_it_tells(decks):
    text = soup_of(decks / "farmland.html").text
    assert (
        text.index("Is the true error inside?") < text.index("lies above") < text.index("turns out")
    )
