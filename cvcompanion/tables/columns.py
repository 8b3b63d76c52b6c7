"""Decide whether each column holds numbers, dates or categories."""

from collections.abc import Collection
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api import types

from cvcompanion.errors import InputError
from cvcompanion.tables.dates import read_dates
from cvcompanion.tables.layout import Table
from cvcompanion.tables.names import fold
from cvcompanion.tables.numerals import read_numbers

_GAPS = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "?", "\\n"}
# These can name a category, but among numbers or dates they mean that there is none.
_GAPS_AMONG_VALUES = {"-", "--", "–", "—", ".", "..", "none", "missing", "unknown", "n.a."} | {
    "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
}  # fmt: skip

Notes = dict[str, str]
Readings = dict[str, dict[object, float]]


def type_columns(
    table: Table, *, categories: Collection[str], decimal: str | None, dates: str | None
) -> tuple[pd.DataFrame, Notes]:
    """Return columns of floats, datetimes or text, with NaN for gaps, and notes by column."""
    columns = {name: _tidy(cells, name in categories) for name, cells in table.cells.items()}
    undecided = {
        name: column.mask(column.isin(_cells_like(column, _GAPS_AMONG_VALUES)))
        for name, column in columns.items()
        if column.dtype == object
        and name not in categories
        and table.cells[name].dtype != "category"
    }
    readings = {name: _number_readings(column, decimal) for name, column in undecided.items()}
    proven_marks = {next(iter(marks)) for marks in readings.values() if len(marks) == 1}

    notes: Notes = {}
    for name, column in undecided.items():
        numbers = _choose_reading(name, readings[name], proven_marks, table.delimiter, notes)
        if _mostly(column, numbers):
            columns[name] = _convert(column, numbers, "numbers").astype(float)
        elif _mostly(column, moments := read_dates(column.dropna().unique(), name, dates)):
            columns[name] = pd.to_datetime(_convert(column, moments, "dates"))
    for name, column in columns.items():
        if column.dtype == object:
            columns[name] = _merge_spellings(column, notes)
        elif column.dtype == float and (infinite := np.isinf(column)).any():
            raise InputError(f"column {name!r} is infinite in row {infinite.idxmax()}; mend it")
    return pd.DataFrame(columns), notes


def _tidy(cells: pd.Series, as_text: bool) -> pd.Series:
    """Keep what the file itself typed, and strip the rest."""
    if not as_text and types.is_any_real_numeric_dtype(cells):
        return cells.astype(float)
    if not as_text and types.is_datetime64_any_dtype(cells):
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None)

    def tidy(cell: object) -> object:
        if not isinstance(cell, str | bool) and isinstance(cell, Real | Decimal):
            return float(cell)
        text = str(cell).strip()
        return np.nan if text.lower() in _GAPS else text

    values = np.where(cells.isna(), "", cells.astype(object))
    return pd.Series([tidy(cell) for cell in values], cells.index, object, cells.name)


def _cells_like(column: pd.Series, spellings: set[str]) -> list[str]:
    return [cell for cell in column.unique() if isinstance(cell, str) and cell.lower() in spellings]


def _number_readings(column: pd.Series, decimal: str | None) -> Readings:
    """Read a column under each decimal mark, and keep the marks that explain most cells."""
    cells = column.dropna().unique()
    readings = {mark: read_numbers(cells, mark) for mark in decimal or ".,"}
    most = max(map(len, readings.values()))
    return {mark: numbers for mark, numbers in readings.items() if len(numbers) == most}


def _choose_reading(
    name: str, readings: Readings, proven_marks: set[str], delimiter: str | None, notes: Notes
) -> dict[object, float]:
    """Settle cells such as 1,234 by the other columns, or else by the kind of file."""
    if len(readings) == 1 or readings["."] == readings[","]:
        return next(iter(readings.values()))
    if len(proven_marks) == 1:
        return readings[min(proven_marks)]
    cell = next(cell for cell, value in readings["."].items() if readings[","].get(cell) != value)
    has_comma = "," in str(cell)
    if delimiter == ";" or "," in proven_marks or (has_comma and delimiter != ","):
        raise InputError(
            f"{cell!r} in column {name!r} could be two numbers; add --decimal . or --decimal ,"
        )
    if has_comma:
        notes[name] = f"Read {cell!r} in {name!r} as {readings['.'][cell]:g}; see --decimal."
    return readings["."]


def _mostly(column: pd.Series, values: Collection[object]) -> bool:
    return bool(values) and column.isin(list(values)).sum() > column.count() / 2


def _convert(column: pd.Series, values: dict, kind: str) -> pd.Series:
    converted = column.map(values)
    strays = column[column.notna() & converted.isna()]
    if len(strays):
        raise InputError(
            f"column {column.name!r} holds {kind}, but row {strays.index[0]} has "
            f"{strays.iloc[0]!r:.60}; mend it, or give the column to --drop or --categories"
        )
    return converted


def _merge_spellings(column: pd.Series, notes: Notes) -> pd.Series:
    """Give "North" and "north" the commoner of the two spellings."""
    spellings: dict[str, str] = {}
    labels, merged = {}, []
    for cell in column.value_counts().index:
        text = cell if isinstance(cell, str) else str(cell).removesuffix(".0")
        labels[cell] = spellings.setdefault(fold(text).removesuffix("."), text)
        if labels[cell] != text:
            merged.append(f"{text!r} and {labels[cell]!r}")
    if merged:
        notes[column.name] = f"In {column.name!r}, spellings such as {merged[0]} count as one."
    return column.map(labels).astype(object)
