import re

import jupytext
import pytest
import yaml

from cvcompanion.publishing import book_sources, findings

CHAPTERS = sorted((book_sources() / "notebooks").glob("*.py"))


def test_the_default_run_bears_out_every_claim_in_the_prose(book_dir):
    found = findings(book_dir)
    assert len(found) > 40
    assert {key: each.evidence for key, each in found.items() if not each.holds} == {}


def test_the_claims_page_cites_only_findings_that_exist(book_dir):
    claims = yaml.safe_load((book_dir / "book" / "claims.yml").read_text(encoding="utf-8"))
    assert {
        key for claim in claims for key in claim["findings"] + claim.get("against", [])
    } <= findings(book_dir).keys()


def test_the_first_chapter_regenerates_the_digests_figures(book_dir):
    evidence = findings(book_dir)["kent-interval-misses"].evidence
    assert re.findall(r"\d{3},\d{3}", evidence) == ["355,572", "281,130", "352,547"]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_has_the_books_shape(path):
    cells = jupytext.read(path).cells
    tags = [tag for cell in cells for tag in cell.metadata.get("tags", [])]
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert re.match(r"# .+\n\n> \*\*", prose)
    assert tags.count("parameters") == 1
    assert tags.count("exercise") >= 3
    assert tags.count("question") >= 3
    # A solution explains, in typed prose or in computed prose.
    solutions = [cell for cell in cells if "solution" in cell.metadata.get("tags", [])]
    explained = [c for c in solutions if c.cell_type == "markdown" or c.source.startswith("say(")]
    assert len(explained) >= tags.count("exercise")
    assert prose.index("## In practice") < prose.index("## Exercises")


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_meets_no_deprecation(book_dir, path):
    ran = jupytext.read(book_dir / "_build" / "executed" / f"{path.stem}.ipynb")
    assert ran.metadata["cvcompanion"]["deprecations"] == []
