"""The files of the course's own that a chapter's outputs depend on."""

import ast
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path

from nbformat import NotebookNode

from cvcompanion.fingerprints import digest, file_digest, is_installed


def input_digests(cells: list[NotebookNode], read: Iterable[str]) -> dict:
    """By path, relative to the working folder where it lies within that.

    The kernel's log misses what compiled libraries and workers open, so paths that the code
    spells out count too.
    """
    here, paths = Path.cwd(), _paths(cells, read)
    paths |= {inner for folder in _named_paths(cells) for inner in folder.rglob("*")}
    paths = {path for path in paths if "__pycache__" not in path.parts}
    names = (path.relative_to(here) if path.is_relative_to(here) else path for path in paths)
    return {name.as_posix(): _digest(name) for name in sorted(names)}


def files_used(cells: list[NotebookNode], read: Iterable[str] = ()) -> list[str]:
    """The files within the working folder that were read or named, without their neighbours."""
    here = Path.cwd()
    inside = (p.relative_to(here) for p in _paths(cells, read) if p.is_relative_to(here))
    return sorted(path.as_posix() for path in inside if path.is_file() and not is_hidden(path))


def is_hidden(path: Path) -> bool:
    """Such as ``.env``, which is nobody else's business."""
    return any(part.startswith(".") for part in path.parts)


def _paths(cells: list[NotebookNode], read: Iterable[str]) -> set[Path]:
    own = (Path(path) for path in read if _is_the_courses(Path(path), Path.cwd()))
    return {*map(_source_of, own), *_named_paths(cells)}


def are_unchanged(digests: dict[str, str]) -> bool:
    return all(_digest(Path(name)) == known for name, known in digests.items())


def _digest(path: Path) -> str:
    """A folder counts by the names in it. A file that is missing may yet appear."""
    with suppress(OSError):
        if path.is_dir():
            names = (name for name in os.listdir(path) if not name.startswith((".", "_")))
            return digest(repr(sorted(names)).encode())
        if path.is_file():
            return file_digest(path)
    return "missing"


def _source_of(path: Path) -> Path:
    is_bytecode = path.suffix == ".pyc" and path.parent.name == "__pycache__"
    return Path(source_from_cache(path)) if is_bytecode else path


def _is_the_courses(path: Path, here: Path) -> bool:
    """Not the software's own files, settings, caches or scratch."""
    if is_installed(f"{path}{os.sep}") or path.is_relative_to(sys.prefix):
        return False
    if path.is_relative_to(here):
        return not is_hidden(path.relative_to(here))
    system = ("/proc", "/sys", "/dev", "/etc", "/usr", "/var", "/run", f"{Path.home()}/Library")
    is_scratch = path.is_relative_to(tempfile.gettempdir()) and not path.is_file()
    is_settings = is_hidden(path) or "AppData" in path.parts
    return not (is_settings or is_scratch or any(map(path.is_relative_to, system)))


def _named_paths(cells: list[NotebookNode]) -> Iterator[Path]:
    """Files that a string names, even missing ones, and folders that a path starts from."""
    for cell in cells:
        with suppress(SyntaxError):  # IPython's magics
            for node in ast.walk(ast.parse(cell.source)):
                match node:
                    case ast.Call(args=[ast.Constant(str(start)), *_]) if _makes_path(node):
                        folder = start
                    case ast.Constant(str(text)):
                        folder = os.path.dirname(text)
                        if os.path.isfile(text) or re.fullmatch(r"[\w./-]+\.[a-z]{2,7}", text):
                            folder = ""
                            yield Path(os.path.abspath(text))
                    case _:
                        continue
                if os.path.normpath(folder)[0].isalnum() and os.path.isdir(folder):
                    yield Path(os.path.abspath(folder))


def _makes_path(call: ast.Call) -> bool:
    return ast.unparse(call.func).endswith(("Path", "path.join"))
