"""Decide whether each column holds numbers, dates or categories.

A convention is a decimal mark, or an order of day, month and year. A column holds numbers or dates
if one explains every cell. If one explains most, the rest are slips, or show that all are labels.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from cvcompanion.checks import check_choice, listing
from cvcompanion.errors import InputError
from cvcompanion.tables.cells import CURRENCY, NO_VALUE, matching, read_numbers, tidy
from cvcompanion.tables.dates import read_dates
from cvcompanion.tables.labels import read_labels
from cvcompanion.tables.layout import Table
from cvcompanion.tables.totals import find_totals

_CODE = r"0\d+|\d{16,}"  # as a number it would lose its zeros, or its last digits
_AMOUNT = rf"(?i).*(([.,]\d|%|{CURRENCY}).*|\d ?(k|m|bn|[kcm]?[gml]|lbs?))"
MOST_SLOTS = 100  # a day has 96 quarters of an hour
_NINES = [10**digits - 1 for digits in range(2, 10)]
FEW_LABELS, FEW_STRAYS, RARE = 20, 3, 0.05


class Hints(NamedTuple):
    required: list[str]  # the target first; a row is lost if it has a gap in one of these
    groups: str | None = None
    categories: Collection[str] = ()
    decimal: str | None = None
    dates: str | None = None
    gaps: Collection[str] | None = None


def type_columns(table: Table, hints: Hints) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return columns of floats, datetimes or text, with NaN for gaps, and notes by column."""
    columns = {name: _Column(cells, hints) for name, cells in table.cells.items()}
    cells = pd.DataFrame({name: each.cells for name, each in columns.items()})
    rough = {name: each.cells.map(each.numbers.iloc[:, 0]) for name, each in columns.items()}
    if len(totals := find_totals(cells, pd.DataFrame(rough), hints.required[0])):
        table.notes.append(f"Skipped what sums up other rows: row {listing(totals)}.")
        return type_columns(table._replace(cells=table.cells.drop(index=totals)), hints)
    read = (each.numbers for each in columns.values() if len(each.rows) >= 10)  # not a few 1,2s
    proven = {own.columns[0] for own in read if own.shape[1] == 1 and own.notna().all(axis=None)}
    typed = {name: each.typed(proven, table.delimiter) for name, each in columns.items()}
    return pd.DataFrame(typed), {name: each.note for name, each in columns.items() if each.note}


