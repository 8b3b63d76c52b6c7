import json
import re

import pytest

PAGES = {
    "farms": "farmland",
    "steps": "nested_cv",
    "sliders": "which_interval",
    "bank": "which_interval",
}


@pytest.fixture
def open_widget(page, site_url):
    def open_widget(name):
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(f"{site_url}/notebooks/{PAGES[name]}.html")
        widget = page.locator(f'.cvc-ready[data-widget="{name}"]')
        return widget, json.loads(widget.locator("script").text_content())

    return open_widget


def status(widget):
    return widget.get_by_role("status").inner_text()


def test_drawing_farms_keeps_a_true_count_of_misses(open_widget):
    widget, data = open_widget("farms")
    first_picture = widget.locator("svg").first.inner_html()
    widget.get_by_role("button", name="Draw another").press("Enter")
    assert f"${data['samples'][1]['true_error']:,}" in status(widget)
    assert widget.locator("svg").first.inner_html() != first_picture

    for _ in range(6):
        widget.get_by_role("button", name="Draw ten").tap()
    misses = sum(not s["low"] <= s["true_error"] <= s["high"] for s in data["samples"][:62])
    assert f"Misses so far: {misses} of 62" in status(widget)
    widget.get_by_role("button", name="Start again").tap()
    assert status(widget).startswith("Sample 1:")


def test_the_sliders_choose_the_rows_features_and_level(open_widget):
    widget, data = open_widget("sliders")

    def naive_misses(cell):
        lows, highs = data["cells"][cell]["naive_cv"]
        expected = sum(low > 0 or high < 0 for low, high in zip(lows, highs, strict=True))
        assert f"Naive CV {expected}," in status(widget)
        return expected

    naive_misses("100 20 0.9")
    widget.get_by_label("Rows").press("ArrowLeft")
    crowded = naive_misses("50 20 0.9")
    widget.get_by_label("Features").tap(position={"x": 3, "y": 16})
    assert naive_misses("50 2 0.9") < crowded
    widget.get_by_label("Level").press("End")
    naive_misses("50 2 0.95")
    assert "about 5 are promised" in status(widget)


def test_stepping_through_nested_cv_builds_up_the_mean(open_widget):
    widget, data = open_widget("steps")
    widget.get_by_role("button", name="Next fold").press("Space")
    widget.get_by_role("button", name="Next fold").tap()
    assert widget.locator(".cvc-folds span").all_inner_texts().index("outer") == 2
    shown = re.search(r"mean of a − b = (\S+),", status(widget))[1].replace("−", "-")
    mean = sum(step["a"] - step["b"] for step in data["steps"][:3]) / 3
    assert float(shown) == pytest.approx(mean, abs=1e-3)

    widget.get_by_role("button", name="Next shuffle").tap()
    assert status(widget).startswith("Shuffle 2, outer fold 1.")
    widget.get_by_role("button", name="Back").tap()
    assert status(widget).startswith("Shuffle 1, outer fold 5.")


def test_moving_the_limit_recounts_the_wrong_answers(open_widget):
    widget, data = open_widget("bank")
    slider, seen = widget.get_by_label("Limit", exact=True), set()
    for move in (lambda: None, lambda: slider.press("PageUp"), slider.tap):
        move()
        limit = float(slider.input_value())
        seen.add(limit)
        for method in data["methods"]:
            pairs = list(zip(method["high"], data["true_error"], strict=True))
            wrong_yes = 100 * sum(high <= limit < truth for high, truth in pairs) / len(pairs)
            wrong_no = 100 * sum(truth <= limit < high for high, truth in pairs) / len(pairs)
            shown = re.search(rf"{method['name']} ([\d.]+)% and ([\d.]+)%", status(widget))
            assert list(map(float, shown.groups())) == pytest.approx(
                [wrong_yes, wrong_no], abs=0.06
            )
    assert len(seen) == 3


@pytest.mark.parametrize("name", PAGES)
def test_print_gets_the_still_picture(open_widget, page, name):
    widget, _ = open_widget(name)
    still, live = widget.locator(".cvc-still"), widget.locator(".cvc-live")
    assert (still.is_visible(), live.is_visible()) == (False, True)
    page.emulate_media(media="print")
    assert (still.is_visible(), live.is_visible()) == (True, False)
