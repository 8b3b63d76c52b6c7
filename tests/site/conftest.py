import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from cvcompanion.cli import main
from cvcompanion.publishing import book_sources
from cvcompanion.publishing.browser import NoBrowserError, launch_chromium


def do_without(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def book_dir():
    """The real book, built at the standard profile."""
    assert main(["build", str(book_sources())]) == 0
    return book_sources()


@pytest.fixture(scope="session")
def site_url(book_dir):
    """The address of the built site, with no slash at the end."""
    handler = functools.partial(QuietHandler, directory=book_dir / "_build" / "html")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


# Playwright holds the thread's event loop, so it must stop before other modules' tests run.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            yield launch_chromium(playwright)
        except NoBrowserError as error:
            do_without(str(error))


@pytest.fixture
def page(browser):
    with browser.new_context(has_touch=True) as context:
        yield context.new_page()
