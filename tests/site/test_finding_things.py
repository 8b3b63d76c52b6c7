import doctest
import inspect
import pkgutil
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.site.test_pages import PHONE, soup_of


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Err_XY", "glossary.html#term-err-xy"),
        ("conditional error", "glossary.html#term-conditional-error"),
        ("leave-one-out", "glossary.html#term-leave-one-out"),
        ("RMSE", "glossary.html#term-rmse"),
        ("Mallows Cp", "glossary.html#term-mallows-cp"),
        ("nested_cv", "api.html#cvcompanion.nested_cv"),
        ("winner's curse", "glossary.html#term-winner-s-curse"),
        ("how many repetitions", "nested_cv.html#how-many-repetitions"),
        ("imaginary auction", "what_cv_estimates.html#the-imaginary-auction"),
        ("decision guide", "which_interval.html#a-decision-guide"),
        ("temporal split", "dependent_rows.html"),
        ("screening features", "choosing_models.html#the-wrong-way-to-cross-validate"),
        ("install", "running.html"),
        ("nbgrader", "exports.html"),
        ("generalisation error", "glossary.html#term-generalization-error"),
    ],
)
def test_the_first_result_from_a_file(page, book_dir, query, first):
    page.goto(f"{(book_dir / '_build/html/search.html').as_uri()}?q={quote(query)}")
    result = page.locator("#results li").first
    assert first in result.locator("a").get_attribute("href")
    assert re.match(r"[^\\{}]{25,}$", result.locator("p").inner_text())


def test_a_query_stays_text_and_a_miss_says_so(page, site_url):
    page.goto(f"{site_url}/book/index.html")
    page.get_by_role("searchbox").fill("<img src=x> zzz")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_contain_text("No passage")
    assert page.locator("article img").count() == 0


@pytest.mark.parametrize("way", ["hover", "focus", "tap"])
@pytest.mark.parametrize(
    ("term", "meaning"), [("loss", "cost of one prediction"), ("err-xy", "data in hand")]
)
def test_a_term_shows_its_meaning_in_place(page, site_url, way, term, meaning):
    page.set_viewport_size(PHONE)
    page.goto(address := f"{site_url}/notebooks/generalization_error.html")
    getattr(page.locator(f"article [data-terms~=term-{term}]").first, way)()
    expect(page.locator(f"#tip [data-term=term-{term}]")).to_be_visible()
    box = page.locator("#tip").bounding_box()
    assert meaning in page.locator("#tip").inner_text()
    assert 0 <= box["x"] <= PHONE["width"] - box["width"]
    assert page.url == address
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()


def test_a_question_gives_the_reason_for_one_choice_at_a_time(page, site_url):
    page.goto(f"{site_url}/notebooks/farmland.html")
    question = page.locator(".cvc-question").first
    assert "Right." not in question.inner_text()
    question.locator(".cvc-wrong summary").first.click()
    assert "No." in question.inner_text()
    question.locator(".cvc-right summary").press("Enter")
    assert re.findall(r"Right\.|No\.", question.inner_text()) == ["Right."]


def test_the_phones_contents_close_after_a_tap(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}/notebooks/farmland.html")
    page.get_by_role("button", name="Contents").tap()
    page.locator("#contents").get_by_role("link", name="In practice").tap()
    expect(page.locator("#contents")).to_be_hidden()
    expect(page.get_by_role("heading", name="In practice")).to_be_in_viewport()


def test_every_claim_has_a_verdict_and_links_to_its_findings(book_dir):
    for claim in soup_of(book_dir / "_build/html/book/claims.html").select(".cvc-claim"):
        assert claim.select_one(".cvc-ruling").text in ("Upheld", "Partly upheld", "Not upheld")
        assert len(claim.select("a[href*='#finding-']")) == len(claim.select("li")) > 0


def test_the_api_examples_run_as_printed(book_dir):
    examples = soup_of(book_dir / "_build/html/book/api.html").select(".doctest pre")
    assert len(examples) >= 8
    for example in examples:
        test = doctest.DocTestParser().get_doctest(example.text, {}, "example", None, 0)
        assert doctest.DocTestRunner().run(test).failed == 0


def test_the_api_describes_every_argument(book_dir):
    for signature in soup_of(book_dir / "_build/html/book/api.html").select("dt.sig[id]"):
        text = signature.find_next_sibling("dd")
        names = {each.text.partition("=")[0] for each in signature.select(".sig-param > .n")} - {
            ")"
        }
        is_method = inspect.isclass(pkgutil.resolve_name(signature["id"].rpartition(".")[0]))
        if not is_method and not signature["id"].endswith("assess_table"):
            described = re.findall(r"\w+", " ".join(each.text for each in text.select("strong")))
            assert names <= set(described), signature["id"]
