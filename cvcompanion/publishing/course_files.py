"""The course's data and modules, which go beside a notebook so that its paths still work."""

from collections.abc import Iterable
from pathlib import Path

from cvcompanion.notebook.outputs import RECORDS
from cvcompanion.publishing.book import Book
from cvcompanion.publishing.cells import code_cells, has_tag
from cvcompanion.publishing.runs import Run

PUBLIC_FOLDERS = ("data", "images")


def files_for(book: Book, runs: Iterable[Run], *, solutions: bool) -> dict[str, bytes]:
    """What these chapters used. A file that only a solution mentions stays with the solutions."""
    names = (
        name
        for run in runs
        for name in run.notebook.metadata[RECORDS].files
        if solutions or not _is_for_solutions(name, run)
    )
    return read_files(book, names)


def read_files(book: Book, names: Iterable[str]) -> dict[str, bytes]:
    paths = {name: book.folder / name for name in names}
    return {name: path.read_bytes() for name, path in paths.items() if path not in book.chapters}


def is_public(name: str) -> bool:
    """Whether it may go on the site. A table that was only named with ``--set`` should not."""
    return Path(name).parts[0] in PUBLIC_FOLDERS or name.endswith(".py")


def _is_for_solutions(name: str, run: Run) -> bool:
    word = Path(name).stem if name.endswith(".py") else Path(name).name
    mentions = [cell for cell in code_cells(run.notebook) if word in cell.source]
    return bool(mentions) and all(has_tag(cell, "solution") for cell in mentions)
