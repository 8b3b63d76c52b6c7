"""Write files where people work, without ever overwriting their work."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from nbformat.v4 import nbjson

from cvcompanion.errors import InputError
from cvcompanion.fingerprints import digest, file_digest

# Holds the digest of each file as it was written. A file that differs has been edited.
LEDGER = ".cvcompanion.json"
# Jupyter writes these into a cell's metadata by itself, or when the cell is only looked at.
VIEW_STATE = {"collapsed", "scrolled", "jupyter", "editable", "slideshow"}


def hand_over(
    folder: Path, files: Mapping[str, bytes], *, replaces: Callable[[str], bool] = lambda _: False
) -> list[Path]:
    """Write or refresh each file, and return those kept because someone changed or put them there.

    An unedited file from an earlier call is removed if it is not among these and ``replaces``
    accepts its name, so that a dropped chapter does not linger.
    """
    written, kept = read_ledger(folder), []

    def may_replace(name: str, content: bytes | None = None) -> bool:
        ours = {written.get(name), None if content is None else _mark(name, content)}
        return is_free(
            folder / name,
            lambda path: file_digest(path) in ours or _mark(name, path.read_bytes()) in ours,
        )

    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name, content in files.items():
            if may_replace(name, content):
                write_whole(folder / name, content)
                written[name] = _mark(name, content)
            else:
                kept.append(folder / name)
                print(f"Kept {kept[-1]}, which is yours. Delete it to get a fresh copy.")
        for name in written.keys() - files.keys():
            if replaces(name) and _is_inside(name) and may_replace(name):
                (folder / name).unlink(missing_ok=True)
                del written[name]
                for parent in Path(name).parents[:-1]:
                    with suppress(OSError):  # it holds something else
                        (folder / parent).rmdir()
    finally:
        write_ledger(folder, written)
    return kept


def is_free(path: Path, is_unedited: Callable[[Path], bool]) -> bool:
    """Whether writing here loses nothing."""
    return not os.path.lexists(path) or (path.is_file() and is_unedited(path))


def write_whole(path: Path, content: bytes) -> None:
    """Write through a second name, so that an interruption leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_ledger(folder: Path) -> dict[str, str]:
    ledger = folder / LEDGER
    try:
        return dict(json.loads(ledger.read_text(encoding="utf-8"))) if ledger.exists() else {}
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{ledger} is damaged ({error}). Restore it, or use a new folder."
        ) from None


def write_ledger(folder: Path, written: Mapping[str, str]) -> None:
    write_whole(folder / LEDGER, json.dumps(written, indent=1).encode())


def _mark(name: str, content: bytes) -> str:
    """A digest. That of a notebook survives Jupyter's opening it and saving it again."""
    if name.endswith(".ipynb"):
        with suppress(AttributeError, KeyError, TypeError, ValueError):  # it is no notebook now
            cells = nbjson.reads(content).cells
            for cell in cells:
                is_slide = cell.metadata.get("slideshow", {}).get("slide_type")
                kept = {k: v for k, v in cell.metadata.items() if v and k not in VIEW_STATE}
                cell.update(id=None, metadata=[kept, is_slide or None])
            content = json.dumps(cells, sort_keys=True).encode()
    return digest(content)


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts
