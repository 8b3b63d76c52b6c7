import json
import re
import subprocess
import sysconfig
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


def jupyter_book_build(book):
    command = [Path(sysconfig.get_path("scripts"), "jupyter-book"), "build", book]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_chapter_reads_as_prose_with_folded_code_and_solutions(built_toy):
    page = article(built_toy, "notebooks/prices")
    assert "the limit is $350,000 and not $400,000" in page.text
    assert "say(" not in page.text
    assert "plt.subplots" in page.select_one("details.cvc-code").text
    assert "Answer: 731" in page.select("details.cvc-solution")[1].text
    assert "standard profile" in page.select_one(".cvc-run").text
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
    assert "n_farms = 20" in download.read_text(encoding="utf-8")


def test_only_a_change_of_code_or_package_reruns_a_chapter(toy, capsys, monkeypatch):
    def reruns():
        assert main(["build", str(toy), "--only", "limit"]) == 0
        return "Running limit.py" in capsys.readouterr().out

    replace_in(toy / "notebooks" / "limit.py", "A few.", "Not many.")
    assert not reruns()
    assert "Not many." in (toy / "_build" / "executed" / "limit.ipynb").read_text(encoding="utf-8")
    replace_in(toy / "notebooks" / "limit.py", "print(label)", "print(label, 2)")
    assert reruns()
    monkeypatch.setattr(runs, "_package_digests", lambda: ["edited"])
    assert reruns()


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
        return [path for path in files if b"zeppelin" in bytes(path) + path.read_bytes()]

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
def test_a_bad_cell_is_reported_and_leaves_no_site(toy, capsys, code, message):
    replace_in(toy / "notebooks" / "limit.py", "print(label)", code)
    assert main(["build", str(toy)]) == 1
    assert re.search(message, capsys.readouterr().err, re.DOTALL)
    assert not (toy / "_build" / "html").exists()


def test_a_sphinx_warning_fails_every_build(toy):
    replace_in(toy / "book" / "index.md", "Read", "{ref}`nowhere`")
    assert main(["build", str(toy)]) == 1
    second = jupyter_book_build(toy)
    assert second.returncode != 0
    assert "nowhere" in second.stderr
    assert not (toy / "_build" / "html").exists()
