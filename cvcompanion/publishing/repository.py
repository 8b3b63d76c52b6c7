"""Where the book is published from, and so where a chapter can run in the browser."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from cvcompanion.errors import InputError
from cvcompanion.publishing.book import Book

# Colab and Binder open notebooks from a repository. The Pages workflow puts the download here.
NOTEBOOKS_BRANCH = "published-notebooks"
SETUP = """\
# Fetch the package and the book's data, unless they are here already. Colab needs this.
import importlib.util, os, subprocess, sys

if not getattr(importlib.util.find_spec("cvcompanion"), "origin", None):
    if not os.path.isdir("cvcompanion-book"):
        clone = ["git", "clone", "--quiet", "--depth=1", "--branch={branch}"]
        subprocess.run([*clone, {url!r}, "cvcompanion-book"], check=True)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "-r", "requirements.txt"]
    subprocess.run(install, cwd="cvcompanion-book", check=True)
    importlib.invalidate_caches()
    os.chdir("cvcompanion-book/notebooks")"""
HINT = (
    "*This notebook needs the package `cvcompanion`, which comes in the book's download. "
    "The site's page* Running the book *has it.*"
)


@dataclass(frozen=True)
class Repository:
    url: str = ""
    branch: str = "main"
    path_to_book: str = ""

    @classmethod
    def of(cls, book: Book) -> "Repository":
        given = book.settings("_config.yml", dict).get("repository") or {}
        url = str(given.get("url") or "") if isinstance(given, dict) else "?"
        if url and not url.startswith("https://"):
            raise InputError("In _config.yml, repository needs a url that starts with https://.")
        branch, path = str(given.get("branch") or "main"), str(given.get("path_to_book") or "")
        return cls(url.rstrip("/").removesuffix(".git"), branch, path.strip("/"))

    @property
    def on_github(self) -> str:
        """``owner/name``, or nothing."""
        found = re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+)", self.url)
        return found[1] if found else ""

    def links(self, page: str, suffix: str, *, with_source: bool) -> dict[str, str]:
        links, notebook = {}, quote(f"{page}.ipynb")
        if name := self.on_github:
            colab = f"https://colab.research.google.com/github/{name}/blob/{NOTEBOOKS_BRANCH}"
            binder = f"https://mybinder.org/v2/gh/{name}/{NOTEBOOKS_BRANCH}"
            links = {"Colab": f"{colab}/{notebook}", "Binder": f"{binder}?labpath={notebook}"}
        if self.url and with_source:
            parts = ["blob", self.branch, self.path_to_book, page + suffix]
            links["Source"] = f"{self.url}/{quote('/'.join(filter(None, parts)))}"
        return links

    def opening_cell(self) -> NotebookNode:
        """What a notebook that travels alone starts with."""
        if not self.on_github:
            return new_markdown_cell(HINT)
        return new_code_cell(SETUP.format(url=self.url, branch=NOTEBOOKS_BRANCH))
