"""Decide whether each column holds numbers, dates or categories.

A convention is a decimal mark, or an order of day, month and year. A column holds numbers or dates
if one explains every cell. If one explains most, the rest are slips, or show that all are labels.
"""

from collections.abc import Collection
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from cvcompanion.checks import check_choice, listing
from cvcompanion.errors import InputError
from cvcompanion.tables.cells import CURRENCY, GAPS, NO_VALUE, matching, read_numbers, tidy
from cvcompanion.tables.dates import read_dates
from cvcompanion.tables.totals import find_totals

_CODE = r"0\d+|\d{16,}"  # as a number it would lose its zeros, or its last digits
_TOTAL = r"(?i)(\S+ ){0,2}(sub-?)?totals?:?"
_AMOUNT = rf"(?i).*(([.,]\d|%|{CURRENCY}).*|\d ?(k|m|bn|[kcm]?[gml]|lbs?))|-?\d+"
# Cells that custom does not settle: commas, money, and dates without dots.
_OPEN = rf".*(\d,\d|{CURRENCY}).*|\D*\d\d?[-/].*"
_NO_ANSWER = {98, 99, 998, 999, 9998, 9999, 99999, 99.9, 99.99, 999.9, 9999.9}
_EVEN_ALONE = {9999, 99999, *(-code for code in _NO_ANSWER)}  # the others are codes if they recur
_GAP_OR_NOT = "{0!r} in column {1!r} could be a value (add --gaps {2}) or a gap (add --gaps {0})"
_TOTAL_OR_NOT = "{!r} in column {!r} could mark totals (delete them) or data (see --categories)"
FEW_LABELS, FEW_STRAYS, RARE, NAMES = 20, 3, 0.05, 1000  # among so many names, one may be "Total"
MOST_GAPS = 0.2  # a word that takes more of the rows than this may be a class


class Hints(NamedTuple):
    required: list[str]  # the target first; a row is lost if it has a gap in one of these
    groups: str | None = None
    categories: Collection[str] = ()
    decimal: str | None = None
    dates: str | None = None
    gaps: Collection[str] = ()
    delimiter: str = ""


def type_columns(table: pd.DataFrame, hints: Hints) -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """Return columns of floats, datetimes or text, with NaN for gaps, and notes by column."""
    cells = table.apply(tidy, gaps=hints.gaps)
    labels = {*hints.categories, hints.groups, *table.select_dtypes("category")}
    readings = {name: _readings(cells[name], hints) for name in cells if name not in labels}
    sound = (own for own in readings.values() if len(own) >= 10 and own.notna().all(axis=None))
    proven = {own.columns[0] for own in sound if own.shape[1] == 1}
    settled = {n: _settled(r, n, proven, hints.delimiter) for n, r in readings.items() if r.size}
    typed = {name: cells[name].map(values) for name, values in settled.items()}
    parsed, target = pd.DataFrame(typed, cells.index), hints.required[0]
    # Units, or a survey's questions, are strays in the first rows and nowhere else.
    strays = (parsed[n].isna() & cells[n].isin(settled[n].index) for n in typed)
    is_blank = len(typed) > 1 and parsed.iloc[0].isna().all()
    is_header = is_blank and any(own.iloc[0] and not own.iloc[3:].any() for own in strays)
    if len(rows := cells.index[:1] if is_header else find_totals(cells, parsed, target)):
        rest, remarks = type_columns(table.drop(index=rows), hints)
        what = "more of the header" if is_header else "what sums up other rows"
        return rest, [("", f"Skipped {what}: row {listing(rows)}."), *remarks]
    notes = {}
    for name, own in cells.items():
        if name not in typed or _are_labels(own[own.isin(readings[name].index)], typed[name]):
            typed[name], notes[name] = _read_labels(own, hints)
    return pd.DataFrame(typed)[list(cells)], list(notes.items())


def _readings(cells: pd.Series, hints: Hints) -> pd.DataFrame:
    """Each distinct cell's value under each convention that fits. Labels have none."""
    rows = cells.value_counts()
    rows = rows[~rows.index.isin(matching(NO_VALUE, rows.index))]
    numbers = read_numbers(rows.index)
    units, numbers = numbers.pop("unit"), _fitting(numbers, rows, hints.decimal)
    if numbers.empty:
        return _fitting(read_dates(rows.index, str(cells.name), hints.dates), rows, hints.dates)
    values = numbers.iloc[:, 0]
    are_amounts = cells.name == hints.required[0] or ((values % 1).any() and values.notna().all())
    if matching(_CODE, rows.index) and not are_amounts:
        return pd.DataFrame()
    is_code = (values.isin({-8, -9, *_NO_ANSWER}) & (rows > 1)) | values.isin(_EVEN_ALONE)
    low, high = values[~is_code].agg(["min", "max"])  # a code lies far outside these
    is_code &= values.lt(0 if low >= 0 else 2 * low - high) | values.gt(3 * high - 2 * low)
    if (is_code & (units == "")).any() and "" not in hints.gaps:
        raise InputError(_GAP_OR_NOT.format(is_code.idxmax(), cells.name, "'' NA"))
    # A bare number may stand beside a currency, but 0.45 beside 45% could mean two things.
    ranked = rows.groupby(units[values.notna()]).sum().sort_values(ascending=False).index
    usual = [*money[:1], ""] if (money := matching(CURRENCY, ranked)) else ranked[:1]
    return numbers[(units.isin(usual) | (values == 0)) & np.isfinite(values)].reindex(rows.index)


def _fitting(readings: pd.DataFrame, rows: pd.Series, stated: str | None) -> pd.DataFrame:
    """Keep the conventions that explain the most rows, if over half, or all but a few words."""
    if stated and not readings.empty:
        readings = readings[[check_choice("convention", stated, list(readings))]]
    explained, n_values = rows.to_numpy() @ readings.notna().to_numpy(), readings.count().to_numpy()
    is_enough = (explained > rows.sum() / 2) | (n_values > max(FEW_LABELS, len(rows) - FEW_STRAYS))
    return readings.loc[:, (explained == explained.max(initial=0)) & is_enough]


def _settled(fitting: pd.DataFrame, name: str, proven: set[str], delimiter: str) -> pd.Series:
    """Where conventions disagree, the other columns decide, or else custom, or else the user."""
    doubtful = fitting.index[fitting.min(axis=1) < fitting.max(axis=1)]
    backed = (proven | {"."} if delimiter == "," else proven).intersection(fitting)
    # 1.234 may be thousands where semicolons are the custom, or if it stands beside 987.
    is_large = "," in fitting and (delimiter == ";" or fitting.iloc[:, 0].idxmax() not in doubtful)
    is_open = backed or is_large or matching(_OPEN, fitting.index)
    if len(doubtful) and len(backed) != 1 and is_open:
        choices = " or ".join(f"--{'decimal' if c in '.,' else 'dates'} {c}" for c in fitting)
        raise InputError(f"{doubtful[0]!r} in {name!r} has two readings; add {choices}")
    return fitting[min(backed, default=fitting.columns[0])]


def _are_labels(cells: pd.Series, values: pd.Series) -> bool:
    """Strays that recur among few values, or are many codes, are labels. Others are slips."""
    if (strays := cells[values.isna()]).empty:
        return False
    is_rare, distinct = len(strays) <= max(1, RARE * len(cells)), strays.unique()
    are_many = not is_rare and len(distinct) > max(FEW_STRAYS, cells.nunique() / 10)
    are_codes = values.dtype == float and len(matching(_AMOUNT, distinct)) < len(distinct)
    recur = strays.duplicated(keep=False).all() or not is_rare
    if (are_many and are_codes) or (recur and cells.nunique() <= FEW_LABELS):
        return True
    kind, usual = "numbers" if values.dtype == float else "dates", cells[values.notna()].iloc[0]
    raise InputError(
        f"column {cells.name!r} holds {kind} such as {usual!r}, but row {strays.index[0]} has "
        f"{strays.iloc[0]!r:.60}; mend it, or see --drop, --categories and --gaps"
    )


def _read_labels(cells: pd.Series, hints: Hints) -> tuple[pd.Series, str]:
    """Return each row's label, and a note. In a predictor, the gaps are a category too."""
    texts = {c: c if isinstance(c, str) else repr(c).removesuffix(".0") for c in cells.unique()}
    cells, name = cells.map(texts), cells.name
    rows = cells.value_counts()
    gaps = matching(GAPS, rows.index) if not matching(r"\D*", hints.gaps) else []
    is_code = "NA" in gaps and len(matching("[A-Z]{2}", rows.index)) > 1
    if name in hints.required and (is_code or rows[gaps].sum() > MOST_GAPS * len(cells)):
        raise InputError(_GAP_OR_NOT.format(gaps[0], name, "''"))
    labels = [label for label in rows.index if label and (is_code or label not in gaps)]
    # "North" and "north" are one word, and get the commoner spelling. "AA" and "Aa" are codes.
    keys = [normalize("NFKC", label).casefold().removesuffix(".") for label in labels]
    usual = dict(zip(keys[::-1], labels[::-1], strict=True))
    merged = {label: usual[key] for label, key in zip(labels, keys, strict=True)}
    others, note = [label for label in labels if merged[label] != label], ""
    if cells.iloc[0] and 1 < len(labels) == rows[labels].sum() < len(cells) / 2:
        note = f"{name!r} gives each label once. If one stands for the rows below it, fill them in."
    if name not in hints.categories and len(labels) < NAMES and (sums := matching(_TOTAL, labels)):
        raise InputError(_TOTAL_OR_NOT.format(sums[0], name))
    if others and name not in hints.categories:
        pair = f"{others[0]!r} and {merged[others[0]]!r} in column {name!r}"
        has_words = any(len(set(filter(str.isalpha, key))) > 2 for key in usual)
        is_plain = all(t in (t.lower(), t.upper(), t.title(), t.capitalize()) for t in others)
        if has_words and is_plain:
            return cells.map(merged).astype(object), f"{pair} count as one; see --categories."
        if name in hints.required:
            raise InputError(f"{pair} could be one label or two; --categories keeps them apart")
        note = f"{pair} are kept apart. If they are one label, mend the file."
    return cells.astype(object).where(cells.isin(labels)), note
