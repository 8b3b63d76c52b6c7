"""Working copies of the chapters, for JupyterLab."""

import subprocess
import sys
from pathlib import Path

from cvcompanion.errors import CvcompanionError
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.editions import notebook_file
from cvcompanion.publishing.execution import with_parameters
from cvcompanion.publishing.handover import beside, hand_over
from cvcompanion.publishing.parameters import changed_parameters


def write_working_copies(book: Book, options: Options) -> Path:
    addresses = {page: f"../{page}.md" for page in book.pages}
    addresses |= {f"notebooks/{source.stem}": f"{source.stem}.ipynb" for source in book.chapters}
    copies = {}
    for source, changed in changed_parameters(book, book.chapters, options).items():
        cells = with_parameters(source, changed).cells
        copies[f"{source.stem}.ipynb"] = notebook_file(cells, f"notebooks/{source.stem}", addresses)
    hand_over(book.folder / "lab", copies, replaces=beside(copies))
    return book.folder / "lab"


def open_lab(book: Book, jupyter_options: list[str]) -> None:
    """Serve the whole book's folder, so that links to its Markdown pages work too."""
    command = [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/lab/tree/lab"]
    if subprocess.run([*command, *jupyter_options], cwd=book.folder).returncode:
        raise CvcompanionError("JupyterLab stopped with an error; the cause is above.")
