import nbformat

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
    blank = notebook.cells[-1].source
    for attempt in ("731", "7.31 * n_farms * seed"):
        notebook.cells.append(nbformat.v4.new_code_cell(blank.replace("...", attempt)))
    unanswered, wrong, right = (prose_of([cell]) for cell in execute(notebook, "x").cells[-3:])
    assert "Not answered" in unanswered
    assert "Not yet" in wrong
    assert "Right" in right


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
