"""A chapter's figures as a page shows them, and the findings that each one illustrates."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode

from cvcompanion.publishing.cells import record_of
from cvcompanion.publishing.myst import raw_html
from cvcompanion.publishing.runs import Run

HEADING = re.compile(r"^## (.+)", re.MULTILINE)


@dataclass
class Shown:
    """A figure's record, with the findings that follow it, or else the others of its section."""

    figure: dict[str, Any]
    section: str
    findings: list[dict[str, Any]] = field(default_factory=list)

    @property
    def denied(self) -> list[dict[str, Any]]:
        return [finding for finding in self.findings if not finding["holds"]]


def shown_figures(cells: list[NotebookNode]) -> dict[str, Shown]:
    shown: list[Shown] = []
    by_section: dict[str, list[dict[str, Any]]] = {}
    for section, output in outputs_by_section(cells):
        if figure := record_of(output, "figure"):
            shown.append(Shown(figure, section))
        if finding := record_of(output, "finding"):
            by_section.setdefault(section, []).append(finding)
            if shown and shown[-1].section == section:
                shown[-1].findings.append(finding)
    for each in shown:
        each.findings = each.findings or by_section.get(each.section, [])
    return {each.figure["name"]: each for each in shown}


def outputs_by_section(cells: list[NotebookNode]) -> Iterator[tuple[str, NotebookNode]]:
    section = ""
    for cell in cells:
        if cell.cell_type == "markdown":
            section = [section, *HEADING.findall(cell.source)][-1]
        yield from ((section, output) for output in cell.get("outputs", []))


def figure_files(run: Run, figure: dict[str, Any]) -> dict[str, bytes]:
    """By their places within the site."""
    return {_path(run, figure, form): figure[form]["svg"].encode() for form in ("narrow", "wide")}


def figure_block(run: Run, shown: Shown, page: str) -> str:
    figure = shown.figure

    def source(form: str) -> str:
        address = posixpath.relpath(_path(run, figure, form), posixpath.dirname(page) or ".")
        size = f'width="{figure[form]["width"]}" height="{figure[form]["height"]}"'
        return f'"{escape(quote(address))}" {size}'

    # A title states the usual finding, which this run may not bear out.
    title = "This run departs from the usual finding" if shown.denied else figure["title"]
    content = (
        f'<figure id="figure-{figure["name"]}"><figcaption>{escape(title)}</figcaption><picture>'
        f'<source media="screen and (min-width: 700px)" srcset={source("wide")}>'
        f'<img class="{"cvc-still" if figure["widget"] else "cvc-figure"}" '
        f'src={source("narrow")} alt="{escape(figure["alt"])}"></picture></figure>'
    )
    if figure["widget"]:
        data = figure["data"].replace("<", r"\u003c")
        content = (
            f'<div class="cvc-widget" data-widget="{escape(figure["widget"])}">'
            f'<script type="application/json">{data}</script>{content}</div>'
        )
    return raw_html(content)


def _path(run: Run, figure: dict[str, Any], form: str) -> str:
    return f"_images/{run.name}/{figure['name']}{'.wide' * (form == 'wide')}.svg"
