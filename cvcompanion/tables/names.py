"""Name a table's columns, and find those that a user names."""

import re
import statistics
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from cvcompanion.checks import check_limit, did_you_mean, listing
from cvcompanion.errors import InputError

MAX_COLUMNS = 5_000
UNNAMED = "unnamed column"


def column_names(header: Iterable[object]) -> list[str]:
    texts = (f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in header)
    names = [" ".join(text.split()) or f"{UNNAMED} {n}" for n, text in enumerate(texts, start=1)]
    check_limit(len(names), MAX_COLUMNS, "columns")
    if (times := names.count(name := statistics.mode(names))) > 1:
        raise InputError(f"{times} columns are called {name!r}; give each its own name")
    return names


def same_names(name: str, names: Sequence[str]) -> list[str]:
    """Return `name` if it is there, or else those that differ only in case and spacing."""
    fold = {n: re.sub(r"[\s_]", "", normalize("NFKC", n).casefold()) for n in (name, *names)}
    return [name] if name in names else [each for each in names if fold[each] == fold[name]]


def find_column(name: str, names: Sequence[str]) -> str:
    if len(matches := same_names(name, names)) > 1:
        raise InputError(f"{name!r} could be any of {listing(matches)}; type one of them exactly")
    if not matches:
        garbled = "" if name.isascii() else " If those look garbled, add --encoding."
        raise InputError(f"no column is called {name!r}. {did_you_mean(name, names)}{garbled}")
    return matches[0]
