import itertools
import json
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

from tests.site.conftest import do_without

PAGES = {
    "promise": "book/index",
    "farms": "notebooks/farmland",
    "steps": "notebooks/nested_cv",
    "sliders": "notebooks/which_interval",
    "bank": "notebooks/which_interval",
}


@pytest.fixture
def open_widget(page, site_url):
    def open_widget(name, width=390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{site_url}/{PAGES[name]}.html")
        widget = page.locator(f'.cvc-ready[data-widget="{name}"]')
        return widget, json.loads(widget.locator("script").text_content())

    return open_widget


def status(widget):
    return widget.get_by_role("status").inner_text()


def press_to_the_end(widget, name):
    button = widget.get_by_role("button", name=name)
    button.evaluate("button => { for (let n = 0; n < 500; n++) button.click() }")
    assert button.is_disabled()


def test_the_front_page_piles_up_the_misses(open_widget):
    widget, data = open_widget("promise")
    assert widget.get_by_role("button", name="Start again").is_disabled()
    press_to_the_end(widget, "Try 100 more")
    usual, mended = (sum(not a <= 1 <= b for a, b in each["ends"]) for each in data["methods"])
    assert f"{usual} and {mended} do not" in status(widget)
    assert widget.locator("circle").count() == usual + mended
    assert usual > 1.5 * mended


def test_drawing_farms_draws_every_miss_that_it_counts(open_widget):
    widget, data = open_widget("farms")
    first_picture = widget.locator("svg").first.inner_html()
    widget.get_by_role("button", name="Draw again").press("Enter")
    assert f"${data['samples'][10]['true_error']:,}" in status(widget)
    assert widget.locator("svg").first.inner_html() != first_picture

    press_to_the_end(widget, "Draw ten")
    misses = sum(not s["low"] <= s["true_error"] <= s["high"] for s in data["samples"])
    assert f"Misses so far: {misses} of {len(data['samples'])}" in status(widget)
    assert widget.locator("line.colour").count() == misses
    widget.get_by_role("button", name="Start again").tap()
    assert status(widget).startswith("Sample 1:")


def naive_rate(text):
    return float(re.search(r"Naive CV misses ([\d.]+)", text)[1])


def stored_rate(data, cell):
    naive = data["cells"][cell][0]
    return pytest.approx(100 * (naive["below"] + naive["above"]), abs=0.06)


def test_the_sliders_choose_the_rows_features_and_level_also_after_going_back(open_widget, page):
    widget, data = open_widget("sliders")
    assert naive_rate(widget.inner_text()) == stored_rate(data, "100 20 0.9")
    widget.get_by_label("Rows").press("Home")
    widget.get_by_label("Features").tap(position={"x": 3, "y": 16})
    widget.get_by_label("Level").press("End")
    assert naive_rate(widget.inner_text()) == stored_rate(data, "40 2 0.95")

    page.locator("a[rel=next]").click()
    page.go_back()
    places = [int(each.input_value()) for each in widget.get_by_role("slider").all()]
    n, p, level = (data[key][i] for key, i in zip(["n", "p", "level"], places, strict=True))
    labels = widget.locator(".cvc-slider span").all_inner_texts()
    assert labels == [str(n), str(p), f"{level:.0%}"]
    assert naive_rate(widget.inner_text()) == stored_rate(data, f"{n} {p} {level}")


def test_more_rows_never_raise_the_naive_misses_by_more_than_chance(open_widget):
    _, data = open_widget("sliders")
    for p, level in itertools.product(data["p"], data["level"]):
        cells = [data["cells"][f"{n} {p} {level}"][0] for n in data["n"]]
        for fewer, more in itertools.pairwise(c["below"] + c["above"] for c in cells):
            assert more - fewer < 3 * (2 * more * (1 - more) / cells[0]["total"]) ** 0.5


def test_stepping_through_nested_cv_shows_each_fit_and_builds_up_the_mean(open_widget):
    widget, data = open_widget("steps")
    fits = widget.locator("svg").first
    assert fits.locator("line.colour").count() == 100  # every farm is tested once
    widget.get_by_role("button", name="Next fit").press("Space")
    assert status(widget).startswith("Fold 2 stays hidden.")
    assert (fits.locator("line.colour").count(), fits.locator("line.faint").count()) == (20, 60)

    for count, step in enumerate(data["steps"][1:], start=2):
        widget.get_by_role("button", name="Next rehearsal").dispatch_event("click")
        shown = re.search(r"mean of a − b is (\S+),", text := status(widget))[1].replace("−", "-")
        mean = sum(each["a"] - each["b"] for each in data["steps"][:count]) / count
        assert float(shown) == pytest.approx(mean, abs=1e-3)
        assert bool(re.search("floor|ceiling", text)) == (step["unclamped"] != step["se"])
    assert widget.get_by_role("button", name="Next fit").is_disabled()
    press_to_the_end(widget, "Back")


def test_moving_the_limit_recounts_the_wrong_answers(open_widget):
    widget, data = open_widget("bank")
    slider, seen = widget.get_by_label("Limit", exact=True), {}
    for move in (lambda: None, lambda: slider.press("PageUp"), lambda: slider.press("End")):
        move()
        limit, expected = data["limits"][int(slider.input_value())], [[], []]
        for method in data["methods"]:
            pairs = list(zip(method["high"], data["true_error"], strict=True))
            expected[0].append(
                100 * sum(high <= limit < truth for high, truth in pairs) / len(pairs)
            )
            expected[1].append(
                100 * sum(truth <= limit < high for high, truth in pairs) / len(pairs)
            )
        seen[limit] = list(map(float, re.findall(r"([\d.]+)\s±", widget.inner_text())))
        assert seen[limit] == pytest.approx(expected[0] + expected[1], abs=0.06)
    opening, _, _ = seen.values()
    assert min(opening) > 0


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("name", PAGES)
def test_it_fits_one_window_and_print_gets_the_still(open_widget, page, name, width):
    widget, _ = open_widget(name, width)
    still, live = widget.locator(".cvc-still"), widget.locator(".cvc-live")
    assert live.bounding_box()["height"] <= 800 - page.locator(".cvc-bar").bounding_box()["height"]
    assert (still.is_visible(), live.is_visible()) == (False, True)
    page.emulate_media(media="print")
    assert (still.is_visible(), live.is_visible()) == (True, False)


@pytest.fixture(scope="module")
def firefox():
    options, driver = webdriver.FirefoxOptions(), shutil.which("geckodriver")
    if not (driver and (program := shutil.which("firefox-esr") or shutil.which("firefox"))):
        do_without("Firefox or geckodriver is missing.")
    options.binary_location = program
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


@pytest.mark.parametrize("name", PAGES)
def test_firefox_shows_what_chromium_does(firefox, open_widget, site_url, name):
    def theirs(selector):
        return firefox.find_elements("css selector", f'[data-widget="{name}"] {selector}')

    def shown():
        return theirs(".cvc-live")[0].get_property("textContent")

    widget, _ = open_widget(name, 1280)
    firefox.get(f"{site_url}/{PAGES[name]}.html")
    before, control = shown(), theirs(":is(input, button):enabled")[0]
    is_slider = control.tag_name == "input"
    control.send_keys(Keys.ARROW_LEFT if is_slider else Keys.SPACE)
    widget.locator(":is(input, button):enabled").first.press("ArrowLeft" if is_slider else "Space")
    assert before != shown() == widget.locator(".cvc-live").text_content()
    assert all(picture.size["width"] > 200 for picture in theirs("svg"))

    firefox.get(f"{site_url}/book/glossary.html")
    firefox.back()
    for slider, label in zip(theirs("input"), theirs(".cvc-slider span"), strict=True):
        assert slider.get_attribute("aria-valuetext") == label.text
        if name == "sliders" and label.text.isdecimal() and int(label.text) > 20:
            assert [40, 60, 100, 200, 400][int(slider.get_property("value"))] == int(label.text)
