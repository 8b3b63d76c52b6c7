import html
import re
import subprocess
import sys
from datetime import date

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from cvcompanion.cli import book
from cvcompanion.errors import InputError
from cvcompanion.publishing.report import check_report


def test_report_repeats_the_command_and_keeps_names_as_text(command, sales, tmp_path):
    target = '<b>price</b> "$_$" \\n {x} é'
    column = "![a](b.png) <script>'''"
    sales.rename(columns={"price": target, "acres": column}).to_csv(tmp_path / "t.csv", index=False)
    report = tmp_path / "out.html"
    status, out, _ = command(
        tmp_path / "t.csv", "--target", target, "--limit", 2e5, "--level", 0.9, "--report", report
    )
    assert status == 0
    page = report.read_text(encoding="utf-8")
    answer = out.partition("\n\n")[0].splitlines()
    assert answer[-1].startswith("Yes")
    # The estimate and the bound, each written one way, in the command and in the report.
    for number in re.findall(r"(?:is|bound of) (\d[\d,]*\d)", answer[0]):
        assert re.findall(
            rf"\b{number[:2]}[\d,]*\d", BeautifulSoup(page, "html.parser").main.text
        ) == [number]
    assert re.search(r"bound of ([\d,]+)", answer[0])[1] in answer[-1]
    for text in [repr(target), repr(column)]:
        assert html.escape(text) in page
    assert not re.search("<script|<b>price|Exercises|https?:|href=", page)
    assert re.findall('src="([^,"]*)', page) == ["data:image/svg+xml;base64"]

    check_report(report)
    report.write_bytes(report.read_bytes().replace(b"How it was found", b"How I found it"))
    with pytest.raises(InputError, match="not an unedited report"):
        check_report(report)


def test_a_no_opens_with_the_question_in_the_files_unit(command, sales, tmp_path, monkeypatch):
    (tmp_path / "noisy_models.py").write_text(
        "import sys\n"
        "from sklearn.dummy import DummyRegressor\n"
        "class Noisy(DummyRegressor):\n"
        "    def fit(self, X, y):\n"
        "        print('chatter'), print('chatter', file=sys.stderr)\n"
        "        return super().fit(X, y)\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    sales.assign(price=sales.price.map("${:,.0f}".format)).to_csv("t.csv", index=False)
    options = ["--model", "noisy_models:Noisy", "--time", "sold", "--limit", 90_000]
    status, out, _ = command("t.csv", "--target", "price", *options, "--report", "r.html")
    assert status == 0
    page = BeautifulSoup((tmp_path / "r.html").read_text("utf-8"), "html.parser").main
    assert page.p.text.endswith("root mean squared error at most $90,000?")
    assert [bold.text[:3] for bold in page("b")] == ["No:"]
    assert str(date.today().year) in page.h1.text
    assert "size of a typical mistake" in page.text
    assert ("--groups" in page.text, "--time" in page.text) == (True, False)
    assert "chatter" not in out + page.text


def test_a_report_is_what_its_name_says(command, sales_file, tmp_path):
    status, _, err = command(sales_file, "--target", "price", "--report", tmp_path / "r.docx")
    assert (status, "a report is .html or .pdf" in err) == (1, True)
    # In its own process, since another test's Playwright may be running in this one.
    arguments = ["assess", sales_file, "--target", "price", "--report", tmp_path / "r.pdf"]
    subprocess.run([sys.executable, "-m", "cvcompanion", *arguments], check=True)
    assert (
        "How well does the model predict price?"
        in PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    )
    check_report(tmp_path / "r.pdf")


def test_report_never_replaces_the_input(command, sales_file):
    before = sales_file.read_bytes()
    status, out, err = command(sales_file, "--target", "price", "--report", sales_file)
    assert (status, out, sales_file.read_bytes()) == (1, "", before)
    assert "choose another name" in err


def test_report_without_the_extra_gets_one_line(command, sales_file, tmp_path, monkeypatch):
    monkeypatch.setattr(book, "find_spec", lambda module: None)
    status, _, err = command(sales_file, "--target", "price", "--report", tmp_path / "out.html")
    assert (status, err.count("\n")) == (1, 1)
    assert '".[book]"' in err
