"""The Sphinx extension through which ``jupyter-book build`` runs and shows the chapters."""

import glob
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from myst_parser.parsers.sphinx_ import MystParser
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError

from cvcompanion.errors import CvcompanionError
from cvcompanion.publishing.assets import MATHJAX_SCRIPT, THEME, font_files, mathjax_files
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.bundle import BUNDLE, bundle
from cvcompanion.publishing.cells import records
from cvcompanion.publishing.chapter_page import chapter_page, published_cells
from cvcompanion.publishing.deploy import deploy, last_site_notice
from cvcompanion.publishing.directives import expand_directives
from cvcompanion.publishing.editions import handout
from cvcompanion.publishing.figure_blocks import figure_files
from cvcompanion.publishing.finishing import Finisher
from cvcompanion.publishing.glossary import read_glossary
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.repository import Repository
from cvcompanion.publishing.runs import Run, run_chapters, save_executed
from cvcompanion.publishing.search import index_script

RUNNING = "book/running"


class BookFailure(SphinxError):
    """Sphinx reports its own kind of error without a traceback."""

    category = "The book did not build"


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except CvcompanionError as error:
        raise BookFailure(str(error)) from None


class _ChapterParser(MystParser):
    """A chapter reaches the parser as Markdown, by way of `_Build.read_page`."""

    supported = ("chapter",)


class _Build:
    """The state of one build, and its answers to Sphinx's events."""

    def start(self, app: Sphinx, config: Config) -> None:
        """Send Sphinx to a folder of its own, so that the last site stands until this is whole."""
        self.html, self._staging = Path(app.outdir), TemporaryDirectory(prefix="cvcompanion-")
        app.outdir = type(app.outdir)(self._staging.name)
        for handler in logging.getLogger("sphinx").handlers:
            handler.filters.insert(0, _is_no_deprecation)
        try:
            self._run_chapters(app, config)
        except BaseException:
            self._give_up()
            raise

    @_reported()
    def _run_chapters(self, app: Sphinx, config: Config) -> None:
        self.book = Book(Path(app.srcdir))
        self.options = Options(**config.cvcompanion_options)
        self.runs = run_chapters(self.book, self.book.chapters, self.options)
        save_executed(self.book, self.runs)
        self.repository = Repository.of(self.book)
        self.files = {page: page + source.suffix for page, source in self.book.pages.items()}
        config.include_patterns = list(map(glob.escape, self.files.values()))
        config.suppress_warnings = [*config.suppress_warnings, "myst.header"]  # Jupyter allows any
        config.mathjax_path = MATHJAX_SCRIPT
        static = self.book.folder / "book" / "_static"
        config.html_static_path = [str(THEME / "static"), str(static)]
        config.html_css_files = sorted(path.name for path in static.glob("*.css"))
        config.html_js_files = [
            (path.name, {"defer": "defer"}) for path in sorted(static.glob("*.js"))
        ]
        own = [f"_static/{path.name}" for path in static.glob("*")]
        self.finisher = Finisher(read_glossary(self.book), config.html_theme == "cvcompanion", own)

    def outdated_pages(self, *_: Any) -> list[str]:
        """Reread every page: any may quote a chapter, and a skipped one would hide its warnings."""
        return list(self.files)

    @_reported()
    def read_page(self, app: Sphinx, page: str, source: list[str]) -> None:
        run = next((run for run in self.runs if run.page == page), None)
        if run:
            text = chapter_page(run, self.options, self._links(run))
        else:
            text = expand_directives(source[0], page, self.book, self.runs, self.options)
        addresses = {name: f"/{file}" for name, file in self.files.items()}
        source[0] = resolve_links(text, page, addresses)

    def _links(self, run: Run) -> dict[str, str]:
        suffix = self.book.pages[run.page].suffix
        links = {"Run this chapter": f"../{RUNNING}.html"} if RUNNING in self.files else {}
        links["Download"] = f"{quote(run.name)}.ipynb"
        # The source holds the solutions.
        return links | self.repository.links(run.page, suffix, with_source=self.options.solutions)

    def finish_page(self, _: Sphinx, page: str, __: str, context: dict[str, Any], ___: Any) -> None:
        context["repository"] = self.repository.url if self.options.solutions else ""
        self.finisher.finish(page, context)

    @_reported()
    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error or app._warncount:
            self._give_up()
            if not error:
                raise BookFailure("A warning fails the build; see the warnings above.")
            return
        for name, content in self._extra_files():
            path = Path(app.outdir, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        with self._staging:
            deploy(Path(app.outdir), self.html)
        app.outdir = type(app.outdir)(self.html)

    def _give_up(self) -> None:
        self._staging.cleanup()
        print(last_site_notice(self.html), file=sys.stderr)

    def _extra_files(self) -> Iterator[tuple[str, bytes]]:
        static = mathjax_files() | font_files() | {"passages.js": index_script(self.finisher.found)}
        yield from ((f"_static/{name}", content) for name, content in static.items())
        solutions, opening = self.options.solutions, [self.repository.opening_cell()]
        notebooks = {
            f"{run.page}.ipynb": handout(run, self.runs, solutions=solutions, opening=opening)
            for run in self.runs
        }
        yield from notebooks.items()
        yield f"{BUNDLE}.zip", bundle(self.book, self.runs, self.options, notebooks)
        for run in self.runs:
            for figure in records(published_cells(run, self.options), "figure"):
                yield from figure_files(run, figure).items()


def _is_no_deprecation(record: logging.LogRecord) -> bool:
    """A theme's notice about a future version is not a fault in the reader's book."""
    return record.levelno != logging.WARNING or "deprecated" not in str(record.msg).lower()


def setup(app: Sphinx) -> dict[str, Any]:
    build = _Build()
    app.add_config_value("cvcompanion_options", {}, "")
    app.add_html_theme("cvcompanion", str(THEME))
    app.set_html_assets_policy("always")  # a term's meaning may hold a formula
    app.add_source_parser(_ChapterParser)
    for suffix in (".py", ".ipynb"):
        app.add_source_suffix(suffix, "chapter", override=True)
    app.connect("config-inited", build.start, priority=100)
    app.connect("env-get-outdated", build.outdated_pages)
    app.connect("source-read", build.read_page)
    app.connect("html-page-context", build.finish_page, priority=900)
    app.connect("build-finished", build.finish, priority=900)
    return {"parallel_read_safe": False}
