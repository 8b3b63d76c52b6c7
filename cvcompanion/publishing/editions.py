"""A chapter as a notebook to hand out, with its solutions or with blanks for them."""

import copy
import hashlib
from collections.abc import Mapping
from itertools import groupby

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from cvcompanion.notebook.exercises import digest_of
from cvcompanion.notebook.outputs import RECORDS, for_jupyter
from cvcompanion.publishing.cells import KERNEL, has_tag, markdown_outputs, records
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.runs import Run


def handouts(runs: list[Run]) -> dict[str, bytes]:
    return {
        f"{edition}/{run.name}.ipynb": handout(run, runs, solutions=edition == "instructor")
        for edition in ("student", "instructor")
        for run in runs
    }


def handout(run: Run, beside: list[Run], *, solutions: bool) -> bytes:
    """Return an ``.ipynb`` file that links only to the notebooks beside it."""
    cells = run.notebook.cells if solutions else _with_blanks(run)
    return notebook_file(cells, run.page, {other.page: f"{other.name}.ipynb" for other in beside})


def notebook_file(cells: list[NotebookNode], page: str, addresses: Mapping[str, str]) -> bytes:
    """Write cells without the build's records, the same way every time."""

    def adapted(markdown: str) -> str:
        return for_jupyter(resolve_links(markdown, page, addresses))

    cells = copy.deepcopy(cells)
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
        is_folded = has_tag(cell, "remove-input") or has_tag(cell, "hide-input")
        cell.metadata = {"tags": cell.metadata.get("tags", [])}
        if cell.cell_type == "markdown":
            cell.source = adapted(cell.source)
        if is_folded and cell.get("outputs"):
            cell.metadata.jupyter = {"source_hidden": True}
        for data in markdown_outputs(cell):
            data["text/markdown"] = adapted(data["text/markdown"])
        for output in cell.get("outputs", []):
            if "figure" in output.get("metadata", {}).pop(RECORDS, {}):
                del output.data["image/svg+xml"]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.writes(new_notebook(cells=cells, metadata=metadata)).encode() + b"\n"


def _with_blanks(run: Run) -> list[NotebookNode]:
    cells: list[NotebookNode] = []
    for is_solution, group in groupby(run.notebook.cells, lambda cell: has_tag(cell, "solution")):
        if is_solution:
            salt = hashlib.sha256(f"{run.name} {len(cells)} {run.parameters}".encode())
            cells.append(_blank(list(group), salt.hexdigest()[:8]))
        else:
            cells += group
    return cells


def _blank(solution: list[NotebookNode], salt: str) -> NotebookNode:
    if answers := records(solution, "answer"):
        return new_code_cell(
            "from cvcompanion.notebook import check\n\n"
            f'my_answer = ...\ncheck(my_answer, "{digest_of(answers[-1], salt)}")'
        )
    if any(cell.cell_type == "code" and not has_tag(cell, "remove-input") for cell in solution):
        return new_code_cell("# Your code")
    return new_markdown_cell("*Your answer:*")
