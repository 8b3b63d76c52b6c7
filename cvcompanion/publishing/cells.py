"""Reading a notebook: tags, titles and what the authoring calls recorded."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from cvcompanion.errors import InputError
from cvcompanion.notebook.outputs import RECORDS
from cvcompanion.publishing.images import inline_images
from cvcompanion.publishing.myst import find_title

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def read_chapter(source: Path) -> NotebookNode:
    """A percent-format script or an ``.ipynb`` file, with its images and without any outputs."""
    try:
        text = source.read_text(encoding="utf-8-sig")
        is_script = source.suffix == ".py"
        read = jupytext.reads(text, fmt="py:percent") if is_script else nbformat.reads(text, 4)
    except (ValueError, nbformat.ValidationError) as error:
        raise InputError(f"{source.name} cannot be read as a notebook: {error}") from error
    cells = []
    for cell in read.cells:
        tags = list(cell.metadata.get("tags", []))
        if cell.cell_type == "code" and "injected-parameters" not in tags:
            cells.append(new_code_cell(cell.source, metadata={"tags": tags}))
        elif cell.cell_type != "code":
            prose = inline_images(cell, source.parent)
            cells.append(new_markdown_cell(prose, metadata={"tags": tags}))
    if not find_title(prose_of(cells))[0]:
        title = source.stem.replace("_", " ").capitalize()
        cells.insert(0, new_markdown_cell(f"# {title}", metadata={"tags": []}))
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def is_withheld(cell: NotebookNode) -> bool:
    return has_tag(cell, "remove-cell") or has_tag(cell, "remove-output")


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def without_solutions(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    return [cell for cell in cells if not has_tag(cell, "solution")]


def title_of(notebook: NotebookNode) -> str:
    return find_title(prose_of(notebook.cells))[0]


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
