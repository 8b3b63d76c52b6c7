"""JupyterLab, on working copies of the chapters or on their sources."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from cvcompanion.errors import CvcompanionError
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.cells import code_cells
from cvcompanion.publishing.course_files import PUBLIC_FOLDERS, read_files
from cvcompanion.publishing.editions import notebook_file
from cvcompanion.publishing.handover import hand_over
from cvcompanion.publishing.inputs import files_used
from cvcompanion.publishing.parameters import changed_parameters, with_parameters

# With this, a double click opens a percent-format script as a notebook.
AS_NOTEBOOKS = {
    "@jupyterlab/docmanager-extension:plugin": {"defaultViewers": {"python": "Jupytext Notebook"}},
}


def write_working_copies(book: Book, options: Options) -> Path:
    addresses = {page: f"../{page}.md" for page in book.pages}
    addresses |= {f"notebooks/{source.stem}": f"{source.stem}.ipynb" for source in book.chapters}
    # Nothing has run to show which files are read, so the usual places are copied whole.
    patterns = ["*.py", *(f"{folder}/**/*" for folder in PUBLIC_FOLDERS)]
    paths = (path for pattern in patterns for path in book.folder.glob(pattern) if path.is_file())
    names, copies = [path.relative_to(book.folder).as_posix() for path in paths], {}
    for source, changed in changed_parameters(book, book.chapters, options).items():
        notebook, page = with_parameters(source, changed), f"notebooks/{source.stem}"
        copies[f"{source.stem}.ipynb"] = notebook_file(notebook.cells, page, addresses)
        with chdir(book.folder):
            names += files_used(code_cells(notebook))
    files = read_files(book, names) | copies
    hand_over(book.folder / "lab", files, replaces=lambda _: True)
    return book.folder / "lab"


def open_copies(book: Book, jupyter_options: list[str]) -> None:
    _serve(book, "lab", jupyter_options, {})


def open_sources(book: Book, jupyter_options: list[str]) -> None:
    """Kernels start in the book's folder, as the build's do, so that the same paths work."""
    with TemporaryDirectory() as folder:
        Path(folder, "overrides.json").write_text(json.dumps(AS_NOTEBOOKS))
        startup = Path(folder, "startup.py")
        startup.write_text(f"__import__('os').chdir({str(book.folder)!a})")
        options = [f"--LabApp.app_settings_dir={folder}", *jupyter_options]
        _serve(book, "notebooks", options, {"PYTHONSTARTUP": str(startup)})


def _serve(book: Book, start: str, options: list[str], variables: dict[str, str]) -> None:
    """Serve the whole book's folder, so that links to its Markdown pages work too."""
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{start}"]
    if subprocess.call([*command, *options], cwd=book.folder, env=os.environ | variables):
        raise CvcompanionError("JupyterLab stopped with an error; the cause is above.")
