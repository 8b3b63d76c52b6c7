import json

import nbformat
import pytest

from cvcompanion.cli import main
from cvcompanion.notebook.outputs import for_jupyter
from cvcompanion.publishing.cells import prose_of
from cvcompanion.publishing.execution import execute
from cvcompanion.publishing.handover import hand_over


def test_only_the_instructor_has_solutions(exports):
    assert "zeppelin" in (exports / "instructor" / "prices.ipynb").read_text(encoding="utf-8")
    for file in ("student/prices.ipynb", "slides/prices.html"):
        assert "zeppelin" not in (exports / file).read_text(encoding="utf-8")


def test_a_variant_runs_unanswered_and_accepts_only_its_own_key(exports):
    variant = exports / "variants" / "seed-2"
    assert "**Answer:** 1,462" in (variant / "answer-key.md").read_text(encoding="utf-8")
    notebook = nbformat.read(variant / "student" / "prices.ipynb", as_version=4)
    check = notebook.cells[-1].source
    for attempt in ("731", "7.31 * n_farms * seed", "7.31 * n_farms * (seed := 5)"):
        notebook.cells.append(nbformat.v4.new_code_cell(f"my_answer = {attempt}\n{check}"))
    replies = [prose_of([cell]) for cell in execute(notebook, "x").cells[-4:]]
    for reply, expected in zip(
        replies, ["Not answered", "Not yet", "Right", "`seed = 2`"], strict=True
    ):
        assert expected in reply


def test_solutions_are_labelled_and_folded_and_questions_unfold(exports):
    cells = nbformat.read(exports / "instructor" / "prices.ipynb", as_version=4).cells
    words, code = (cell for cell in cells if "solution" in cell.metadata.tags)
    assert words.source.startswith("<details><summary>Solution</summary>")
    assert "Solution" in code.source.splitlines()[0]
    assert code.metadata.jupyter == {"source_hidden": True, "outputs_hidden": True}
    assert "**Right.** It does, and steadily." in prose_of(cells)
    assert "[x]" not in prose_of(cells)


def test_jupyter_gets_dollar_amounts_that_it_cannot_take_for_math(exports):
    notebook = nbformat.read(exports / "student" / "prices.ipynb", as_version=4)
    assert prose_of(notebook.cells).count(r" <span>\$</span>350,000") == 2
    code_and_math = r"`\$` and $x < \$5$ and $$\$6$$"
    assert for_jupyter(code_and_math) == code_and_math


def test_each_figure_is_an_svg_and_a_png(exports):
    assert b"<svg" in (exports / "figures" / "prices-line.svg").read_bytes()
    assert (exports / "figures" / "prices-line.png").read_bytes().startswith(b"\x89PNG")


def test_lab_refreshes_a_copy_unless_the_reader_changed_it(toy, capsys):
    assert main(["lab", str(toy), "--no-open"]) == 0
    (toy / "lab" / "limit.ipynb").write_text("my work", encoding="utf-8")
    assert main(["lab", str(toy), "--no-open", "--set", "n_farms=20", "label=new"]) == 0
    assert "n_farms = 20" in (toy / "lab" / "prices.ipynb").read_text(encoding="utf-8")
    assert (toy / "lab" / "limit.ipynb").read_text(encoding="utf-8") == "my work"
    assert "Kept" in capsys.readouterr().out


def test_only_our_own_unedited_files_are_replaced_or_removed(tmp_path):
    hand_over(tmp_path, dict.fromkeys(["dropped", "dropped-but-edited", "kept"], b"old"))
    (tmp_path / "dropped-but-edited").write_bytes(b"mine")
    (tmp_path / "theirs").write_bytes(b"mine")
    hand_over(tmp_path, {"kept": b"new", "theirs": b"new"}, replaces=lambda name: True)
    assert {path.name: path.read_bytes() for path in tmp_path.glob("[!.]*")} == {
        "dropped-but-edited": b"mine",
        "kept": b"new",
        "theirs": b"mine",
    }


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        (lambda cell: cell.metadata.update(editable=True, slideshow={"slide_type": ""}), False),
        (lambda cell: cell.update(execution_count=1), True),
        (lambda cell: cell.update(source=cell.source + " "), True),
        (lambda cell: cell.metadata.tags.append("mine"), True),
    ],
)
def test_a_copy_that_was_only_opened_is_refreshed(toy, change, is_kept):
    assert main(["lab", str(toy), "--no-open"]) == 0
    notebook = nbformat.read(toy / "lab" / "prices.ipynb", as_version=4)
    notebook.metadata.language_info.version = "3.99"
    change(notebook.cells[1])
    (toy / "lab" / "prices.ipynb").write_text(json.dumps(notebook))
    assert main(["lab", str(toy), "--no-open", "--set", "n_farms=20"]) == 0
    assert ("n_farms = 100" in (toy / "lab" / "prices.ipynb").read_text("utf-8")) == is_kept
