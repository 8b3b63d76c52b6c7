"""The site's one download: the notebooks, their data, the package, and a script to start them."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

import jupytext
import nbformat

from cvcompanion.fingerprints import PACKAGE
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.cells import read_chapter, without_solutions
from cvcompanion.publishing.course_files import files_for, is_public
from cvcompanion.publishing.inputs import is_hidden
from cvcompanion.publishing.runs import Run
from cvcompanion.publishing.sources import REPORT_CHAPTER, book_sources, source_files

BUNDLE = "cvcompanion-book"
# Compiled code belongs to one machine, and the sources are chosen below.
LEFT_OUT = {"__pycache__", "_book"}
# Licences, settings and pictures go with the sources. Drafts and anything else do not.
BESIDE_PAGES = ("", ".yml", ".svg", ".png", ".jpg", ".jpeg", ".gif")


def bundle(book: Book, runs: list[Run], options: Options, notebooks: Mapping[str, bytes]) -> bytes:
    data = files_for(book, runs, solutions=options.solutions)
    wheel = f"cvcompanion-{distribution('cvcompanion').version}-py3-none-any.whl"
    files = {
        **{f"notebooks/{name}": content for name, content in data.items() if is_public(name)},
        **notebooks,
        wheel: _wheel(_sources(book, options)),
        "requirements.txt": f"./{wheel}[notebooks]\n".encode(),
        "runtime.txt": b"python-3.14\n",  # the newest that Binder builds
        "first.txt": next(iter(notebooks), "").encode(),
        "__main__.py": Path(__file__).with_name("start.py").read_bytes(),
    }
    return _zipped(files)


def _sources(book: Book, options: Options) -> dict[str, bytes]:
    """What ``--report`` runs, and, if the site hides nothing, what ``cvcompanion new`` copies."""
    report = read_chapter(book_sources() / REPORT_CHAPTER)
    report.cells = without_solutions(report.cells)
    files = {REPORT_CHAPTER: jupytext.writes(report, "py:percent").encode()}
    for name in source_files(book.folder) if options.solutions else ():
        path = book.folder / name
        is_page = path in book.pages.values()
        if is_page and path.suffix == ".ipynb":  # without the outputs that its author last saw
            files[name.as_posix()] = nbformat.writes(read_chapter(path)).encode()
        elif (
            is_page
            or "_static" in name.parts
            or (path.suffix in BESIDE_PAGES and not is_hidden(name))
        ):
            files[name.as_posix()] = path.read_bytes()
    return files


def _wheel(sources: Mapping[str, bytes]) -> bytes:
    """Of the package that is running, since an installed one has nothing to be built from."""
    installed = distribution("cvcompanion")
    info = f"cvcompanion-{installed.version}.dist-info"
    own = {path.relative_to(PACKAGE): path for path in sorted(PACKAGE.rglob("*")) if path.is_file()}
    files = {
        f"cvcompanion/{name.as_posix()}": path.read_bytes()
        for name, path in own.items()
        if not LEFT_OUT & set(name.parts)
    }
    files |= {f"cvcompanion/_book/{name}": content for name, content in sources.items()}
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    record = [f'"{name}",sha256={_hash(data)},{len(data)}' for name, data in files.items()]
    return _zipped(files | {f"{info}/RECORD": "\n".join([*record, f"{info}/RECORD,,"]).encode()})


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # undated, so that the same book gives the same file
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
