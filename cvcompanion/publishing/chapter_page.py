"""An executed chapter as the MyST Markdown of its page."""

import base64
from dataclasses import replace
from html import escape
from itertools import groupby, takewhile

from nbformat import NotebookNode

from cvcompanion.publishing.book import Options
from cvcompanion.publishing.cells import has_tag, is_withheld, record_of, without_solutions
from cvcompanion.publishing.execution import without_colours
from cvcompanion.publishing.figure_blocks import figure_block, shown_figures
from cvcompanion.publishing.images import data_address
from cvcompanion.publishing.myst import (
    fenced,
    find_title,
    folded,
    from_jupyter,
    raw_html,
    scrolling,
)
from cvcompanion.publishing.questions import question_markdown
from cvcompanion.publishing.runs import Run

PICTURES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")


def published_cells(run: Run, options: Options) -> list[NotebookNode]:
    return run.notebook.cells if options.solutions else without_solutions(run.notebook.cells)


def chapter_page(run: Run, options: Options, links: dict[str, str]) -> str:
    """``links`` go under the title, by their text."""
    cells = published_cells(run, options)
    setup, blocks = _setup_cells(cells), []
    for is_solution, group in groupby(cells, lambda cell: has_tag(cell, "solution")):
        content = []
        for cell in group:
            if setup and cell is setup[0]:
                content += _setup_blocks(setup, options)
            elif cell not in setup:
                content += _cell_blocks(cell, run)
        blocks += folded("Solution", "cvc-solution", content) if is_solution else content
    anchors = (
        f'<a href="{escape(address)}"{" download" * (text == "Download")}>{text}</a>'
        for text, address in links.items()
    )
    byline = raw_html(f'<p class="cvc-run">{" ".join(anchors)}</p>')
    page = "\n\n".join(blocks) + "\n"
    lines = page.split("\n")
    lines.insert(find_title(page)[1], f"\n{byline}\n")
    return "\n".join(lines)


def _setup_cells(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The parameters, and the folded cells without output that follow them."""
    for place, cell in enumerate(cells):
        if _is_quiet_code(cell, "parameters"):
            return [cell, *takewhile(lambda c: _is_quiet_code(c, "hide-input"), cells[place + 1 :])]
    return []


def _is_quiet_code(cell: NotebookNode, tag: str) -> bool:
    return cell.cell_type == "code" and cell.metadata.tags == [tag] and not cell.outputs


def _setup_blocks(cells: list[NotebookNode], options: Options) -> list[str]:
    note = raw_html(
        "<p>Every number on this page was computed from these settings. The sizes of the "
        f"simulations are those of the book's {escape(options.profile)} profile.</p>"
    )
    code = [fenced("ipython3", cell.source) for cell in cells]
    return folded("Settings and imports", "cvc-code", [note, *code])


def _cell_blocks(cell: NotebookNode, run: Run) -> list[str]:
    if has_tag(cell, "remove-cell") or not cell.source.strip():
        return []
    if cell.cell_type != "code":
        prose = from_jupyter(cell.source)
        return [question_markdown(prose) if has_tag(cell, "question") else prose]
    code = [fenced("ipython3", cell.source)]
    outputs = [] if is_withheld(cell) else _output_blocks(cell.outputs, run)
    if has_tag(cell, "remove-input"):
        return outputs
    if has_tag(cell, "hide-input"):
        return outputs + folded("Show the code", "cvc-code", code)
    return code + outputs


def _output_blocks(outputs: list[NotebookNode], run: Run) -> list[str]:
    blocks = []
    for is_printed, group in groupby(outputs, lambda output: output.output_type == "stream"):
        if is_printed:
            blocks.append(_text_block("".join(output.text for output in group)))
        else:
            blocks += [_display_block(output, run) for output in group]
    return blocks


def _display_block(output: NotebookNode, run: Run) -> str:
    data = output.get("data", {})
    if figure := record_of(output, "figure"):
        shown = shown_figures(run.notebook.cells)[figure["name"]]
        return figure_block(run, replace(shown, figure=figure), run.page)
    if finding := record_of(output, "finding"):
        opening = f'<div class="cvc-finding" id="finding-{escape(finding["key"])}">'
        return "\n\n".join([raw_html(opening), data["text/markdown"], raw_html("</div>")])
    if "text/markdown" in data:
        return data["text/markdown"]
    if "text/html" in data:
        return scrolling(data["text/html"])
    if "text/latex" in data:
        return data["text/latex"].strip()
    for kind in filter(data.__contains__, PICTURES):
        content = data[kind].encode() if kind.endswith("xml") else base64.b64decode(data[kind])
        address = data_address(kind, content)
        return raw_html(f'<img class="cvc-picture" src="{address}" alt="The output of the code">')
    return _text_block(data.get("text/plain", ""))


def _text_block(text: str) -> str:
    return raw_html(f'<pre class="cvc-output">{escape(without_colours(text).rstrip())}</pre>')
