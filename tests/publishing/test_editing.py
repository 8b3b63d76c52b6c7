import sys

from tests.jupyter import choose, lab_from, wait_until


def test_an_edit_in_lab_reaches_the_site(toy, page):
    (toy / "where.txt").write_text("found from the book's folder")
    command = [sys.executable, "-m", "cvcompanion", "lab", "--edit"]
    page.set_default_timeout(60_000)
    with lab_from(command, toy, "--jupyter={}") as address:
        page.goto(address)
        page.locator(".jp-DirListing-item", has_text="limit.py").dblclick()
        page.get_by_role("button", name="Select Kernel").click()
        page.get_by_text("| Idle").wait_for()
        editor = page.locator(".jp-CodeCell .cm-content").first
        editor.fill("print(open('where.txt').read().upper())")
        editor.press("Shift+Enter")
        page.get_by_text("FOUND FROM THE BOOK").wait_for()

        editor.fill("sizes = (1, 2, 3)\nlabel = 'edited in Lab'")
        choose(page, "File", "Save All")
        built = toy / "_build" / "html" / "notebooks" / "limit.html"
        wait_until(lambda: ">edited in Lab</pre>" in built.read_text("utf-8"), 180)
