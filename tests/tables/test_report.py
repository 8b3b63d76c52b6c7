import html
import re

import pytest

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
    for text in [*answer, repr(target), repr(column)]:
        assert html.escape(text) in page
    assert not re.search("<script|<b>|Exercises|https?:|href=", page)
    assert re.findall('src="([^,"]*)', page) == ["data:image/png;base64"]

    check_report(report)
    report.write_bytes(report.read_bytes().replace(b"The answer", b"My answer"))
    with pytest.raises(InputError, match="not an unedited report"):
        check_report(report)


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
