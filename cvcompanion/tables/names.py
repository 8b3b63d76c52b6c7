"""Match the column names that a user types to those in the table."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from cvcompanion.checks import did_you_mean, listing
from cvcompanion.errors import InputError


def matching_columns(name: str, columns: Sequence[str]) -> list[str]:
    """Return the column called `name`, or else those that differ only in case and spacing."""

    def fold(text: str) -> str:
        return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", text).casefold())

    return [name] if name in columns else [each for each in columns if fold(each) == fold(name)]


def find_column(name: str, columns: Sequence[str]) -> str:
    matches = matching_columns(name, columns)
    if len(matches) > 1:
        raise InputError(f"{name!r} could be any of {listing(matches)}; type one of them exactly")
    if not matches:
        garbled = "" if name.isascii() else " If those look garbled, add --encoding."
        raise InputError(f"no column is called {name!r}. {did_you_mean(name, columns)}{garbled}")
    return matches[0]


def find_columns(names: Iterable[str], columns: Sequence[str]) -> list[str]:
    """Find each name. Commas separate names, unless a column has them in its own."""
    return [
        find_column(part, columns)
        for name in ([names] if isinstance(names, str) else names)
        for part in ([name] if matching_columns(name, columns) else name.split(","))
    ]
