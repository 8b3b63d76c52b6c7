"""The directives by which a page without code shows what the chapters computed."""

import re

from cvcompanion.errors import InputError
from cvcompanion.publishing.book import Book, Options, require_known
from cvcompanion.publishing.build_record import build_record
from cvcompanion.publishing.cells import outputs_with, record_of
from cvcompanion.publishing.chapter_page import figure_block, published_cells
from cvcompanion.publishing.claims import claims_list
from cvcompanion.publishing.runs import Run

DIRECTIVE = re.compile(r"^```\{(claims|build-record|chapter-figure)\}([^`]*)```", re.MULTILINE)


def expand_directives(text: str, page: str, book: Book, runs: list[Run], options: Options) -> str:
    """Replace them before parsing, so that their headings and links are the page's own."""

    def expand(directive: re.Match[str]) -> str:
        match directive[1], directive[2].split():
            case "claims", []:
                return claims_list(book, runs, options)
            case "build-record", []:
                return build_record(runs, options)
            case "chapter-figure", [chapter, name]:
                return "".join(figure(run, name) for run in runs if run.name == chapter)
        raise InputError(f"In {page}, {{{directive[1]}}} has the wrong number of arguments.")

    def figure(run: Run, name: str) -> str:
        outputs = outputs_with(published_cells(run, options), "figure")
        by_name = {record_of(output, "figure")["name"]: output for output in outputs}
        require_known([name], by_name, f"figure of {run.name} in {page}")
        return figure_block(run, by_name[name], page, interactive=False)

    return DIRECTIVE.sub(expand, text)
