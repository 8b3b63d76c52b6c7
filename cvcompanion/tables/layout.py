"""Find the header and the data among the rows of a sheet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, takewhile, zip_longest
from statistics import mode, multimode
from unicodedata import normalize

import pandas as pd

from cvcompanion.checks import check_limit, count, listing
from cvcompanion.errors import InputError

MAX_COLUMNS, SAMPLED_ROWS = 5_000, 200
UNNAMED, SEPARATORS = "unnamed column", "Separate columns by commas, semicolons, tabs or spaces."
Rows = Mapping[int, Sequence[object]]  # by the numbers that an editor shows


def lay_out(
    rows: Rows, target: str, stated: int | None, *, may_name_rows: bool = True
) -> tuple[pd.DataFrame, list[str]]:
    """Return the cells under their names, and any note. `stated` is the header's row, or 0."""
    rows = {n: row for n, row in rows.items() if any(str(c).strip("-=_*+` \t") for c in row)}
    if not rows or (stated and stated not in rows):
        raise InputError(f"row {stated}, the --header, is empty" if rows else "the file is empty")
    start = _header_number(rows, target) if stated is None else stated
    header = rows[start] if start else range(1, max(map(len, rows.values())) + 1)
    alone = takewhile(lambda n: _filled(rows[n])[-1] <= _filled(header)[0], reversed(rows))
    footnotes = [n for n in alone if re.search(r"\S[ :：]", "".join(map(str, rows[n])))]
    skipped = {*footnotes, *(number for number in rows if number < start)}
    notes = [f"Skipped titles or footnotes: row {listing(sorted(skipped))}."] if skipped else []
    body = {number: row for number, row in rows.items() if number not in skipped and row != header}
    return _cells(header, body, may_name_rows), notes


def column_names(header: Iterable[object]) -> list[str]:
    texts = (f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in header)
    names = [" ".join(text.split()) or f"{UNNAMED} {n}" for n, text in enumerate(texts, start=1)]
    check_limit(len(names), MAX_COLUMNS, "columns")
    if (times := names.count(name := mode(names))) > 1:
        raise InputError(f"{times} columns are called {name!r}; give each its own name")
    return names


def same_names(name: str, names: Sequence[str]) -> list[str]:
    """Return `name` if it is there, or else those that differ only in case and spacing."""
    fold = {n: re.sub(r"[\s_]", "", normalize("NFKC", n).casefold()) for n in (name, *names)}
    return [name] if name in names else [each for each in names if fold[each] == fold[name]]


def _header_number(rows: Rows, target: str) -> int:
    """Titles are far emptier than the usual row. Of the first few others, one names the target."""
    sizes = {number: len(_filled(row)) for number, row in islice(rows.items(), SAMPLED_ROWS)}
    usual = max(multimode(sizes.values()))
    if not (full := [number for number, size in sizes.items() if size > max(usual / 2, 1)]):
        raise InputError(f"the file has one column. {SEPARATORS}")
    start = max(full[:5], key=lambda n: bool(same_names(target, list(map(str, rows[n])))))
    top = [str(rows[start][position]) for position in _filled(rows[start])]
    below = {str(cell) for n in full if n > start and rows[n] != rows[start] for cell in rows[n]}
    values = [cell for cell in top if cell in below or re.match(r"\W*\d", cell)]
    # Names may be numbers too, but then they rise: years, months, or 0, 1, 2 and so on.
    rise = values == sorted(set(values), key=lambda cell: (len(cell), cell))
    are_names = rise and len(values) > (2 if len(set(map(len, values))) == 1 else 4)
    if len(values) > len(top) / 2 and not (are_names or same_names(target, [*{*top} - {*values}])):
        raise InputError(
            f"the file seems to have no header, as row {start} looks like data; add --header 0 to "
            "call the columns 1, 2, 3 and so on, or else --header and the row with the names"
        )
    return start


def _cells(header: Sequence[object], body: Rows, may_name_rows: bool) -> pd.DataFrame:
    if not body:
        raise InputError("the file has a header but no rows")
    if all(len(row) == len(header) + 1 for row in body.values()):  # R gives row names no heading
        are_names = may_name_rows and len({row[0] for row in body.values()}) == len(body)
        header = ["", *header] if are_names and any(row[-1] for row in body.values()) else header
    width = _filled(header)[-1] + 1
    for number, row in body.items():
        if len(row) < width or _filled(row[len(header) :]):
            sizes = f"{count(len(row), 'cell')} and the header has {width}"
            raise InputError(f"row {number} has {sizes}; mend that row, or see --header")
    columns = zip(column_names(header), header, zip_longest(*body.values()), strict=False)
    used = {name: cells for name, top, cells in columns if _filled({top, *cells} - {None})}
    return pd.DataFrame(used, list(body), dtype=object)


def _filled(row: Iterable[object]) -> list[int]:
    return [position for position, cell in enumerate(row) if str(cell).strip()]
