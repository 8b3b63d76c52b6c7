"""Decide whether each column holds numbers, dates or categories.

It holds numbers or dates only if one convention explains every cell. If one explains most, the
rest are either slips, which are an error, or show that the cells are labels.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from unicodedata import normalize

import numpy as np
import pandas as pd

from cvcompanion.checks import listing
from cvcompanion.errors import InputError
from cvcompanion.tables.dates import read_dates
from cvcompanion.tables.labels import GAPS, read_labels
from cvcompanion.tables.layout import Table
from cvcompanion.tables.numerals import CURRENCY, read_numbers
from cvcompanion.tables.totals import find_totals

# The last can name a category, but among numbers or dates they mean that there is none.
_NO_VALUE = rf"(?i){GAPS}|[-–—.]{{0,2}}|none|missing|unknown|n\.a\."
_CODE = r"0\d+|\d{16,}"  # as a number it would lose its zeros, or its last digits
_QUANTITY = rf"(?i)[.,]\d|%|{CURRENCY}|\d ?(?:k|m|bn|[kcm]?[gml]|lbs?)$"
FEW_LABELS, FEW_STRAYS, RARE = 20, 3, 0.05


@dataclass(frozen=True)
class Hints:
    """What the user has settled. A row is lost if it has a gap in a required column."""

    required: list[str]  # the target first
    groups: str | None = None
    categories: Collection[str] = ()
    decimal: str | None = None
    dates: str | None = None
    gaps: Collection[str] | None = None


def type_columns(table: Table, hints: Hints) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return columns of floats, datetimes or text, with NaN for gaps, and notes by column."""
    cells = {name: _tidy(column, hints.gaps or ()) for name, column in table.cells.items()}
    readings = {name: _readings(column) for name, column in cells.items()}
    rough = {
        n: c.map(readings[n][hints.decimal or _marks(readings[n])[0]]) for n, c in cells.items()
    }
    if len(totals := find_totals(pd.DataFrame(cells), pd.DataFrame(rough), hints.required[0])):
        table.notes.append(f"Skipped what sums up other rows: row {listing(totals)}.")
        table.cells = table.cells.drop(index=totals)
        return type_columns(table, hints)
    whole = (each for each in readings.values() if len(each) >= 10)  # a few 1,2s may be a list
    proven = {
        marks[0]
        for each in whole
        if len(marks := _marks(each)) == 1 and each[marks[0]].notna().all()
    }
    typed, notes = {}, {}
    for name, column in cells.items():
        values, kind = None, table.cells[name].dtype
        if name not in (*hints.categories, hints.groups) and kind != "category":
            mark, notes[name] = _decimal_mark(name, readings[name], hints, proven, table.delimiter)
            values = _as_values(column, readings[name], mark, hints)
        if values is None:
            is_exact, is_required = name in hints.categories, name in hints.required
            values, notes[name] = read_labels(column, hints.gaps is None, is_exact, is_required)
        typed[name] = values
    return pd.DataFrame(typed), {name: note for name, note in notes.items() if note}


def _tidy(column: pd.Series, gaps: Collection[str]) -> pd.Series:
    """Keep the numbers that the file itself typed, and make the rest text."""

    def tidy(cell: object) -> object:
        is_exact = not (isinstance(cell, Integral) and abs(int(cell)) > 2**53)
        is_number = isinstance(cell, Real | Decimal) and not isinstance(cell, bool) and is_exact
        return float(cell) if is_number else " ".join(normalize("NFC", str(cell)).split())  # type: ignore[arg-type]

    is_nested = not all(map(pd.api.types.is_hashable, column.dropna().head(100)))
    codes, distinct = pd.factorize(column.map(str, "ignore") if is_nested else column)
    tidied = np.array([*map(tidy, distinct.tolist()), ""], object)
    if gaps:
        is_stated = read_numbers(tidied)["."].isin(read_numbers(list(gaps))["."].dropna())
        tidied[is_stated | is_stated.index.isin(gaps)] = ""
    return pd.Series(tidied[codes], column.index, object, column.name)


