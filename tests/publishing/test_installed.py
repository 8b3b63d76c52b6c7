"""The package as a teacher gets it: installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from cvcompanion.cli import main
from cvcompanion.publishing import book_sources


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", f"--git-dir={folder / '.git'}", f"--work-tree={book_sources()}"]
    run("git", "init", cwd=folder)
    run(*git, "add", "--all", cwd=book_sources())
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run(*git, *identity, "commit", "--message=Snapshot", cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_new_and_build_from_an_installed_package(origin, repository, built_toy, tmp_path):
    if origin == "wheel":
        run("uv", "build", "--out-dir", tmp_path, cwd=book_sources())
        (requirement,) = tmp_path.glob("*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"
    environment = tmp_path / "environment"
    run("uv", "venv", "--python", sys.executable, environment, cwd=tmp_path)
    run("uv", "pip", "install", "--python", environment, "--no-deps", requirement, cwd=tmp_path)
    # Borrow the dependencies. A folder added this way does not bring in the editable checkout.
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    borrowed = sysconfig.get_path("purelib")
    Path(paths["purelib"], "borrowed.pth").write_text(borrowed, encoding="utf-8")
    command = Path(paths["scripts"], "cvcompanion")

    course = tmp_path / "my-course"
    run(command, "new", course, cwd=tmp_path)
    for pattern in ("_*.yml", "notebooks/*.py", "book/**/*.*", "docs/*.md"):
        shipped = {path.relative_to(book_sources()) for path in book_sources().glob(pattern)}
        assert {path.relative_to(course) for path in course.glob(pattern)} == shipped

    # The toy chapters keep this quick; tests/site builds the real ones.
    shutil.copytree(built_toy, course, dirs_exist_ok=True)
    run(command, "build", course, "--set", "label=installed", cwd=tmp_path)
    page = course / "_build" / "html" / "notebooks" / "limit.html"
    assert ">installed</pre>" in page.read_text(encoding="utf-8")


def test_new_copies_nothing_if_one_file_is_in_the_way(tmp_path, capsys):
    (tmp_path / "_config.yml").write_text("mine", encoding="utf-8")
    assert main(["new", str(tmp_path)]) == 1
    assert "_config.yml already exists" in capsys.readouterr().err
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]
