import os
import shutil
import subprocess
import sysconfig

import nbformat
import pandas as pd

RIGHT = "my_answer = 7.31 * n_farms * seed"
SUBMISSIONS = {
    "right": {"my_answer = ...": RIGHT, "*Your answer:*": "Larger farms cost more."},
    "wrong": {"my_answer = ...": "my_answer = 1"},
    "blank": {},
    "crashing": {"my_answer = ...": "my_answer = 1 / 0"},
    "reseeded": {"my_answer = ...": RIGHT, "seed = 1": "seed = 99"},
}


def test_submissions_go_through_nbgrader_to_a_table_of_marks(exports, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    marking = shutil.copytree(exports / "marking", tmp_path / "marking")

    def submit(student, assignment, handed_out, edits):
        notebook = nbformat.read(exports / handed_out / "student/prices.ipynb", as_version=4)
        for cell in notebook.cells:
            for old, new in edits.items():
                cell.source = cell.source.replace(old, new)
        (folder := marking / "submitted" / student / assignment).mkdir(parents=True)
        nbformat.write(notebook, folder / "prices.ipynb")

    def nbgrader(*arguments):
        subprocess.run(["nbgrader", *arguments], cwd=marking, check=True)

    for student, edits in SUBMISSIONS.items():
        submit(student, "prices", ".", edits)
    submit("right", "prices-seed-2", "variants/seed-2", {"my_answer = ...": "my_answer = 1,462"})
    submit("wrong", "prices-seed-2", "variants/seed-2", {"my_answer = ...": "my_answer = 731"})
    for assignment in ("prices", "prices-seed-2"):
        nbgrader("generate_assignment", assignment)
        nbgrader("autograde", assignment)
    nbgrader("export")

    marks = pd.read_csv(marking / "grades.csv").set_index(["assignment", "student_id"])
    assert marks.score["prices"].to_dict() == {
        "right": 1,
        "wrong": 0,
        "blank": 0,
        "crashing": 0,
        "reseeded": 1,
    }
    assert marks.score["prices-seed-2"][["right", "wrong"]].tolist() == [1, 0]
    assert set(marks.max_score) == {2}

    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{marking / 'gradebook.db'}") as book:
        waiting = [
            s.student_id for s in book.assignment_submissions("prices") if s.needs_manual_grade
        ]
    assert waiting == ["right"]
