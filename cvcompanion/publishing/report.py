"""One self-contained page about a table, from the chapter *Your own data*."""

import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from nbformat import NotebookNode

from cvcompanion.errors import InputError
from cvcompanion.fingerprints import digest
from cvcompanion.publishing.cells import has_tag, record_of
from cvcompanion.publishing.execution import execute_chapter
from cvcompanion.publishing.handover import is_free, write_whole
from cvcompanion.publishing.sources import book_sources

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; }}
main {{ max-width: 44rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }}
h1, h2 {{ line-height: 1.2; }}
img {{ max-width: 100%; }}
dl {{ display: grid; grid-template-columns: max-content 1fr; gap: 0.25rem 1rem; }}
dt {{ font-weight: bold; }}
dd {{ margin: 0; }}
</style>
<main>
<h1>{title}</h1>
{body}
</main>
"""


def check_report(destination: Path) -> None:
    """Refuse a destination that cannot be written, or whose content would be lost."""
    if not destination.parent.is_dir():
        raise InputError(f"there is no folder {str(destination.parent)!r} for the report")
    if not is_free(destination, _is_unedited):
        raise InputError(
            f"{str(destination)!r} exists and is not an unedited report; choose another name"
        )


def write_report(destination: Path, table: Path, target: str, seed: int, **options: Any) -> None:
    """Run the chapter on `table`, and write the cells that it tags ``report``."""
    notebook = execute_chapter(
        book_sources() / "notebooks" / "your_own_data.py",
        {"path": str(table.resolve()), "target": target, "options": options, "seed": seed},
    )
    body = [part for cell in notebook.cells if has_tag(cell, "report") for part in _render(cell)]
    title = html.escape(f"Predicting {target} in {table.name}")
    page = _PAGE.format(title=title, body="\n".join(body)).encode("utf-8", "replace")
    check_report(destination)  # the file may have changed while the chapter ran
    write_whole(destination, page + _seal(page))


def _render(cell: NotebookNode) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield _MARKDOWN.render(cell.source)
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if figure := record_of(output, "figure"):
            yield (
                f'<img alt="{html.escape(figure["alt"])}" width="{figure["width"]}" '
                f'src="data:image/png;base64,{data["image/png"]}">'
            )
        elif "text/html" in data:
            yield data["text/html"]
        elif "text/markdown" in data:
            yield _MARKDOWN.render(data["text/markdown"])


def _seal(page: bytes) -> bytes:
    """Return the last line of a report, by which any later edit shows."""
    return f"<!-- cvcompanion report {digest(page)} -->\n".encode()


def _is_unedited(report: Path) -> bool:
    content, length = report.read_bytes(), len(_seal(b""))
    return content[-length:] == _seal(content[:-length])
