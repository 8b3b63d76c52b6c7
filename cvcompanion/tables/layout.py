"""Find the header and the data among the rows of a sheet."""

import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, takewhile, zip_longest

import pandas as pd

from cvcompanion.checks import count, listing
from cvcompanion.errors import InputError
from cvcompanion.tables.names import column_names, same_names

SAMPLED_ROWS = 200
Rows = Mapping[int, Sequence[object]]  # by the numbers that an editor shows


def lay_out(rows: Rows, target: str, stated: int | None) -> tuple[pd.DataFrame, list[str]]:
    """Return the cells under their names, and any note. `stated` is the header's row, or 0."""
    rows = {n: row for n, row in rows.items() if any(str(c).strip("-=_*+ \t") for c in row)}
    if not rows or (stated and stated not in rows):
        raise InputError(f"row {stated}, the --header, is empty" if rows else "the file is empty")
    start = _header_number(rows, target) if stated is None else stated
    header = rows[start] if start else range(1, max(map(len, rows.values())) + 1)
    footnotes = takewhile(lambda n: _filled(rows[n])[-1] <= _filled(header)[0], reversed(rows))
    skipped = {*footnotes, *(number for number in rows if number < start)}
    notes = [f"Skipped titles or footnotes: row {listing(sorted(skipped))}."] if skipped else []
    return _cells(
        header, {n: r for n, r in rows.items() if n not in skipped and r != header}
    ), notes


def _header_number(rows: Rows, target: str) -> int:
    """Titles are far emptier than the usual row. Of the first few others, one names the target."""
    sizes = {number: len(_filled(row)) for number, row in islice(rows.items(), SAMPLED_ROWS)}
    usual = max(statistics.multimode(sizes.values()))
    if not (full := [number for number, size in sizes.items() if size > max(usual / 2, 1)]):
        raise InputError("the file has one column; separate columns by commas, semicolons or tabs")
    start = max(full[:5], key=lambda n: bool(same_names(target, list(map(str, rows[n])))))
    header = rows[start]
    below = {shape for n in full if n > start and rows[n] != header for shape in _shapes(rows[n])}
    words = [str(header[position]) for position, _ in _shapes(header) - below]
    if len(words) < len(header) / 2 and not (same_names(target, words) or _counts_up(header)):
        raise InputError(
            f"the file seems to have no header, as row {start} looks like data; add --header 0 to "
            f"call the columns 1, 2, 3 and so on, or --header {start} if that row is one"
        )
    return start


def _cells(header: Sequence[object], body: Rows) -> pd.DataFrame:
    if not body:
        raise InputError("the file has a header but no rows")
    if all(len(row) == len(header) + 1 for row in body.values()):  # R gives row names no heading
        header = ["", *header] if any(row[-1] for row in body.values()) else header
    width = _filled(header)[-1] + 1
    for number, row in body.items():
        if len(row) < width or _filled(row[len(header) :]):
            sizes = f"{count(len(row), 'cell')} and the header has {width}"
            raise InputError(f"row {number} has {sizes}; mend that row, or see --header")
    columns = zip(column_names(header), header, zip_longest(*body.values()), strict=False)
    used = {name: cells for name, top, cells in columns if _filled({top, *cells} - {None})}
    return pd.DataFrame(used, list(body), dtype=object)


def _counts_up(header: Sequence[object]) -> bool:
    """Names such as years or months rise, and are of one length."""
    names = [str(cell) for cell in header if str(cell)[:1].isdigit()]
    return len(names) > 2 and len(set(map(len, names))) == 1 and names == sorted(set(names))


def _filled(row: Iterable[object]) -> list[int]:
    return [position for position, cell in enumerate(row) if str(cell).strip()]


def _shapes(row: Sequence[object]) -> set[tuple[int, str]]:
    """Each cell's position, and its text with a 9 for any number: "-1.5 kg" is like "7 kg"."""
    return {(n, re.sub(r"\d[\W\d]*", "9", str(row[n]).strip("-+( $€£¥₹"))) for n in _filled(row)}
