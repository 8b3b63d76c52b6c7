"""Find the header and the data among the rows of a sheet, and a column by its name."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd

from cvcompanion.checks import check_limit, count, did_you_mean, listing
from cvcompanion.errors import InputError

MAX_COLUMNS = 5_000
UNNAMED = "unnamed column"
_WORDS = r"[^\W\d_]{2}|^[^\W\d]|^$"
_NOTE = re.compile(r": |:$|\w \w+ \w|^\(\d+ \w")  # a heading, a sentence, or "(150 rows)"
Row = Sequence[object]


class Table(NamedTuple):
    cells: pd.DataFrame  # as the file holds them, by the row numbers that an editor shows
    notes: list[str]
    delimiter: str | None = None


def table_from_frame(frame: pd.DataFrame) -> Table:
    """Take a frame's rows by position, and a named index as a column."""
    if frame.empty:
        raise InputError("the table has no rows, or no columns")
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    return Table(frame.set_axis(_names(frame), axis=1).set_axis(range(1, len(frame) + 1)), [])


def table_from_rows(rows: Mapping[int, Row], start: int | None) -> Table:
    """Set titles, blank rows and footnotes apart. `start` is the header's row, or 0 for none."""
    rows = {n: row for n, row in rows.items() if any(str(c).strip("-=_*+ \t") for c in row)}
    if not rows or (start and start not in rows):
        raise InputError(f"row {start}, the --header, is empty" if rows else "the file is empty")
    is_stated, start = start is not None, _header_number(rows) if start is None else start
    header = rows[start] if start else range(1, max(map(len, rows.values())) + 1)
    body = {n: row for n, row in rows.items() if n > start and row != header}
    above = count(sum(number < start for number in rows), "row")
    notes = [f"Took row {start} for the header, and skipped {above} above."] * (start > min(rows))
    while body and _is_footnote(body[next(reversed(body))], header):
        notes.append(f"Skipped row {body.popitem()[0]}, which is a footnote.")
    if not body:
        raise InputError("the file has a header but no rows")
    if all(len(row) == len(header) + 1 and row[0] != "" for row in body.values()):
        has_margin = not any(row[-1] for row in body.values())
        header = [*header, ""] if has_margin else ["", *header]  # R gives row names no heading
    named = _filled(header)[-1] + 1
    for number, row in body.items():
        if len(row) < named or _filled(row[len(header) :]):
            raise InputError(
                f"row {number} has {count(len(row), 'cell')} and the header has {named}; "
                "mend that row, or see --header"
            )
    cells = pd.DataFrame(list(body.values()), index=list(body), dtype=object)
    cells = cells.reindex(columns=range(len(header)))
    if not is_stated and _is_data(header, cells.head(200)):
        raise InputError(
            f"the file seems to have no header, as row {start} looks like data; add --header 0 to "
            f"call the columns 1, 2, 3 and so on, or --header {start} if that row is one"
        )
    while len(cells) > 1 and _is_subheading(cells.head(200)):
        notes.append(f"Skipped row {cells.index[0]}, which is more of the header.")
        cells = cells.iloc[1:]
    cells = cells.set_axis(_names(header), axis=1)
    margins = [n for n in cells if n.startswith(UNNAMED) and not _filled(set(cells[n].dropna()))]
    return Table(cells.drop(columns=margins), notes)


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


def _filled(row: Iterable[object]) -> list[int]:
    return [position for position, cell in enumerate(row) if str(cell).strip()]


def _header_number(rows: Mapping[int, Row]) -> int:
    """Return the first row that is about as full as the usual one; titles are far emptier."""
    top = {number: _filled(row) for number, row in islice(rows.items(), 200)}
    usual = max(statistics.multimode(map(len, top.values())))
    left_edge = min(filled[0] for filled in top.values())
    for number, filled in top.items():
        # pandas and R leave the header of their row labels blank, or out.
        lacks_first = filled[0] == left_edge + 1 or 1 < len(rows[number]) == usual - 1
        if len(filled) + lacks_first > max(usual * 2 / 3, 1):
            return number
    raise InputError("the file has one column; separate columns by commas, semicolons or tabs")


def _is_footnote(row: Row, header: Row) -> bool:
    filled = _filled(row)
    is_short = filled == _filled(header)[:1] or len(row) < _filled(header)[-1] + 1
    return is_short and _NOTE.search(str(row[filled[0]]).strip()) is not None


def _is_data(header: Row, cells: pd.DataFrame) -> bool:
    """A header has words above numbers, or a run such as of years, and is not among its cells."""
    first = pd.Series(list(header), dtype=str)
    is_numeric = [_is_numeric(cells[n]) for n in cells]
    if not any(is_numeric):
        return all(cell in set(cells[position]) for position, cell in enumerate(header))
    steps = pd.to_numeric(first[is_numeric], errors="coerce").diff().dropna()
    is_a_run = len(steps) > 1 and steps.min() > 0 and (steps == steps.min()).mean() > 0.8
    return not (first[is_numeric].str.contains(_WORDS).any() or is_a_run)


def _is_subheading(cells: pd.DataFrame) -> bool:
    """A row of units or questions has no number, and no word that the rows below it use."""
    first = cells.iloc[0].dropna()
    below = {n: cells[n].iloc[1:] for n in first.index[_filled(first)]}
    if any(re.match(r"\W*\d", str(first[n])) or first[n] in set(below[n]) for n in below):
        return False
    return sum(_is_numeric(own) or own.nunique() < len(own) / 4 for own in below.values()) > 1


def _is_numeric(cells: pd.Series) -> bool:
    return cells.astype(str).str.contains(_WORDS).mean() < 0.5


def _names(header: Iterable[object]) -> list[str]:
    texts = (f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in header)
    names = [" ".join(text.split()) or f"{UNNAMED} {n}" for n, text in enumerate(texts, start=1)]
    check_limit(len(names), MAX_COLUMNS, "columns")
    if names and (times := names.count(name := statistics.mode(names))) > 1:
        raise InputError(f"{times} columns are called {name!r}; give each its own name")
    return names
