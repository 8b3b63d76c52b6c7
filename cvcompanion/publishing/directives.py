"""The directives by which a page without code shows what the chapters computed."""

import re

from cvcompanion.errors import InputError
from cvcompanion.publishing.book import Book, Options, require_known
from cvcompanion.publishing.build_record import build_record
from cvcompanion.publishing.bundle import BUNDLE
from cvcompanion.publishing.chapter_page import published_cells
from cvcompanion.publishing.claims import claims_list
from cvcompanion.publishing.figure_blocks import figure_block, shown_figures
from cvcompanion.publishing.myst import raw_html
from cvcompanion.publishing.runs import Run

DIRECTIVE = re.compile(
    r"^```\{(claims|build-record|chapter-figure|book-download)\}([^`]*)```", re.M
)


def expand_directives(text: str, page: str, book: Book, runs: list[Run], options: Options) -> str:
    """Replace them before parsing, so that their headings and links are the page's own."""

    def expand(directive: re.Match[str]) -> str:
        match directive[1], directive[2].split():
            case "claims", []:
                return claims_list(book, runs, options)
            case "build-record", []:
                return build_record(runs, options)
            case "book-download", []:
                address = "../" * page.count("/") + f"{BUNDLE}.zip"
                link = f'<a class="cvc-button" href="{address}" download>Download {BUNDLE}.zip</a>'
                return raw_html(f"<p>{link}</p>")
            case "chapter-figure", [chapter, name]:
                return "".join(figure(run, name) for run in runs if run.name == chapter)
        raise InputError(f"In {page}, {{{directive[1]}}} has the wrong number of arguments.")

    def figure(run: Run, name: str) -> str:
        by_name = shown_figures(published_cells(run, options))
        require_known([name], by_name, f"figure of {run.name} in {page}")
        return figure_block(run, by_name[name], page)

    return DIRECTIVE.sub(expand, text)
