"""A chapter as a notebook to hand out, with its solutions or with blanks for them."""

import copy
from collections.abc import Mapping, Sequence

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from cvcompanion.notebook.outputs import RECORDS, for_jupyter
from cvcompanion.publishing.book import Book
from cvcompanion.publishing.cells import KERNEL, has_tag, is_withheld, markdown_outputs
from cvcompanion.publishing.course_files import files_for
from cvcompanion.publishing.homework import with_blanks
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.questions import question_markdown
from cvcompanion.publishing.runs import Run


def handouts(book: Book, runs: list[Run]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for edition, solutions in {"student": False, "instructor": True}.items():
        own = {f"{run.name}.ipynb": handout(run, runs, solutions=solutions) for run in runs}
        own |= files_for(book, runs, solutions=solutions)
        files |= {f"{edition}/{name}": content for name, content in own.items()}
    return files


def handout(
    run: Run, beside: list[Run], *, solutions: bool, opening: Sequence[NotebookNode] = ()
) -> bytes:
    """Return an ``.ipynb`` file that links only to the notebooks beside it."""
    title, *cells = run.notebook.cells if solutions else with_blanks(run)
    addresses = {other.page: f"{other.name}.ipynb" for other in beside}
    # A first cell of code may need what the opening sets up.
    first = [title, *opening] if title.cell_type == "markdown" else [*opening, title]
    return notebook_file([*first, *cells], run.page, addresses)


def notebook_file(cells: list[NotebookNode], page: str, addresses: Mapping[str, str]) -> bytes:
    """Write cells without the build's records, the same way every time."""

    def adapted(markdown: str) -> str:
        return for_jupyter(resolve_links(markdown, page, addresses))

    # Code that the site leaves out may be needed, but what it showed was not meant for others.
    cells = [
        c for c in copy.deepcopy(cells) if c.cell_type == "code" or not has_tag(c, "remove-cell")
    ]
    for position, cell in enumerate(cells):
        if cell.cell_type == "code" and is_withheld(cell):
            cell.outputs = []
        cell.id = f"cell-{position}"
        cell.metadata = {k: v for k, v in cell.metadata.items() if k in ("tags", "nbgrader")}
        if has_tag(cell, "question"):
            cell.source = question_markdown(cell.source)
        if cell.cell_type == "markdown":
            cell.source = adapted(cell.source)
        _fold(cell)
        for data in markdown_outputs(cell):
            data["text/markdown"] = adapted(data["text/markdown"])
        for output in cell.get("outputs", []):
            if "figure" in output.get("metadata", {}).pop(RECORDS, {}):
                del output.data["image/svg+xml"]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.writes(new_notebook(cells=cells, metadata=metadata)).encode() + b"\n"


def _fold(cell: NotebookNode) -> None:
    """Jupyter shows only the first line of a folded cell, and Colab only its title."""
    if has_tag(cell, "solution") and cell.cell_type == "markdown":
        cell.source = f"<details><summary>Solution</summary>\n\n{cell.source}\n\n</details>"
    elif has_tag(cell, "solution"):
        if not cell.source.startswith("%%"):  # a cell magic must come first
            cell.source = f"# @title Solution\n{cell.source}"
        cell.metadata |= {"jupyter": {"source_hidden": True, "outputs_hidden": True}}
        cell.metadata |= {"collapsed": True, "cellView": "form"}
    elif cell.get("outputs") and (has_tag(cell, "remove-input") or has_tag(cell, "hide-input")):
        cell.metadata.jupyter = {"source_hidden": True}
