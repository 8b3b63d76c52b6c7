"""The course's data and modules, which go beside a notebook so that its paths still work."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cvcompanion.notebook.outputs import RECORDS
from cvcompanion.publishing.book import Book
from cvcompanion.publishing.cells import code_cells, has_tag, prose_of, without_solutions
from cvcompanion.publishing.runs import Run

PUBLIC_FOLDERS = ("data", "images")


def files_for(book: Book, runs: Iterable[Run], *, solutions: bool) -> dict[str, bytes]:
    """What these chapters used."""
    return read_files(book, (name for run in runs for name in _used(run, solutions)))


def read_files(book: Book, names: Iterable[str]) -> dict[str, bytes]:
    paths = {name: book.folder / name for name in names}
    return {name: path.read_bytes() for name, path in paths.items() if path not in book.chapters}


def is_public(name: str) -> bool:
    """Whether it may go on the site. A table that was only named with ``--set`` should not."""
    return Path(name).parts[0] in PUBLIC_FOLDERS or name.endswith(".py")


def _used(run: Run, solutions: bool) -> Iterator[str]:
    """A file that only solutions use stays with them, unless the text sends the student to it."""
    text = prose_of(without_solutions(run.notebook.cells))
    by_cell = zip(code_cells(run.notebook), run.notebook.metadata[RECORDS].files, strict=True)
    for cell, names in by_cell:
        is_given = solutions or not has_tag(cell, "solution")
        yield from (name for name in names if is_given or Path(name).name in text)
