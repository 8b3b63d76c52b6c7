"""A book's folder: its pages in order, and its settings files."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from cvcompanion.checks import check_choice
from cvcompanion.errors import CvcompanionError, InputError


class BuildError(CvcompanionError):
    """A chapter or the site failed to build."""


def require_known(names: Iterable[Any], known: Collection[str], kind: str) -> None:
    for name in names:
        check_choice(kind, name, known)


@dataclass(frozen=True)
class Options:
    """What one run may change without editing a file."""

    profile: str = "standard"
    overrides: dict[str, Any] = field(default_factory=dict)
    solutions: bool = True
    force: bool = False  # rerun chapters that are up to date


@dataclass(frozen=True)
class Book:
    folder: Path

    def __post_init__(self) -> None:
        for name in ("_toc.yml", "_config.yml"):
            if not (self.folder / name).is_file():
                raise InputError(
                    f"{self.folder} is not a book: it has no {name}. "
                    "Start one with: cvcompanion new FOLDER"
                )

    @property
    def html(self) -> Path:
        return self.folder / "_build" / "html"

    @property
    def executed(self) -> Path:
        """Holds each chapter as the last build ran it."""
        return self.folder / "_build" / "executed"

    @property
    def cache(self) -> Path:
        return self.folder / "_build" / "cache"

    @property
    def title(self) -> str:
        return str(self.settings("_config.yml", dict).get("title", self.folder.name))

    @cached_property
    def pages(self) -> dict[str, Path]:
        """The source of each page of ``_toc.yml``, in reading order, by its name there."""
        try:
            entries = parse_toc_data(self.settings("_toc.yml", dict))
        except MalformedError as error:
            raise InputError(f"_toc.yml cannot be used: {error}") from error
        return {re.sub(r"\.(py|ipynb|md)$", "", entry): self._source(entry) for entry in entries}

    @property
    def chapters(self) -> list[Path]:
        return [source for source in self.pages.values() if source.suffix != ".md"]

    def chapters_named(self, names: list[str]) -> list[Path]:
        """Find chapters by name or file name, whether or not ``_toc.yml`` lists them."""
        unlisted = [*self.folder.glob("notebooks/*.ipynb"), *self.folder.glob("notebooks/*.py")]
        sources = {path.stem: path for path in [*unlisted, *self.chapters]}
        stems = [Path(name).stem for name in names]
        require_known(stems, sources, "chapter")
        return [sources[stem] for stem in stems]

    def settings(self, name: str, shape: type) -> Any:
        """Read a YAML file that holds a ``dict`` or a ``list``; a missing one is empty."""
        path = self.folder / name
        if not path.exists():
            return shape()
        try:
            content = yaml.safe_load(path.read_text(encoding="utf-8-sig")) or shape()
        except (yaml.YAMLError, UnicodeDecodeError) as error:
            raise InputError(f"{name} is not valid YAML in UTF-8: {error}") from error
        if not isinstance(content, shape):
            expected = "`name: value` lines" if shape is dict else "a list"
            raise InputError(f"{name} must hold {expected}.")
        return content

    def _source(self, entry: str) -> Path:
        is_chapter = Path(entry).parent == Path("notebooks")
        suffixes = (".py", ".ipynb", ".md") if is_chapter else (".md",)
        names = [entry] if entry.endswith(suffixes) else [entry + suffix for suffix in suffixes]
        for name in names:
            if (self.folder / name).is_file():
                return self.folder / name
        advice = "" if is_chapter else " A chapter with code goes straight in notebooks/."
        raise InputError(
            f"_toc.yml lists {entry}, but {self.folder / names[0]} does not exist.{advice}"
        )
