"""Build the site, or run some chapters alone."""

import shutil
from dataclasses import asdict
from pathlib import Path

from jupyter_book.sphinx import build_sphinx

from cvcompanion.publishing.book import Book, BuildError, Options
from cvcompanion.publishing.parameters import changed_parameters, require_known
from cvcompanion.publishing.runs import Run, run_chapters, save_executed


def build_site(book: Book, options: Options, html: Path) -> list[Run]:
    """Run the chapters and write the site into ``html``, which a failure leaves empty."""
    changed_parameters(book, book.chapters, options)  # A mistyped option keeps the last site.
    shutil.rmtree(html, ignore_errors=True)
    runs = run_chapters(book, book.chapters, options)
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
    return runs


def run_only(book: Book, names: list[str], options: Options) -> None:
    """Run chapters by name, whether or not ``_toc.yml`` lists them."""
    sources = {path.stem: path for path in (book.folder / "notebooks").glob("*.py")}
    chosen = [Path(name).stem for name in names]
    require_known(chosen, sources, "chapter")
    save_executed(book, run_chapters(book, [sources[name] for name in chosen], options))
