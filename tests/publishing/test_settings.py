import pytest

from cvcompanion.cli import main
from cvcompanion.publishing.book import Book, Options
from cvcompanion.publishing.links import resolve_links
from cvcompanion.publishing.parameters import changed_parameters, with_parameters


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "n_frams=3"], "Did you mean 'n_farms'"),
        (["--set", "n_farms=many"], "n_farms must be a whole number"),
        (["--set", "n_farms=2.5"], "n_farms must be a whole number"),
        (["--set", "sizes=3"], "sizes must be a list"),
        (["--profile", "quik"], "Did you mean 'quick'"),
        (["--only", "price"], "Did you mean 'prices'"),
    ],
)
def test_a_bad_option_is_named_and_keeps_the_site(toy, capsys, options, message):
    assert main(["build", str(toy), *options]) == 1
    assert message in capsys.readouterr().err
    assert (toy / "_build" / "html" / "index.html").exists()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("book/story.yml", "sead: 3", "Did you mean 'seed'"),
        ("book/story.yml", "seed: [", "book/story.yml is not valid YAML"),
        ("book/story.yml", "seed=3", "`name: value` lines"),
        ("book/profiles.yml", "standard: {limit: {size: [1]}}", "Did you mean 'sizes'"),
        ("book/profiles.yml", "standard: {limit: 3}", "must map each chapter"),
        ("_toc.yml", "format: jb-book\nroot: book/gone", "gone.md does not exist"),
        ("_toc.yml", "format: jb-book", "_toc.yml cannot be used"),
        ("notebooks/limit.py", '# %% tags=["parameters"]\nprint(1)', "`name = literal`"),
        ("notebooks/limit.py", '# %% [markdown] tags=["question"]\n# Why?', "a right choice"),
    ],
)
def test_a_bad_file_is_named(toy, capsys, file, content, message):
    (toy / file).write_text(content, encoding="utf-8")
    assert main(["build", str(toy)]) == 1
    assert message in capsys.readouterr().err


def test_a_folder_without_a_book_says_how_to_start_one(tmp_path, capsys):
    assert main(["build", str(tmp_path)]) == 1
    assert "cvcompanion new" in capsys.readouterr().err


def test_each_chapter_gets_only_its_own_names_in_its_own_types(toy):
    (toy / "book" / "story.yml").write_text("n_farms: 2e2\nseed: 5", encoding="utf-8")
    book = Book(toy)
    options = Options("quick", {"seed": "9", "label": "007"})
    assert list(changed_parameters(book, book.chapters, options).values()) == [
        {"n_farms": 200, "seed": 9},
        {"sizes": (1,), "label": "007"},
    ]


@pytest.mark.parametrize(
    ("markdown", "resolved"),
    [
        ("[a `b`\nc](kept.ipynb#part)", "[a `b`\nc](there#part)"),
        ("on [0, 1), see [it](../book/dropped.md)", "on [0, 1), see it"),
        ("`[quoted](dropped.ipynb)`", "`[quoted](dropped.ipynb)`"),
        ("[far](https://example.org/a.md)", "[far](https://example.org/a.md)"),
    ],
)
def test_links(markdown, resolved):
    assert resolve_links(markdown, "notebooks/here", {"notebooks/kept": "there"}) == resolved


@pytest.mark.parametrize(
    "value", [7, "é\n'\"\\", (1, 2), {"a": [None, True]}, "'; import os  # \N{EURO SIGN}"]
)
def test_a_setting_is_written_over_the_old_one_and_nothing_else(tmp_path, value):
    source = tmp_path / "chapter.py"
    source.write_text(
        '# %% tags=["parameters"]\nname = "é"; x = [\n    1,\n]  # why\nlast = 3\n', "utf-8"
    )
    _, cell = with_parameters(source, {"x": value, "extra": 1}).cells
    exec(cell.source, {}, names := {})
    assert names == {"name": "é", "x": value, "last": 3, "extra": 1}
    assert "# why" in cell.source
