"""A chapter with blanks for its solutions, and what nbgrader needs to mark it."""

import copy
import hashlib
from itertools import groupby
from pprint import pformat

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from cvcompanion.notebook.exercises import digest_of
from cvcompanion.publishing.cells import has_tag, records
from cvcompanion.publishing.runs import Run


def with_blanks(run: Run) -> list[NotebookNode]:
    cells: list[NotebookNode] = []
    n_exercises = 0
    for is_solution, group in groupby(run.notebook.cells, lambda cell: has_tag(cell, "solution")):
        if is_solution:
            n_exercises += 1
            cells += _blank(list(group), f"exercise-{n_exercises}", run)
        else:
            cells += map(copy.deepcopy, group)
    # Marking restores a locked cell, so every submission runs on the settings that were set.
    for number, cell in enumerate(cell for cell in cells if has_tag(cell, "parameters")):
        _for_nbgrader(cell, f"settings-{number + 1}", locked=True)
    return cells


def _blank(solution: list[NotebookNode], name: str, run: Run) -> list[NotebookNode]:
    if answers := records(solution, "answer"):
        salt = hashlib.sha256(f"{run.name} {name} {run.parameters}".encode()).hexdigest()[:8]
        check = (
            "from cvcompanion.notebook import check\n\n"
            f"set_with = {pformat(run.parameters, width=88, sort_dicts=False)}\n"
            f'check(my_answer, "{digest_of(answers[-1], salt)}", set_with)'
        )
        return [
            _for_nbgrader(new_code_cell("my_answer = ..."), f"{name}-answer", solution=True),
            _for_nbgrader(new_code_cell(check), name, grade=True, locked=True, points=1),
        ]
    if any(cell.cell_type == "code" and not has_tag(cell, "remove-input") for cell in solution):
        blank = new_code_cell("# Your code")
    else:
        blank = new_markdown_cell("*Your answer:*")
    return [_for_nbgrader(blank, name, solution=True, grade=True, points=1)]


def _for_nbgrader(cell: NotebookNode, name: str, **role: int) -> NotebookNode:
    plain = dict.fromkeys(["grade", "locked", "solution", "task"], False)
    cell.metadata.nbgrader = {"schema_version": 3, "grade_id": name, **plain, **role}
    return cell
