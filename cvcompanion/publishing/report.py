"""One self-contained page about a table, from the chapter *Your own data*."""

from collections.abc import Iterator
from datetime import date
from html import escape
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from playwright.sync_api import sync_playwright

from cvcompanion.errors import InputError
from cvcompanion.fingerprints import digest
from cvcompanion.publishing.browser import launch_chromium
from cvcompanion.publishing.cells import has_tag, record_of
from cvcompanion.publishing.execution import execute
from cvcompanion.publishing.handover import is_free, write_whole
from cvcompanion.publishing.images import data_address
from cvcompanion.publishing.parameters import with_parameters
from cvcompanion.publishing.sources import REPORT_CHAPTER, book_sources
from cvcompanion.publishing.templating import render


def check_report(destination: Path) -> None:
    """Refuse a destination that cannot be written, or whose content would be lost."""
    if not destination.parent.is_dir():
        raise InputError(f"there is no folder {str(destination.parent)!r} for the report")
    if not is_free(destination, _is_unedited):
        raise InputError(
            f"{str(destination)!r} exists and is not an unedited report; choose another name"
        )
    if destination.suffix.lower() not in ("", ".html", ".htm", ".pdf"):
        raise InputError(f"a report is .html or .pdf, and not {destination.suffix}")


def write_report(destination: Path, table: Path, target: str, seed: int, **options: Any) -> None:
    """Run the chapter on `table` as far as its last ``report`` cell, and write what those show."""
    parameters = {"path": str(table.resolve()), "target": target, "options": options, "seed": seed}
    notebook = with_parameters(book_sources() / REPORT_CHAPTER, parameters)
    while not has_tag(notebook.cells[-1], "report"):
        notebook.cells.pop()
    ran = execute(notebook, "The report", may_warn=True)
    cells = [cell for cell in ran.cells if has_tag(cell, "report")]
    cells.sort(key=lambda cell: not has_tag(cell, "report-opening"))
    parts, today = [part for cell in cells for part in _render(cell)], date.today()
    dated = f"{today.day} {today:%B %Y}"
    page = render("report.html", target=target, table=table.name, date=dated, parts=parts)
    is_pdf = destination.suffix.lower() == ".pdf"
    content = _printed(page) + b"\n%" if is_pdf else page.encode("utf-8", "replace")
    check_report(destination)  # the file may have changed while the chapter ran
    write_whole(destination, content + _seal(content))


def _render(cell: NotebookNode) -> Iterator[str]:
    for output in cell.outputs:
        if figure := record_of(output, "figure"):
            address = data_address("image/svg+xml", figure["wide"]["svg"].encode())
            yield f'<img alt="{escape(figure["alt"])}" src="{address}">'
        elif "text/html" in output.get("data", {}):
            yield output.data["text/html"]


def _printed(page: str) -> bytes:
    with sync_playwright() as playwright:
        tab = launch_chromium(playwright).new_page()
        tab.set_content(page)
        return tab.pdf(prefer_css_page_size=True, tagged=True)


def _seal(page: bytes) -> bytes:
    """Return the last line of a report, by which any later edit shows."""
    return f"<!-- cvcompanion report {digest(page)} -->\n".encode()


def _is_unedited(report: Path) -> bool:
    content, length = report.read_bytes(), len(_seal(b""))
    return content[-length:] == _seal(content[:-length])
