"""The Chromium that prints the book and tests its pages."""

import os
import shutil

from playwright.sync_api import Browser, Error, Playwright

from cvcompanion.errors import CvcompanionError

COMMANDS = ("chromium", "chromium-browser", "google-chrome")


class NoBrowserError(CvcompanionError):
    """Chromium is missing or does not start."""


def launch_chromium(playwright: Playwright) -> Browser:
    """Start ``$CVCOMPANION_BROWSER``, else a Chromium on the PATH, else Playwright's own."""
    on_path = next(filter(None, map(shutil.which, COMMANDS)), None)
    try:
        return playwright.chromium.launch(
            executable_path=os.environ.get("CVCOMPANION_BROWSER") or on_path
        )
    except Error as error:
        raise NoBrowserError(
            f"Chromium did not start ({error.message.splitlines()[0]}). Install it, or run "
            "`playwright install chromium`, or set CVCOMPANION_BROWSER to the path of Chrome."
        ) from error
