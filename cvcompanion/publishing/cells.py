"""Reading a notebook: tags, titles and what the authoring calls recorded."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode

from cvcompanion.notebook.outputs import RECORDS

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def read_chapter(source: Path) -> NotebookNode:
    notebook = jupytext.reads(source.read_text(encoding="utf-8-sig"), fmt="py:percent")
    notebook.metadata = {"kernelspec": KERNEL}
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])  # Papermill expects them.
    return notebook


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def without_solutions(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    return [cell for cell in cells if not has_tag(cell, "solution")]


def title_of(notebook: NotebookNode) -> str:
    heading = re.search(r"^# (.+)", prose_of(notebook.cells), re.MULTILINE)
    return heading[1].strip() if heading else "Untitled"


def prose_of(cells: Iterable[NotebookNode]) -> str:
    """Join the Markdown of the cells, whether typed or computed."""
    passages = []
    for cell in cells:
        if cell.cell_type == "markdown":
            passages.append(cell.source)
        passages += [data["text/markdown"] for data in markdown_outputs(cell)]
    return "\n\n".join(passages)


def markdown_outputs(cell: NotebookNode) -> list[NotebookNode]:
    bundles = (output.get("data", {}) for output in cell.get("outputs", []))
    return [data for data in bundles if "text/markdown" in data]


def record_of(output: NotebookNode, kind: str) -> Any:
    """Return the figure, finding, answer or markdown that an output records, or None."""
    return output.get("metadata", {}).get(RECORDS, {}).get(kind)


def outputs_with(cells: Iterable[NotebookNode], kind: str) -> list[NotebookNode]:
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    return [output for output in outputs if record_of(output, kind) is not None]


def records(cells: Iterable[NotebookNode], kind: str) -> list[Any]:
    return [record_of(output, kind) for output in outputs_with(cells, kind)]
