"""The commands that copy, build, open and export the book.

Each imports the publishing code when it runs, because that needs the ``book`` extra.
"""

import argparse
import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from cvcompanion.errors import CvcompanionError

if TYPE_CHECKING:
    from cvcompanion.publishing.book import Book, Options


def add_commands(commands: argparse._SubParsersAction) -> None:
    new = commands.add_parser("new", help="copy the book's sources into a folder")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.set_defaults(run=_new)

    build = _add_book_command(commands, "build", "run the chapters and build the site", _build)
    build.add_argument(
        "--no-solutions", action="store_true", help="leave out the exercises' solutions"
    )
    build.add_argument(
        "--only", nargs="+", metavar="CHAPTER", help="run these chapters, and build no site"
    )

    lab = _add_book_command(commands, "lab", "open copies of the chapters in JupyterLab", _lab)
    mode = lab.add_mutually_exclusive_group()
    mode.add_argument("--no-open", action="store_true", help="write the copies, and stop")
    mode.add_argument(
        "--edit", action="store_true", help="open the sources, and rebuild the site at each save"
    )
    lab.add_argument("--no-solutions", action="store_true", help="with --edit, as for build")
    lab.add_argument(
        "--jupyter",
        action="append",
        default=[],
        metavar="OPTION",
        help="pass an option on, as in --jupyter=--no-browser",
    )

    export = _add_book_command(
        commands, "export", "write notebooks for a class, slides, figures and a PDF", _export
    )
    export.add_argument("--out", type=Path, metavar="FOLDER", help="default: DIR/exports")
    export.add_argument(
        "--only", nargs="+", metavar="CHAPTER", help="export these chapters, and no PDF"
    )
    export.add_argument("--no-pdf", action="store_true", help="skip the PDF, which needs Chromium")
    export.add_argument("--no-solutions", action="store_true", help="leave them out of the PDF")
    for command in (build, export):
        command.add_argument(
            "--force", action="store_true", help="rerun chapters even if nothing has changed"
        )
    variants = export.add_mutually_exclusive_group()
    variants.add_argument(
        "--variants", type=_natural, metavar="N", help="add N variants, each with its answer key"
    )
    variants.add_argument(
        "--seeds", nargs="+", type=_natural, default=[], help="add a variant for each seed"
    )


def _add_book_command(
    commands: argparse._SubParsersAction,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], None],
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this folder"
    )
    parser.add_argument(
        "--profile", default="standard", help="simulation sizes: quick, standard (default) or paper"
    )
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        type=_assignment,
        metavar="NAME=VALUE",
        help="change the story, or any chapter's parameter, for this run",
    )
    parser.set_defaults(run=run, no_solutions=False, force=False)
    return parser


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, such as seed=7; got {text!r}")
    return name.strip(), value


def _natural(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, 0 or more; got {text!r}")
    return int(text)


def _require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise CvcompanionError(
            f'This command needs the {extra} extra. Run pip install ".[{extra}]" in the project\'s '
            f"folder, or add [{extra}] to the name of the wheel that you installed."
        )


def _book_and_options(arguments: argparse.Namespace) -> tuple["Book", "Options"]:
    _require_extra("book", "jupyter_book")
    from cvcompanion.publishing.book import Book, Options

    book = Book(arguments.folder.resolve())
    overrides = {name: _from_book(value, book.folder) for name, value in arguments.set}
    return book, Options(arguments.profile, overrides, not arguments.no_solutions, arguments.force)


def _from_book(value: str, folder: Path) -> str:
    """Chapters run in the book's folder, but a file typed at the prompt is named from here."""
    if not os.path.isfile(value):
        return value
    path = Path(os.path.abspath(value))
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else str(path)


def _new(arguments: argparse.Namespace) -> None:
    _require_extra("book", "jupyter_book")
    from cvcompanion.publishing.sources import copy_sources

    copy_sources(arguments.folder)
    print(f"Copied the book. Build it with: cvcompanion build {arguments.folder}")


def _build(arguments: argparse.Namespace) -> None:
    book, options = _book_and_options(arguments)
    from cvcompanion.publishing.runs import run_chapters, save_executed
    from cvcompanion.publishing.site import build_site

    if arguments.only:
        save_executed(book, run_chapters(book, book.chapters_named(arguments.only), options))
        print(f"The executed notebooks are in {book.executed}")
    else:
        build_site(book, options, book.html)
        print(f"The book is at {book.html / 'index.html'}")


def _lab(arguments: argparse.Namespace) -> None:
    book, options = _book_and_options(arguments)
    from cvcompanion.publishing.lab import open_copies, open_sources, write_working_copies
    from cvcompanion.publishing.watching import rebuilding

    if arguments.edit:
        _require_extra("lab", "jupyterlab")
        print(f"Each save rebuilds the site. Reload {book.html.as_uri()}/index.html", flush=True)
        with rebuilding(book, options):
            open_sources(book, arguments.jupyter)
        return
    print(f"Your copies of the chapters are in {write_working_copies(book, options)}", flush=True)
    if not arguments.no_open:
        _require_extra("lab", "jupyterlab")
        open_copies(book, arguments.jupyter)


def _export(arguments: argparse.Namespace) -> None:
    book, options = _book_and_options(arguments)
    from cvcompanion.publishing.exports import export_chapters, export_pdf
    from cvcompanion.publishing.variants import following_seeds

    folder = arguments.out or book.folder / "exports"
    sources = book.chapters_named(arguments.only) if arguments.only else book.chapters
    seeds = arguments.seeds
    if arguments.variants:
        seeds = following_seeds(book, sources, options, arguments.variants)
    export_chapters(book, sources, options, folder, seeds)
    print(f"The notebooks, slides and figures are in {folder}", flush=True)
    if not (arguments.only or arguments.no_pdf):
        export_pdf(book, options, folder)
        print(f"The PDF is at {folder / 'book.pdf'}")
