"""An executed chapter as the MyST Markdown of its page."""

import posixpath
import re
from html import escape
from itertools import groupby

from nbformat import NotebookNode

from cvcompanion.publishing.book import Options
from cvcompanion.publishing.cells import has_tag, record_of, without_solutions
from cvcompanion.publishing.execution import without_colours
from cvcompanion.publishing.myst import fenced, folded, raw_html, scrolling
from cvcompanion.publishing.runs import Run


def published_cells(run: Run, options: Options) -> list[NotebookNode]:
    return run.notebook.cells if options.solutions else without_solutions(run.notebook.cells)


def chapter_page(run: Run, options: Options) -> str:
    blocks = []
    cells = published_cells(run, options)
    for is_solution, group in groupby(cells, lambda cell: has_tag(cell, "solution")):
        content = [block for cell in group for block in _cell_blocks(cell, run)]
        blocks += folded("Solution", "cvc-solution", content) if is_solution else content
    byline = raw_html(
        f'<p class="cvc-run">Computed with the <b>{escape(options.profile)}</b> profile. '
        f'<a href="{escape(run.name)}.ipynb" download>Download the notebook</a></p>'
    )
    page = "\n\n".join(blocks) + "\n"
    return re.sub(r"(?m)^# .+", lambda title: f"{title[0]}\n\n{byline}\n", page, count=1)


def figure_path(run: Run, output: NotebookNode) -> str:
    """Return the place of a figure's SVG file within the site."""
    return f"_images/{run.name}/{record_of(output, 'figure')['name']}.svg"


def figure_block(run: Run, output: NotebookNode, page: str, *, interactive: bool) -> str:
    figure = record_of(output, "figure")
    address = posixpath.relpath(figure_path(run, output), posixpath.dirname(page) or ".")
    attributes = (
        f'src="{escape(address)}" alt="{escape(figure["alt"])}" '
        f'width="{figure["width"]}" height="{figure["height"]}"'
    )
    if not (interactive and figure["widget"]):
        return raw_html(f'<img class="cvc-figure" {attributes}>')
    data = figure["data"].replace("<", r"\u003c")
    return raw_html(
        f'<div class="cvc-widget" data-widget="{escape(figure["widget"])}">'
        f'<script type="application/json">{data}</script>'
        f'<img class="cvc-still" {attributes}></div>'
    )


def _cell_blocks(cell: NotebookNode, run: Run) -> list[str]:
    if has_tag(cell, "remove-cell") or not cell.source.strip():
        return []
    if cell.cell_type != "code":
        return [cell.source]
    code = [fenced("ipython3", cell.source)]
    outputs = [] if has_tag(cell, "remove-output") else _output_blocks(cell.outputs, run)
    if has_tag(cell, "remove-input"):
        return outputs
    if has_tag(cell, "hide-input"):
        return folded("Show the code", "cvc-code", code) + outputs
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
    if record_of(output, "figure"):
        return figure_block(run, output, run.page, interactive=True)
    if "text/markdown" in data:
        return data["text/markdown"]
    if "text/html" in data:
        return scrolling(data["text/html"])
    if "image/png" in data:
        address = f"data:image/png;base64,{data['image/png']}"
        return raw_html(
            f'<img class="cvc-figure" src="{address}" alt="The plot of the code above">'
        )
    return _text_block(data.get("text/plain", ""))


def _text_block(text: str) -> str:
    return raw_html(f'<pre class="cvc-output">{escape(without_colours(text).rstrip())}</pre>')
