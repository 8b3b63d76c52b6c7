"""What users stored with the first release still opens. The archive must never be regenerated.

It holds a course folder from `cvcompanion new`, with two Lab copies and one exported chapter.
"""

import json
import re
import tarfile
from pathlib import Path

import pytest

from cvcompanion.cli import main
from cvcompanion.notebook import check, exercises
from cvcompanion.publishing.book import Book

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def course(tmp_path):
    with tarfile.open(STORED / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_the_course_builds(course):
    assert main(["build", str(course), "--profile", "quick"]) == 0
    pages = Book(course).pages
    assert len(pages) == 19
    assert all((course / "_build" / "html" / f"{page}.html").is_file() for page in pages)


def test_its_ledger_still_tells_edited_copies_from_ours(course):
    (course / "lab" / "nested_cv.ipynb").write_text("my work")
    assert main(["lab", str(course), "--no-open", "--set", "n_farms=123"]) == 0
    assert "n_farms = 123" in (course / "lab" / "farmland.ipynb").read_text(encoding="utf-8")
    assert (course / "lab" / "nested_cv.ipynb").read_text() == "my work"


def test_students_checks_still_know_their_answers(course, monkeypatch):
    shown = []
    monkeypatch.setattr(exercises, "display_markdown", shown.append)
    notebook = (course / "exports" / "student" / "farmland.ipynb").read_text(encoding="utf-8")
    digests = re.findall(r'check\(my_answer, \\"(.+?)\\"', notebook)
    for answer, digest in zip([43_591, 0.1667], digests, strict=True):
        check(answer, digest)
    assert shown == ["**Right.**"] * 2


def test_the_json_keeps_its_keys(capsys):
    table = Path(__file__).parents[1] / "tables" / "cases" / "regions.clean.csv"
    assert main(["assess", str(table), "--target", "y", "--json"]) == 0
    found, stored = (
        json.loads(capsys.readouterr().out),
        json.loads((STORED / "assess.json").read_text()),
    )
    # The method has changed since, which moves these four in their fourth digit.
    for key in ("estimate", "low", "high", "standard_error"):
        assert found[key] == pytest.approx(stored.pop(key), rel=0.002)
    assert {key: found[key] for key in stored} == stored
