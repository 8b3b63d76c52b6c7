"""Match the column names that a user types to those in the table."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from cvcompanion.errors import InputError


def fold(text: str) -> str:
    """Spell text so that letter case, spacing and Unicode form make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def matching_columns(name: str, columns: Sequence[str]) -> list[str]:
    """Return the column called `name`, or else those that differ only in case and spacing."""
    if name in columns:
        return [name]
    gaps = re.compile(r"[ _]")
    return [column for column in columns if gaps.sub("", fold(column)) == gaps.sub("", fold(name))]


def find_column(name: str, columns: Sequence[str]) -> str:
    """Return the one column that `name` means."""
    matches = matching_columns(name, columns)
    if len(matches) > 1:
        raise InputError(f"{name!r} could be any of {listing(matches)}; type one of them exactly")
    if not matches:
        by_folded = {fold(column): column for column in columns}
        nearest = difflib.get_close_matches(fold(name), by_folded, n=5, cutoff=0)
        raise InputError(
            f"no column is called {name!r}; the nearest are {listing(map(by_folded.get, nearest))}"
        )
    return matches[0]


def find_columns(names: Iterable[str], columns: Sequence[str]) -> list[str]:
    """Find each name. Commas separate names, unless a column has them in its own."""
    return [
        find_column(part, columns)
        for name in ([names] if isinstance(names, str) else names)
        for part in ([name] if matching_columns(name, columns) else name.split(","))
    ]


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items, and count the rest."""
    quoted = [repr(item) for item in items]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def count(number: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