class _Column:
    """Its `cells`; the `rows` of each distinct one that is no gap; the `numbers` those could be."""

    def __init__(self, cells: pd.Series, hints: Hints) -> None:
        self.name, self.hints, self.note = str(cells.name), hints, ""
        self.is_labels = self.name in (*hints.categories, hints.groups) or cells.dtype == "category"
        self.cells = tidy(cells, hints.gaps or ())
        rows = self.cells.value_counts()
        self.rows = rows[~rows.index.isin(matching(NO_VALUE, rows.index))]
        numbers = read_numbers(self.rows.index)
        self.units, self.numbers = numbers.pop("unit"), self._fitting(numbers, hints.decimal)

    def typed(self, proven: set[str], delimiter: str | None) -> pd.Series:
        if not self.is_labels:
            values = self._amounts(proven, delimiter) if self._most(self.numbers) else self._dates()
            if values is not None and not self._are_labels(values):
                return self.cells.map(self._without_nines(values)).astype(values.dtype)
        is_exact, is_required = self.name in self.hints.categories, self.name in self.hints.required
        labels, self.note = read_labels(self.cells, self.hints.gaps is None, is_exact, is_required)
        return labels

    def _fitting(self, readings: pd.DataFrame, stated: str | None) -> pd.DataFrame:
        """Keep the stated convention, or else those that explain the most rows."""
        explained = self.rows.to_numpy() @ readings.notna().to_numpy()
        if stated and readings.shape[1]:
            return readings[[check_choice("convention", stated, list(readings))]]
        return readings.loc[:, explained == explained.max(initial=0)]

    def _most(self, fitting: pd.DataFrame) -> bool:
        return self.rows[fitting.iloc[:, :1].notna().any(axis=1)].sum() > self.rows.sum() / 2

    def _settled(self, fitting: pd.DataFrame, custom: str | None, option: str) -> pd.Series:
        """Where the conventions that fit disagree, custom decides, or else the user must."""
        doubtful = fitting.index[fitting.min(axis=1) < fitting.max(axis=1)]
        if len(doubtful) and custom not in fitting:
            choices = " or ".join(f"{option} {each}" for each in fitting)
            raise InputError(f"{doubtful[0]!r} in {self.name!r} has two readings; add {choices}")
        return fitting[custom if len(doubtful) else fitting.columns[0]]

    def _dates(self) -> pd.Series | None:
        stated = self.hints.dates
        dates = self._fitting(read_dates(self.rows.index, self.name, stated), stated)
        custom = None if matching(r"\D*\d\d?[-/].*", dates.index) else "day-first"  # as with dots
        return self._settled(dates, custom, "--dates") if self._most(dates) else None

    def _amounts(self, proven: set[str], delimiter: str | None) -> pd.Series | None:
        """Cells such as 1,234 are settled by the other columns, or else by the kind of file."""
        if self._are_slots():
            return None
        first, money = self.numbers.iloc[:, 0], matching(CURRENCY, self.units.value_counts().index)
        doubtful = first[self.numbers.min(axis=1) < self.numbers.max(axis=1)]
        with_commas = matching(".*,.*", doubtful.index)
        may_be_thousands = money or with_commas or first.max() > doubtful.max() or delimiter == ";"
        mark = None if may_be_thousands and delimiter != "," else "."
        if proven:
            mark = min(proven) if len(proven) == 1 and proven != {delimiter} else None
        elif with_commas:
            self.note = f"Read {with_commas[0]!r} in {self.name!r} as thousands; see --decimal."
        values = self._settled(self.numbers, mark, "--decimal")
        has_fractions = (values % 1).any() and values.notna().all()
        is_target = self.name == self.hints.required[0]
        if matching(_CODE, values.index) and not (has_fractions or is_target):
            return None
        # A bare number may stand beside a currency, but 0.45 beside 45% could mean two things.
        commonest = self.rows.groupby(self.units[values.notna()]).sum().idxmax()
        is_usual = self.units.isin([money[0], ""] if money else [commonest])
        return values.where((is_usual | (values == 0)) & np.isfinite(values))

    def _are_slots(self) -> bool:
        """Cells such as 8:30 are lengths of time only if they are many, and all of one form."""
        are_clocks = len(matching(".*:.*", self.rows.index)) > len(self.rows) / 2
        are_few = len(self.rows) <= max(FEW_LABELS, min(MOST_SLOTS, self.rows.sum() / 2))
        return are_clocks and (are_few or self.units.nunique() > 1)

    def _without_nines(self, values: pd.Series) -> pd.Series:
        """A run of nines is a code for no value if nothing else is negative, or near its size."""
        if values.dtype != float or "" in (self.hints.gaps or ()) or self.units.any():
            return values
        code = max(values[values.abs().isin(_NINES)], key=abs, default=0)
        rest = values[values != code]
        are_prices = (rest % 10 == 9).mean() >= 0.5
        is_apart = abs(code) > 4 * rest.abs().max() or code < 0 <= rest.min()
        if rest.nunique() < 2 or are_prices or not is_apart:
            return values
        if self.name in self.hints.required:
            raise InputError(
                f"{code:.0f} in column {self.name!r} could be a number or a gap; add --gaps '' to "
                f"keep those rows, or --gaps {code:.0f} to leave them out"
            )
        self.note = f"Read {code:.0f} in {self.name!r} as a gap; --gaps '' makes it a number."
        return values.mask(values == code)

    def _are_labels(self, values: pd.Series) -> bool:
        """Strays that recur among few values, or are many codes, are labels. Others are slips."""
        rows, strays = self.rows, self.rows[values.isna()]
        if strays.empty:
            return False
        kind = "numbers" if values.dtype == float else "dates"
        is_rare = strays.sum() <= max(1, RARE * rows.sum())
        dressed = rows.index[self.numbers.iloc[:, 0].isna() | (self.units != "")]
        are_many = not is_rare and len(strays) > max(FEW_STRAYS, len(rows) / 10)
        are_codes = (
            are_many and kind == "numbers" and len(matching(_AMOUNT, dressed)) < len(dressed)
        )
        if are_codes or (len(rows) <= FEW_LABELS and (strays.min() > 1 or not is_rare)):
            return True
        row = self.cells.isin(strays.index).idxmax()
        raise InputError(
            f"column {self.name!r} holds {kind} such as {values.first_valid_index()!r}, but row "
            f"{row} has {self.cells[row]!r:.60}; mend it, or see --drop, --categories and --gaps"
        )
