"""The same assignment on other data: notebooks and an answer key for each seed."""

from dataclasses import replace
from pathlib import Path

from cvcompanion.errors import InputError
from cvcompanion.notebook.exercises import format_answer
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.cells import has_tag, records
from cvcompanion.publishing.editions import handouts
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.marking import marking_files
from cvcompanion.publishing.parameters import changed_parameters, declared_parameters
from cvcompanion.publishing.runs import Run, run_chapters


def following_seeds(book: Book, sources: list[Path], options: Options, count: int) -> list[int]:
    """Return the seeds after the book's own, whose answers are on the site."""
    for source, changed in changed_parameters(book, sources, options).items():
        parameters = declared_parameters(source) | changed
        if "seed" in parameters:
            return [parameters["seed"] + step for step in range(1, count + 1)]
    raise InputError("Variants change the parameter `seed`, and none of these chapters has it.")


def variant_files(book: Book, sources: list[Path], options: Options, seed: int) -> dict[str, bytes]:
    reseeded = replace(options, overrides=options.overrides | {"seed": seed})
    runs = run_chapters(book, sources, reseeded)
    files = handouts(book, runs) | {"answer-key.md": _answer_key(runs, seed).encode()}
    files = {f"variants/seed-{seed}/{name}": content for name, content in files.items()}
    return files | marking_files(book, runs, f"-seed-{seed}")


def _answer_key(runs: list[Run], seed: int) -> str:
    blocks = [f"# Answer key, seed {seed}", "The full solutions are in `instructor/`."]
    for run in runs:
        blocks.append(f"## {run.title}")
        exercise = ""
        for cell in run.notebook.cells:
            if has_tag(cell, "exercise"):
                exercise = resolve_links(cell.source, run.page, {})
            for value in records([cell], "answer"):
                blocks += [exercise, f"**Answer:** {format_answer(value)}"]
    return "\n\n".join(blocks) + "\n"
