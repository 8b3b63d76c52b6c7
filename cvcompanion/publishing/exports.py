"""Everything a teacher takes to class, from the same runs as the site."""

import base64
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from cvcompanion.publishing.assets import font_files, mathjax_files, reveal_files
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.cells import outputs_with, record_of
from cvcompanion.publishing.editions import handouts
from cvcompanion.publishing.handover import hand_over
from cvcompanion.publishing.marking import marking_files
from cvcompanion.publishing.pdf import print_book
from cvcompanion.publishing.runs import Run, run_chapters
from cvcompanion.publishing.site import build_site
from cvcompanion.publishing.slides import slide_deck
from cvcompanion.publishing.variants import variant_files


def export_chapters(
    book: Book, sources: list[Path], options: Options, folder: Path, seeds: list[int]
) -> None:
    """Write the chapters' notebooks, slides and figures, and a variant for each seed."""
    runs = run_chapters(book, sources, options)

    def write(files: dict[str, bytes], seed: int | None) -> None:
        """The whole book replaces all that this seed had, so that nothing withdrawn stays."""
        is_whole = sources == book.chapters
        hand_over(folder, files, replaces=lambda name: is_whole and _is_for_seed(name, seed))

    write(
        handouts(book, runs) | marking_files(book, runs) | _slides(book, runs) | _figures(runs),
        None,
    )
    for seed in seeds:
        print(f"Variant with seed {seed}", flush=True)
        write(variant_files(book, sources, options, seed), seed)


def export_pdf(book: Book, options: Options, folder: Path) -> None:
    # A site of its own, so that one built for students is not replaced by one with solutions.
    with TemporaryDirectory() as temporary:
        site = Path(temporary, "html")
        build_site(book, replace(options, force=False), site)
        hand_over(folder, {"book.pdf": print_book(book, site, with_answers=options.solutions)})


def _is_for_seed(name: str, seed: int | None) -> bool:
    variant = re.match(r"(?:variants/|marking/source/[^/]+-)seed-(\d+)/", name)
    return "/" in name and (int(variant[1]) if variant else None) == seed


def _slides(book: Book, runs: list[Run]) -> dict[str, bytes]:
    libraries = mathjax_files() | reveal_files() | font_files()
    decks = {f"slides/{run.name}.html": slide_deck(run, book).encode() for run in runs}
    return decks | {f"slides/lib/{name}": content for name, content in libraries.items()}


def _figures(runs: list[Run]) -> dict[str, bytes]:
    files = {}
    for run in runs:
        for output in outputs_with(run.notebook.cells, "figure"):
            stem = f"figures/{run.name}-{record_of(output, 'figure')['name']}"
            files[f"{stem}.svg"] = output.data["image/svg+xml"].encode()
            files[f"{stem}.png"] = base64.b64decode(output.data["image/png"])
    return files
