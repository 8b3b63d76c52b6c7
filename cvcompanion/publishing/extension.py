"""The Sphinx extension through which ``jupyter-book build`` runs and shows the chapters."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError

from cvcompanion.errors import CvcompanionError
from cvcompanion.publishing.assets import MATHJAX_SCRIPT, mathjax_files
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.cells import outputs_with
from cvcompanion.publishing.chapter_page import chapter_page, figure_path, published_cells
from cvcompanion.publishing.deploy import deploy, last_site_notice
from cvcompanion.publishing.directives import expand_directives
from cvcompanion.publishing.editions import handout
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.runs import run_chapters, save_executed


class BookFailure(SphinxError):
    """Sphinx reports its own kind of error without a traceback."""

    category = "The book did not build"


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except CvcompanionError as error:
        raise BookFailure(str(error)) from None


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
        self.files = {page: page + source.suffix for page, source in self.book.pages.items()}
        config.include_patterns = list(self.files.values())
        config.mathjax_path = MATHJAX_SCRIPT
        static = self.book.folder / "book" / "_static"
        config.html_static_path = [str(static)]
        config.html_css_files = sorted(path.name for path in static.glob("*.css"))
        config.html_js_files = [
            (path.name, {"defer": "defer"}) for path in sorted(static.glob("*.js"))
        ]

    def outdated_pages(self, *_: Any) -> list[str]:
        """Reread every page: any may quote a chapter, and a skipped one would hide its warnings."""
        return list(self.files)

    @_reported()
    def read_page(self, app: Sphinx, page: str, source: list[str]) -> None:
        run = next((run for run in self.runs if run.page == page), None)
        if run:
            text = chapter_page(run, self.options)
        else:
            text = expand_directives(source[0], page, self.book, self.runs, self.options)
        addresses = {name: f"/{file}" for name, file in self.files.items()}
        source[0] = resolve_links(text, page, addresses)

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
        for name, content in mathjax_files().items():
            yield f"_static/{name}", content
        for run in self.runs:
            notebook = handout(run, self.runs, solutions=self.options.solutions)
            yield f"{run.page}.ipynb", notebook
            for output in outputs_with(published_cells(run, self.options), "figure"):
                yield figure_path(run, output), output.data["image/svg+xml"].encode()


def _is_no_deprecation(record: logging.LogRecord) -> bool:
    """A theme's notice about a future version is not a fault in the reader's book."""
    return record.levelno != logging.WARNING or "deprecated" not in str(record.msg).lower()


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Remove the scripts of Jupyter Book's unused live-code button, which raise an error."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}".lower()
    ]


def setup(app: Sphinx) -> dict[str, Any]:
    build = _Build()
    app.add_config_value("cvcompanion_options", {}, "")
    # A chapter reaches the parser as Markdown, by way of read_page.
    app.add_source_suffix(".py", "myst-nb")
    app.connect("config-inited", build.start, priority=100)
    app.connect("env-get-outdated", build.outdated_pages)
    app.connect("source-read", build.read_page)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("build-finished", build.finish, priority=900)
    return {"parallel_read_safe": False}
