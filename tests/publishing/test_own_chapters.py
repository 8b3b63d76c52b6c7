"""A teacher's own notebook, with its data and its pictures."""

import io
import shutil
import zipfile
from contextlib import chdir

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from cvcompanion.cli import main
from cvcompanion.publishing.execution import execute
from tests.publishing.test_build import article, replace_in, unpacked

CELLS = [
    new_code_cell("# a comment, and no title\nNAMES = 'key.txt more.csv'.split()"),
    new_markdown_cell(
        "![A map](images/map.jpg)\n*Mapped*, and ![Pasted](attachment:p%20(1).png) `![x](y.png)`\n"
        "<!-- a note to myself on the loss -->\n\n### Step two\n\n---\n\n[Again](#Step-two)\n\n---"
    ),
    new_code_cell(
        "import pandas as pd, helper\n"
        "hires = pd.read_csv('data/bike.csv').hires.sum()\n"
        "print(hires * helper.FACTOR, open('private.txt').read())"
    ),
    new_code_cell(
        "from IPython.display import HTML, SVG, Image, Math, display\n"
        "display(SVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>'), Image('images/map.jpg'))\n"
        "display(HTML('<mark>lit</mark>'), Math('x^2'))"
    ),
    new_code_cell("print('bike'[::-1]); secrets = '.env'", metadata={"tags": ["remove-output"]}),
    new_markdown_cell("Now open `more.csv`."),
    new_code_cell("[open(f'data/{n}') for n in NAMES]", metadata={"tags": ["solution"]}),
]


@pytest.fixture(scope="module")
def course(built_toy, tmp_path_factory):
    book = shutil.copytree(built_toy, tmp_path_factory.mktemp("own") / "course")
    files = {"data/bike.csv": "hires\n20\n1", "data/marks.csv": "", "data/key.txt": ""}
    files |= {"data/more.csv": "", ".env": "", "book/_static/highlight.css": ""}
    for name, text in (files | {"helper.py": "FACTOR = 2", "private.txt": "mine"}).items():
        (book / name).parent.mkdir(exist_ok=True)
        (book / name).write_text(text)
    (book / "images").mkdir()
    Image.new("RGB", (4, 4)).save(book / "images" / "map.jpg")
    CELLS[1].attachments = {"p (1).png": {"image/png": "iVBORw0KGgo="}}
    CELLS[0].outputs = [new_output("stream", text="ekib, as last seen in Lab")]
    nbformat.write(new_notebook(cells=CELLS), book / "notebooks" / "bike hires.ipynb")
    with (book / "_toc.yml").open("a") as toc:
        toc.write("      - file: notebooks/bike hires.ipynb\n")
    for command in (["build"], ["lab", "--no-open"], ["export", "--no-pdf"]):
        assert main([*command, str(book)]) == 0
    return book


def test_every_kind_of_output_and_image_reaches_the_page(course):
    page = article(course, "notebooks/bike hires")
    assert page.h1.text.startswith("Bike hires")
    assert page.select_one(".cvc-output").text == "42 mine"
    kinds = [image["src"].partition(";")[0].removeprefix("data:image/") for image in page("img")]
    assert kinds == ["jpeg", "png", "svg+xml", "jpeg"]
    assert (page.mark.text, page.code.text) == ("lit", "![x](y.png)")
    assert (page.em.text, len(page("hr")), "to myself" in page.text) == ("Mapped", 2, False)
    assert page.find_previous("link", href=lambda address: "highlight.css" in address)
    assert "x^2" in page.select_one(".math").text


@pytest.mark.parametrize("place", ["lab", "exports/student"])
def test_the_same_paths_work_beside_each_copy(course, place, tmp_path):
    with chdir(shutil.copytree(course / place, tmp_path / "elsewhere")):
        ran = execute(nbformat.read("bike hires.ipynb", as_version=4), "copy")
    assert ran.cells[3].outputs[0].text == "42 mine\n"


def test_only_what_a_reader_needs_is_handed_on(course):
    given = {path.name for path in (course / "exports/student").rglob("*") if path.is_file()}
    assert {name for name in given if not name.endswith(".ipynb")} == {
        *["bike.csv", "more.csv", "helper.py", "map.jpg", "private.txt"]
    }
    for path in [*course.glob("_build/html/**/*.*"), *course.glob("exports/student/*.ipynb")]:
        assert b"ekib" not in unpacked(path.read_bytes()), path
    assert (course / "exports/instructor/data/key.txt").exists()
    download = zipfile.ZipFile(course / "_build/html/cvcompanion-book.zip")
    (wheel,) = (name for name in download.namelist() if name.endswith(".whl"))
    names = " ".join(
        download.namelist() + zipfile.ZipFile(io.BytesIO(download.read(wheel))).namelist()
    )
    assert "notebooks/data/bike.csv" in names
    assert "private.txt" not in names
    assert "marks.csv" not in names


def test_a_withdrawn_chapter_takes_its_data_with_it(course, tmp_path):
    book = shutil.copytree(course, tmp_path / "course")
    replace_in(book / "_toc.yml", "      - file: notebooks/bike hires.ipynb\n", "")
    assert main(["export", str(book), "--no-pdf"]) == 0
    assert not list((book / "exports").rglob("bike*"))


def test_a_file_named_at_the_prompt_is_found_from_there(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").touch()
    assert main(["lab", str(toy), "--no-open", "--set", "label=mine.csv"]) == 0
    assert (
        repr(str(tmp_path / "mine.csv"))
        in nbformat.read(toy / "lab/limit.ipynb", 4).cells[1].source
    )


def test_a_damaged_notebook_is_named(toy, capsys):
    (toy / "notebooks" / "broken.ipynb").write_text("{")
    assert main(["build", str(toy), "--only", "broken"]) == 1
    assert "broken.ipynb cannot be read" in capsys.readouterr().err