def _readings(column: pd.Series) -> pd.DataFrame:
    """For each distinct cell that is no gap: its number of "rows", and `read_numbers`' columns."""
    rows = column.value_counts()
    gaps = [cell for cell in rows.index if isinstance(cell, str) and re.fullmatch(_NO_VALUE, cell)]
    rows = rows[~rows.index.isin(gaps)]
    return read_numbers(rows.index).assign(rows=rows.to_numpy())


def _marks(readings: pd.DataFrame) -> list[str]:
    """The decimal marks that explain the most rows."""
    explained = {mark: readings.rows @ readings[mark].notna() for mark in ".,"}
    return [mark for mark in explained if explained[mark] == max(explained.values())]


def _decimal_mark(
    name: str, readings: pd.DataFrame, hints: Hints, proven: set[str], delimiter: str | None
) -> tuple[str, str]:
    """Settle cells such as 1,234 by their column, the other columns, or the kind of file."""
    doubtful, marks = readings["."][(readings["."] - readings[","]).abs() > 0], _marks(readings)
    if hints.decimal or len(marks) == 1 or doubtful.empty:
        return hints.decimal or marks[0], ""
    if len(proven) == 1 and proven != {delimiter}:
        return min(proven), ""
    cell, value = next(iter(doubtful.items()))
    is_grouped = (
        "," in cell
        or readings.unit.str.fullmatch(CURRENCY).any()
        or readings["."].max() > doubtful.max()
    )
    if delimiter == ";" or "," in proven or (is_grouped and delimiter != ","):
        raise InputError(f"{cell!r} in column {name!r} could be two numbers; add --decimal . or ,")
    return ".", f"Read {cell!r} in {name!r} as {value:g}; see --decimal." * ("," in cell)


def _as_values(
    column: pd.Series, readings: pd.DataFrame, mark: str, hints: Hints
) -> pd.Series | None:
    """None if the cells are labels."""
    rows, values, kind = readings.rows, readings[mark], "numbers"
    if rows @ values.notna() <= rows.sum() / 2:
        values, kind = read_dates(rows.index, str(column.name), hints.dates), "dates"
        if rows @ values.notna() <= rows.sum() / 2:
            return None
    else:
        is_code = any(isinstance(cell, str) and re.fullmatch(_CODE, cell) for cell in rows.index)
        are_amounts = (values % 1).any() and values.notna().all()
        if is_code and column.name != hints.required[0] and not are_amounts:
            return None
        # A bare number may stand beside a currency, but 0.45 beside 45% could mean two things.
        by_unit = rows.groupby(readings.unit[values.notna()]).sum().sort_values(ascending=False)
        money = [unit for unit in by_unit.index if re.fullmatch(CURRENCY, unit)]
        usual = [money[0], ""] if money else by_unit.index[:1]
        values = values.where((readings.unit.isin(usual) | (values == 0)) & np.isfinite(values))
    strays = rows[values.isna()]
    if strays.empty:
        return column.map(values).astype(values.dtype)
    are_labels = len(rows) <= FEW_LABELS and strays.min() > 1
    if strays.sum() > max(1, RARE * rows.sum()):
        dressed = rows.index[readings[mark].isna() | (readings.unit != "")]
        are_values = kind == "dates" or all(re.search(_QUANTITY, str(cell)) for cell in dressed)
        are_labels = len(rows) <= FEW_LABELS or not (
            len(strays) <= max(FEW_STRAYS, len(rows) / 10) or are_values
        )
    if are_labels:
        return None
    row = column.isin(strays.index).idxmax()
    raise InputError(
        f"column {column.name!r} holds {kind} such as {values.first_valid_index()!r}, but row "
        f"{row} has {column[row]!r:.60}; mend it, or see --drop, --categories and --gaps"
    )
