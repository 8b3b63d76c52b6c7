"""Find the header and the data among the rows of a sheet."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import pandas as pd

from cvcompanion.errors import InputError
from cvcompanion.tables.names import count

MAX_COLUMNS = 5_000
UNNAMED = "unnamed column"
_RULE = re.compile(r"[-=_*+ ]*")
_TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|average|mean):?", re.IGNORECASE)

Row = Sequence[object]


@dataclass
class Table:
    """Cells as the file holds them, indexed by the row numbers that an editor shows."""

    cells: pd.DataFrame
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)


def table_from_frame(frame: pd.DataFrame) -> Table:
    """Take a frame's rows by position, and a named index as a column."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    frame = frame.set_axis(_column_names(frame.columns), axis="columns")
    return Table(frame.set_axis(range(1, len(frame) + 1)))


def table_from_rows(rows: Mapping[int, Row], delimiter: str | None = None) -> Table:
    """Set titles, blank rows and a closing total apart from the data, and say so."""
    rows = {
        number: row
        for number, row in rows.items()
        if not all(_RULE.fullmatch(str(cell).strip()) for cell in row)
    }
    if not rows:
        raise InputError("the file is empty")
    notes = []
    start = _header_number(rows)
    if above := sum(number < start for number in rows):
        notes.append(f"Took row {start} for the header, and skipped {count(above, 'row')} above.")
    header = rows[start]
    body = {number: row for number, row in rows.items() if number > start}
    if not body:
        raise InputError("the file has a header but no rows")
    if _ends_in_total(body):
        notes.append(f"Skipped row {body.popitem()[0]}, which sums up the others.")
    _check_lengths(header, body)

    cells = pd.DataFrame(list(body.values()), index=list(body), dtype=object)
    cells = cells.reindex(columns=range(len(header))).set_axis(_column_names(header), axis=1)
    margins = [
        name
        for name in cells
        if name.startswith(UNNAMED) and not _filled(cells[name].dropna().unique())
    ]
    return Table(cells.drop(columns=margins), delimiter, notes)


def _filled(row: Iterable[object]) -> list[int]:
    return [position for position, cell in enumerate(row) if str(cell).strip()]


def _header_number(rows: Mapping[int, Row]) -> int:
    """Return the first row that is about as full as the usual one; titles are far emptier."""
    top = {number: _filled(row) for number, row in islice(rows.items(), 200)}
    usual = max(statistics.multimode(map(len, top.values())))
    left_edge = min(filled[0] for filled in top.values())
    for number, filled in top.items():
        # pandas and R leave the header of their row labels blank.
        n_names = len(filled) + (filled[0] == left_edge + 1)
        if n_names > max(usual * 2 / 3, 1):
            return number
    raise InputError("the file has one column; separate columns by commas, semicolons or tabs")


def _ends_in_total(body: Mapping[int, Row]) -> bool:
    *others, last = body.values()
    position = _filled(last)[0]
    label = last[position]
    is_a_category = any(label in row[position : position + 1] for row in others)
    return bool(others and _TOTAL.fullmatch(str(label).strip()) and not is_a_category)


def _check_lengths(header: Row, body: Mapping[int, Row]) -> None:
    """Refuse a row whose cells may have slipped into the wrong columns."""
    named = _filled(header)[-1] + 1
    for number, row in body.items():
        if len(row) < named or _filled(row[len(header) :]):
            raise InputError(
                f"row {number} has {count(len(row), 'cell')} and the header has {named}; "
                "mend or remove that row"
            )


def _column_names(header: Iterable[object]) -> list[str]:
    names = [
        " ".join(str(cell).split()) or f"{UNNAMED} {position}"
        for position, cell in enumerate(header, start=1)
    ]
    if len(names) > MAX_COLUMNS:
        raise InputError(f"the table is over the limit of {MAX_COLUMNS:,} columns")
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"{times} columns are called {name!r}; give each its own name")
    return names
