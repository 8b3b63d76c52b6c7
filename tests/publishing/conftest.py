import shutil
from pathlib import Path

import pytest

from cvcompanion.cli import main
from cvcompanion.publishing import book_sources
from tests.site.conftest import browser, page  # noqa: F401


def copy_toy_book(folder):
    shutil.copytree(Path(__file__).parent / "toy_book", folder)
    for chapter in folder.glob("notebooks/*.txt"):
        chapter.rename(chapter.with_suffix(".py"))
    shutil.copy(book_sources() / "_config.yml", folder)
    shutil.copytree(book_sources() / "book" / "_static", folder / "book" / "_static")
    return folder


@pytest.fixture(scope="session")
def built_toy(tmp_path_factory):
    """A two-chapter book, built once. Tests that change anything take `toy` instead."""
    folder = copy_toy_book(tmp_path_factory.mktemp("built") / "my coursé")
    assert main(["build", str(folder)]) == 0
    return folder


@pytest.fixture
def toy(built_toy, tmp_path):
    return shutil.copytree(built_toy, tmp_path / "my coursé")


@pytest.fixture(scope="session")
def exports(built_toy, tmp_path_factory):
    book = shutil.copytree(built_toy, tmp_path_factory.mktemp("exported") / "book")
    assert main(["export", str(book), "--variants", "1", "--no-pdf"]) == 0
    return book / "exports"
