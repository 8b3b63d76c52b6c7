"""Build the site with Jupyter Book."""

import shutil
from dataclasses import asdict
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

from cvcompanion.publishing.book import Book, BuildError, Options
from cvcompanion.publishing.parameters import changed_parameters
from cvcompanion.publishing.runs import run_chapters


def build_site(book: Book, options: Options, html: Path) -> None:
    """Run the chapters and write the site into ``html``, which a failure leaves empty."""
    changed_parameters(book, book.chapters, options)  # A mistyped option keeps the last site.
    shutil.rmtree(html, ignore_errors=True)
    run_chapters(book, book.chapters, options)  # Here a failure is reported once, and plainly.
    failure = build_sphinx(
        book.folder,
        html,
        noconfig=True,
        path_config=book.folder / "_config.yml",
        confoverrides={
            "cvcompanion_options": asdict(options),
            "external_toc_path": (book.folder / "_toc.yml").as_posix(),
            "latex_individualpages": False,
        },
        freshenv=True,
        quiet=True,
    )
    if isinstance(failure, KeyboardInterrupt):
        raise failure
    if failure:
        raise BuildError("The site was not built; the cause is above.")
