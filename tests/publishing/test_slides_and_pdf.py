import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from cvcompanion.cli import main


def test_slides_work_from_the_folder_alone(exports, page):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((exports / "slides" / "prices.html").as_uri())
    page.wait_for_function("Reveal.isReady() && document.querySelector('mjx-container')")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    assert page.locator("section.present h2").inner_text() == "Price rises with size"
    assert page.locator("section.present img").count() == 1
    assert errors == []
    assert all(url.startswith(("file:", "data:")) for url in requests)


def test_a_slide_does_not_claim_what_its_notebook_denies(toy):
    assert main(["export", str(toy), "--only", "prices", "--set", "n_farms=20"]) == 0
    deck = BeautifulSoup((toy / "exports/slides/prices.html").read_text("utf-8"), "html.parser")
    assert "Price rises with size" not in deck.text
    assert (
        deck.img.find_previous("h2").text == "This run does not bear out: “There are many farms.”"
    )


@pytest.mark.usefixtures("browser")
def test_the_pdf_has_contents_typeset_math_and_whole_lines_of_code(toy):
    # In its own process, since this one's Playwright is already running.
    subprocess.run([sys.executable, "-m", "cvcompanion", "export", toy], check=True)
    pdf = PdfReader(toy / "exports" / "book.pdf")
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    number = next(n for n, text in enumerate(pages, 1) if "How many sizes?" in text)
    assert f"The limit {number}" in pages[1]
    assert '"line_end")' in "".join(pages)
    assert r"\frac" not in "".join(pages)
    assert pdf.outline
