"""What the chapters found, and the list that sets it beside each published claim."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from cvcompanion.errors import InputError
from cvcompanion.fingerprints import digest
from cvcompanion.notebook.prose import verdict
from cvcompanion.publishing.book import Book, BuildError, Options
from cvcompanion.publishing.cells import records
from cvcompanion.publishing.chapter_page import published_cells
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.myst import as_html, raw_html, slug
from cvcompanion.publishing.runs import Run


@dataclass(frozen=True)
class Finding:
    key: str
    claim: str
    holds: bool
    evidence: str
    chapter: str


def findings(book_dir: Path) -> dict[str, Finding]:
    """Return the findings of the chapters as last built, by key."""
    book = Book(Path(book_dir))
    paths = [book.executed / f"{source.stem}.ipynb" for source in book.chapters]
    return _by_key(
        {path.stem: nbformat.read(path, as_version=4).cells for path in paths if path.exists()}
    )


def claims_list(book: Book, runs: list[Run], options: Options) -> str:
    """Return ``book/claims.yml`` as Markdown, with a section for each source."""
    found = _by_key({run.name: published_cells(run, options) for run in runs})
    titles = {run.name: run.title for run in runs}
    sections: dict[str, list[str]] = {}
    for entry in book.settings("book/claims.yml", list):
        match entry:
            case {"source": str(source), "claim": str(claim), "findings": list(keys)}:
                support = [found[key] for key in keys if key in found]
                against = [found[key] for key in entry.get("against", []) if key in found]
            case _:
                raise InputError(
                    f"In book/claims.yml, each entry needs source, claim and findings: {entry}"
                )
        ruling = _ruling(support, against)
        results = [_result(each, "For", titles) for each in support]
        results += [_result(each, "Against", titles) for each in against]
        sections.setdefault(source, []).extend(
            [
                raw_html(f'<div class="cvc-claim" id="claim-{digest(claim.encode())[:8]}">'),
                f'<span class="cvc-ruling cvc-{slug(ruling)}">{ruling}</span> {claim}',
                "\n".join(results) or "- The chapter that tests this is not part of this build.",
                raw_html("</div>"),
            ]
        )
    return "\n\n".join(
        block for source, blocks in sections.items() for block in (f"## {source}", *blocks)
    )


def _ruling(support: list[Finding], against: list[Finding]) -> str:
    """An objection that the run does not bear out counts for neither side."""
    votes = {each.holds for each in support} | {False for each in against if each.holds}
    if len(votes) == 1:
        return "Upheld" if votes.pop() else "Not upheld"
    return "Partly upheld" if votes else "Not settled"


def _result(found: Finding, side: str, titles: Mapping[str, str]) -> str:
    # Links in the evidence were written for the chapter's page; this one leads there.
    text = resolve_links(verdict(found.claim, found.holds, found.evidence), "", {})
    address = f"../notebooks/{quote(found.chapter)}.html#finding-{quote(found.key)}"
    link = f'<a href="{address}">{as_html(titles[found.chapter])}</a>'
    label = f'<span class="cvc-side">{side}</span> ' * found.holds
    return "- " + indent(f"{label}{text} {link}", "  ").lstrip()


def _by_key(chapters: Mapping[str, list[NotebookNode]]) -> dict[str, Finding]:
    found: dict[str, Finding] = {}
    for chapter, cells in chapters.items():
        for record in records(cells, "finding"):
            key = record["key"]
            if key in found:
                raise BuildError(
                    f"The finding {key!r} is in {found[key].chapter} and again in {chapter}."
                )
            found[key] = Finding(**record, chapter=chapter)
    return found
