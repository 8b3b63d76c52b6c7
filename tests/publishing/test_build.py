import io
import json
import re
import subprocess
import sysconfig
import zipfile
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from cvcompanion.cli import main
from cvcompanion.publishing import findings, runs


def article(book, page):
    html = (book / "_build" / "html" / f"{page}.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser").article


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def unpacked(content):
    """With the names and contents of any archive, and of the archives in that."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(n.encode() + unpacked(archive.read(n)) for n in archive.namelist())


def jupyter_book_build(book):
    command = [Path(sysconfig.get_path("scripts"), "jupyter-book"), "build", book]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_chapter_reads_as_prose_with_folded_code_and_solutions(built_toy):
    page = article(built_toy, "notebooks/prices")
    assert "the limit is $350,000 and not $400,000" in page.text
    assert "say(" not in page.text
    assert "plt.subplots" in page.select("details.cvc-code")[1].text
    assert "Answer: 731" in page.select("details.cvc-solution")[1].text
    assert re.search("(?s)standard profile.*n_farms = 100", page.select_one(".cvc-code").text)
    assert {"limit.html", "../book/claims.html"} <= {link["href"] for link in page.select("a")}


def test_a_widget_has_its_data_and_a_still_but_the_download_has_no_data(built_toy):
    chapters = built_toy / "_build" / "html" / "notebooks"
    widget = article(built_toy, "notebooks/prices").select_one("[data-widget=toy]")
    assert json.loads(widget.script.string) == {"label": "</script>widget-only"}
    assert widget.img["alt"] == 'A "rising" line.'
    assert (chapters / widget.img["src"]).is_file()
    download = nbformat.read(chapters / "prices.ipynb", as_version=4)
    assert "widget-only" not in str([cell.get("outputs") for cell in download.cells])


def test_other_pages_show_what_the_chapters_computed(built_toy):
    assert article(built_toy, "book/index").img["src"] == "../_images/prices/line.svg"
    assert "There are many farms. We counted 100." in article(built_toy, "book/claims").text
    rulings = [each.text for each in article(built_toy, "book/claims").select(".cvc-ruling")]
    assert rulings == ["Upheld", "Upheld", "Partly upheld"]
    assert "n_farms = 100, seed = 1" in article(built_toy, "book/record").text
    assert findings(built_toy)["many-farms"].holds


def test_the_build_writes_nothing_among_the_sources(built_toy):
    assert {path.name for path in (built_toy / "notebooks").iterdir()} == {"prices.py", "limit.py"}


def test_changed_settings_reach_the_numbers_and_verdicts_and_stay_text(toy):
    label = '"<b>``` {x}\\'
    changes = ["--set", "n_farms=20", f"label={label}"]
    assert main(["build", str(toy), "--profile", "quick", *changes]) == 0
    assert "does not bear out" in article(toy, "notebooks/prices").text
    assert not findings(toy)["many-farms"].holds
    assert findings(toy)["sizes"].evidence == "Their sum is 1."
    assert article(toy, "notebooks/limit").select_one(".cvc-output").text == label
    assert not article(toy, "book/record").select("b")
    download = toy / "_build" / "html" / "notebooks" / "prices.ipynb"
    assert re.findall(r"n_farms = \d+", download.read_text(encoding="utf-8")) == ["n_farms = 20"]
    assert article(toy, "notebooks/prices").figcaption.text != "Price rises with size"
    assert [each.text for each in article(toy, "book/claims").select(".cvc-ruling")] == [
        "Not upheld",
        "Upheld",
        "Upheld",
    ]


def test_only_a_change_of_code_or_package_reruns_a_chapter(toy, capsys, monkeypatch):
    def reruns():
        assert main(["build", str(toy), "--only", "limit"]) == 0
        return "Running limit.py" in capsys.readouterr().out

    replace_in(toy / "notebooks" / "limit.py", "A few.", "Not many.")
    assert not reruns()
    assert "Not many." in (toy / "_build" / "executed" / "limit.ipynb").read_text(encoding="utf-8")
    replace_in(toy / "notebooks" / "limit.py", "print(label)", "print(label, 2)")
    assert reruns()
    monkeypatch.setattr(runs, "package_digest", lambda: "edited")
    assert reruns()


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("print(open('data/marks.csv').read())", "data/marks.csv"),
        (
            "print(*(p.read_text() for p in __import__('pathlib').Path('data').glob('*')))",
            "data/new",
        ),
        (
            "import pyarrow.csv; print(pyarrow.csv.read_csv(f'data/{\"marks\"}.csv'))",
            "data/marks.csv",
        ),
        (
            "import pyarrow.csv as c, pathlib as p; print(c.read_csv(p.Path('data')/'marks.csv'))",
            "data/marks.csv",
        ),
        ("import os; print(os.path.exists('late.csv') and open('late.csv').read())", "late.csv"),
        ("import helper; print(helper.VALUE)", "settings.py"),
    ],
)
def test_a_change_to_the_courses_data_or_modules_reruns_a_chapter(
    toy, capsys, monkeypatch, code, file
):
    def reruns(*options):
        assert main(["build", "--only", "limit", *options]) == 0
        return "Running limit.py" in capsys.readouterr().out

    monkeypatch.chdir(toy)
    (toy / "data").mkdir()
    (toy / "data" / "marks.csv").write_text("VALUE = 1\n")
    (toy / "helper.py").write_text("from settings import VALUE")
    (toy / "settings.py").write_text("VALUE = 1")
    replace_in(toy / "notebooks" / "limit.py", "print(label)", code)
    assert reruns()
    (toy / "notes.txt").write_text("no chapter reads this")
    assert not reruns()
    (toy / file).write_text("VALUE = 31415\n")
    assert reruns()
    assert (
        "VALUE = 31415" in (ran := (toy / "_build/executed/limit.ipynb").read_text())
        or "31415\\n" in ran
    )


def test_a_rerun_can_be_forced(toy, capsys):
    assert main(["build", str(toy), "--force"]) == 0
    assert capsys.readouterr().out.count("Running limit.py") == 1


def test_a_deprecation_is_recorded_and_kept_off_the_page(toy):
    code = "import warnings; warnings.warn('fading'[::-1], FutureWarning); print(label)"
    replace_in(toy / "notebooks" / "limit.py", "print(label)", code)
    assert main(["build", str(toy)]) == 0
    assert "gnidaf" not in article(toy, "notebooks/limit").text
    ran = nbformat.read(toy / "_build" / "executed" / "limit.ipynb", as_version=4)
    assert ran.metadata.cvcompanion.deprecations == ["FutureWarning: gnidaf"]


@pytest.mark.parametrize("build", [lambda book: main(["build", str(book)]), jupyter_book_build])
def test_a_build_removes_only_what_it_wrote(toy, tmp_path, build):
    public = (toy / "_build" / "html").rename(tmp_path / "public_html")
    (toy / "_build" / "html").symlink_to(public)
    theirs = ["CNAME", ".git/HEAD", "notebooks/handout.pdf", "_images/prices/line.svg"]
    for name in theirs:
        (public / name).parent.mkdir(exist_ok=True)
        (public / name).write_text("mine")
    replace_in(toy / "_toc.yml", "      - file: notebooks/prices\n", "")
    build(toy)
    assert [(public / name).read_text() for name in theirs] == ["mine"] * 4
    assert not (public / "notebooks" / "prices.html").exists()


def test_a_page_of_the_readers_own_is_kept_and_the_build_says_so(toy, capsys):
    page = toy / "_build" / "html" / "notebooks" / "limit.html"
    page.write_text("mine")
    assert main(["build", str(toy)]) == 1
    assert "will not overwrite" in capsys.readouterr().err
    assert page.read_text() == "mine"


def test_a_site_from_the_first_release_is_replaced_cleanly(toy):
    html = toy / "_build" / "html"
    (html / ".cvcompanion.json").unlink()
    (html / "CNAME").write_text("mine")
    replace_in(toy / "_toc.yml", "      - file: notebooks/prices\n", "")
    assert main(["build", str(toy)]) == 0
    assert not list(html.rglob("*prices*"))
    assert (html / "CNAME").exists()


def site_files(book):
    return {p: p.read_bytes() for p in (book / "_build" / "html").rglob("*") if p.is_file()}


def test_an_interrupted_build_keeps_the_last_site(toy, capsys, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = site_files(toy)
    monkeypatch.setattr("cvcompanion.publishing.extension.resolve_links", interrupt)
    assert main(["build", str(toy)]) == 130
    assert "is the old one" in capsys.readouterr().err
    assert site_files(toy) == before


def test_a_dropped_chapter_leaves_no_page_or_link_under_plain_jupyter_book(toy):
    replace_in(toy / "_toc.yml", "      - file: notebooks/prices\n", "")
    result = jupyter_book_build(toy)
    assert result.returncode == 0, result.stderr
    assert not list((toy / "_build" / "html").rglob("*prices*"))
    front = article(toy, "book/index")
    assert "Read the prices" in front.text
    assert not front.select("img, a[href*=prices]")
    assert "not part of this build" in article(toy, "book/claims").text


def test_a_site_without_solutions_holds_none_in_any_file(toy):
    def files_with_solutions():
        files = (path for path in (toy / "_build" / "html").rglob("*") if path.is_file())
        return [path for path in files if b"zeppelin" in bytes(path) + unpacked(path.read_bytes())]

    assert files_with_solutions()
    assert main(["build", str(toy), "--no-solutions"]) == 0
    assert files_with_solutions() == []


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("1 / 0", r"limit.py failed in code cell 2.*1 / 0.*ZeroDivisionError"),
        ("import warnings; warnings.warn('shaky')", r"limit.py gave a warning.*UserWarning: shaky"),
    ],
)
def test_a_bad_cell_is_reported_and_keeps_the_last_site(toy, capsys, code, message):
    before = site_files(toy)
    replace_in(toy / "notebooks" / "limit.py", "print(label)", code)
    assert main(["build", str(toy)]) == 1
    assert re.search(f"is the old one.*{message}", capsys.readouterr().err, re.DOTALL)
    assert site_files(toy) == before


def test_a_sphinx_warning_fails_every_build(toy):
    before = site_files(toy)
    replace_in(toy / "book" / "index.md", "Read", "{ref}`nowhere`")
    assert main(["build", str(toy)]) == 1
    second = jupyter_book_build(toy)
    assert second.returncode != 0
    assert "nowhere" in second.stderr
    assert "is the old one" in second.stderr
    assert site_files(toy) == before
