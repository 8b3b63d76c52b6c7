"""The assignments as a course folder for nbgrader."""

from cvcompanion.publishing.book import Book
from cvcompanion.publishing.course_files import files_for
from cvcompanion.publishing.editions import notebook_file
from cvcompanion.publishing.homework import with_blanks
from cvcompanion.publishing.runs import Run

CONFIG = """\
c = get_config()

# The notebooks in source/ are the students' own, so there is no solution to clear.
c.ClearSolutions.enabled = False
# A chapter's simulations take longer than nbgrader's 30 seconds a cell.
c.Execute.timeout = 600
"""


def marking_files(book: Book, runs: list[Run], suffix: str = "") -> dict[str, bytes]:
    """One assignment for each chapter, named after it and ``suffix``."""
    files = {"marking/nbgrader_config.py": CONFIG.encode()}
    for run in runs:
        cells = with_blanks(run)
        for cell in cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        if any(cell.metadata.get("nbgrader", {}).get("grade") for cell in cells):
            own = {f"{run.name}.ipynb": notebook_file(cells, run.page, {})}
            own |= files_for(book, [run], solutions=False)
            files |= {f"marking/source/{run.name}{suffix}/{k}": v for k, v in own.items()}
    return files
