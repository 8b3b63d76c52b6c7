"""From the site to a running chapter, with nothing installed but Python."""

import os
import shlex
import subprocess
import sys

import nbformat
import pytest
import yaml

from cvcompanion.cli import main
from cvcompanion.publishing import book_sources
from tests.jupyter import choose, lab_from
from tests.publishing.conftest import copy_toy_book
from tests.publishing.test_build import article

PLAIN_PYTHON = sys._base_executable
REPOSITORY = "https://github.com/owner/course"


@pytest.fixture(scope="module")
def visitor(browser, site_url, tmp_path_factory):
    """Do what the page says. Yield the folder, and the address of the Lab that it opens."""
    folder = tmp_path_factory.mktemp("visitor")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{site_url}/notebooks/farmland.html")
        page.get_by_role("link", name="Run this chapter").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        download.value.save_as(folder / download.value.suggested_filename)
        _, *typed = shlex.split(page.locator("#one-command pre").inner_text())
    with lab_from([PLAIN_PYTHON, *typed], folder) as address:
        yield folder / "cvcompanion-book", address


def test_one_command_opens_a_chapter_that_runs_and_links_to_the_next(visitor, page):
    page.set_default_timeout(180_000)
    page.set_viewport_size({"width": 1280, "height": 12_000})  # Lab draws only what is in view
    page.goto(visitor[1])
    page.get_by_text("| Idle").wait_for()
    page.locator(".cm-line", has_text="n_farms = 100").first.click()
    page.keyboard.press("End")
    page.keyboard.type(" + 23")
    choose(page, "Run", "Run All Cells")
    page.get_by_text("There are 123 sales").wait_for()
    page.get_by_text("That leaves two questions").get_by_role("link").first.click()
    page.get_by_role("tab", name="generalization_error.ipynb").wait_for()


@pytest.mark.parametrize("name", ["cvcompanion-book.zip", "cvcompanion-book"])
def test_starting_again_keeps_a_readers_work(visitor, name):
    mine = visitor[0] / "notebooks" / "nested_cv.ipynb"
    mine.write_text("my own work")
    subprocess.run([PLAIN_PYTHON, name, "--version"], cwd=visitor[0].parent, check=True)
    assert mine.read_text() == "my own work"


def test_a_notebook_downloaded_alone_links_back_to_the_site(page, site_url, tmp_path):
    page.goto(f"{site_url}/notebooks/farmland.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download", exact=True).click()
    assert download.value.suggested_filename == "farmland.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    assert f"]({site_url}/notebooks/naive_misses.html)" in str(notebook.cells)


def test_with_a_repository_a_notebook_sets_itself_up(visitor, tmp_path):
    """As on Colab, with a local repository in the place of GitHub's."""
    book, remote = copy_toy_book(tmp_path / "course"), tmp_path / "remote.git"
    with (book / "_config.yml").open("a") as config:
        config.write(f"\nrepository: {{url: {REPOSITORY}}}\n")
    assert main(["build", str(book)]) == 0
    links = {a.text: a["href"] for a in article(book, "notebooks/limit").select(".cvc-run a")}
    assert links["Source"] == f"{REPOSITORY}/blob/main/notebooks/limit.py"
    assert links["Binder"].endswith(
        "/owner/course/published-notebooks?labpath=notebooks/limit.ipynb"
    )
    branch, path = links["Colab"].partition("/owner/course/blob/")[2].split("/", 1)

    def run(*command, cwd=tmp_path, **variables):
        return subprocess.check_output(command, cwd=cwd, env=os.environ | variables)

    workflow = yaml.safe_load((book_sources() / ".github/workflows/pages.yml").read_text())
    publish = workflow["jobs"]["notebooks"]["steps"][-1]["run"]
    run("git", "init", "--bare", remote)
    run("bash", "-ec", publish, cwd=book / "_build" / "html", REMOTE=str(remote))
    (tmp_path / "alone.ipynb").write_bytes(run("git", "show", f"{branch}:{path}", cwd=remote))

    python = visitor[0] / ".venv" / "bin" / "python"
    run(python, "-m", "pip", "uninstall", "--yes", "cvcompanion")
    redirect = {"COUNT": "1", "KEY_0": f"url.{remote}.insteadOf", "VALUE_0": REPOSITORY}
    command = [python, "-m", "nbconvert", "--execute", "--to=markdown", "--stdout", "alone.ipynb"]
    printed = run(*command, **{f"GIT_CONFIG_{key}": value for key, value in redirect.items()})
    assert b"Their sum is 6." in printed
