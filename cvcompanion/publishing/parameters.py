"""A chapter's parameters: its own literals, then the story, the profile and ``--set``."""

import ast
import json
import math
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from cvcompanion.errors import InputError
from cvcompanion.publishing.book import Book, Options, require_known
from cvcompanion.publishing.cells import code_cells, has_tag, read_chapter

STORY_NAMES = ("n_farms", "noise_sd", "bank_limit", "seed")
PROFILES = ("quick", "standard", "paper")


def declared_parameters(source: Path) -> dict[str, Any]:
    """Read the assignments in a chapter's ``parameters`` cell."""
    cells = [cell for cell in code_cells(read_chapter(source)) if has_tag(cell, "parameters")]
    declared = {}
    try:
        for statement in ast.parse("\n".join(cell.source for cell in cells)).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    declared[name] = ast.literal_eval(value)
                case _:
                    raise ValueError(ast.unparse(statement))
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"The parameters cell of {source.name} takes only `name = literal` lines: {error}"
        ) from error
    return declared


def with_parameters(source: Path, parameters: dict[str, Any]) -> NotebookNode:
    """Read a chapter, and write these values over those in its ``parameters`` cell.

    Papermill would add a second cell, which would silently undo a reader's edit to the first.
    """
    notebook = read_chapter(source)
    cells = [cell for cell in code_cells(notebook) if has_tag(cell, "parameters")]
    plain = json.loads(json.dumps(parameters, default=str))
    values = {k: tuple(v) if isinstance(parameters[k], tuple) else v for k, v in plain.items()}
    if values and not cells:
        cells = [new_code_cell(metadata={"tags": ["parameters"]})]
        notebook.cells.insert(1, cells[0])
    for cell in cells:
        cell.source = _rewritten(cell.source, values)
    for name in values.keys() - declared_parameters(source).keys():
        cells[-1].source += f"\n{name} = {values[name]!r}"
    return notebook


def _rewritten(code: str, values: dict[str, Any]) -> str:
    lines = code.encode().split(b"\n")  # the parser counts columns in bytes
    for statement in reversed(ast.parse(code).body):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=old) if name in values:
                first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
                before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
                lines[first : last + 1] = [before + repr(values[name]).encode() + after]
    return b"\n".join(lines).decode()


def changed_parameters(
    book: Book, sources: list[Path], options: Options
) -> dict[Path, dict[str, Any]]:
    """Return, for each chapter, the values that differ from its own literals."""
    declared = {source: declared_parameters(source) for source in sources}
    known = {*STORY_NAMES, *(name for names in declared.values() for name in names)}
    story = book.settings("book/story.yml", dict)
    require_known(story, known, "parameter in book/story.yml")
    require_known(options.overrides, known, "parameter")
    changed = {}
    for source, defaults in declared.items():
        sizes = _profile(book, options.profile, source.stem)
        require_known(sizes, defaults, f"parameter of {source.stem} in book/profiles.yml")
        values = {
            name: _convert(name, value, defaults[name])
            for name, value in (story | sizes | options.overrides).items()
            if name in defaults
        }
        changed[source] = {name: value for name, value in values.items() if value != defaults[name]}
    return changed


def _profile(book: Book, profile: str, chapter: str) -> dict[str, Any]:
    profiles = dict.fromkeys(PROFILES) | book.settings("book/profiles.yml", dict)
    require_known([profile], profiles, "profile")
    chapters = profiles[profile] or {}
    if not isinstance(chapters, dict) or not isinstance(chapters.get(chapter) or {}, dict):
        raise InputError(
            f"In book/profiles.yml, {profile} must map each chapter to `name: value` lines."
        )
    return chapters.get(chapter) or {}


def _convert(name: str, given: Any, default: Any) -> Any:
    """Give a value the type of the chapter's own literal."""
    value = _literal(given) if isinstance(given, str) and not isinstance(default, str) else given
    is_number = type(value) in (int, float) and math.isfinite(value)
    match default:
        case None:
            return value
        case bool():
            expected, fits = "true or false", isinstance(value, bool)
        case int():
            expected, fits = "a whole number", is_number and value == int(value)
        case float():
            expected, fits = "a number", is_number
        case list() | tuple():
            expected, fits = "a list such as [1, 2]", isinstance(value, list | tuple)
        case str():
            expected, fits = "text", isinstance(value, str)
        case _:
            expected, fits = f"a {type(default).__name__}", isinstance(value, type(default))
    if not fits:
        raise InputError(f"{name} must be {expected}; got {given!r}.")
    return type(default)(value)


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (SyntaxError, ValueError):
        return text
