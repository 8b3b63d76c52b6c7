"""Build the site with Jupyter Book."""

import sys
from dataclasses import asdict, replace
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

from cvcompanion.errors import CvcompanionError
from cvcompanion.publishing.book import Book, BuildError, Options
from cvcompanion.publishing.deploy import last_site_notice
from cvcompanion.publishing.runs import run_chapters


def build_site(book: Book, options: Options, html: Path) -> None:
    """Run the chapters and write the site into ``html``, which a failure leaves as it was."""
    try:
        run_chapters(book, book.chapters, options)  # Here a failure is reported once, and plainly.
    except (CvcompanionError, KeyboardInterrupt):
        print(last_site_notice(html), file=sys.stderr)
        raise
    failure = build_sphinx(
        book.folder,
        html,
        noconfig=True,
        path_config=book.folder / "_config.yml",
        confoverrides={
            "cvcompanion_options": asdict(replace(options, force=False)),
            "external_toc_path": (book.folder / "_toc.yml").as_posix(),
            "latex_individualpages": False,
        },
        freshenv=True,
        quiet=True,
    )
    if isinstance(failure, KeyboardInterrupt):
        print(last_site_notice(html), file=sys.stderr)  # Sphinx tells extensions nothing of this
        raise failure
    if failure:
        raise BuildError("The build failed; the cause is above.")
