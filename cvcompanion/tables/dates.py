"""Read dates, under each order of day, month and year."""

import re
from datetime import date

import numpy as np
import pandas as pd

from cvcompanion.errors import InputError

_MONTHS = "january february march april may june july august september october november december"
_NAMES = {name[:n]: str(i) for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, None)}
_NAMES |= {"q1": "1", "q2": "4", "q3": "7", "q4": "10"}
_DAY, _MONTH, _NAME = r"(?P<d>\d\d?)(st|nd|rd|th)?", r"(?P<m>\d\d?)", f"(?P<m>{'|'.join(_NAMES)})"
_YEAR, _FULL_YEAR, _GAP = r"(?P<y>[12]\d{3}|\d\d)", r"(?P<y>[12]\d{3})", "[-/., ]"
_WEEKDAY, _TIME = r"((mon|tue|wed|thu|fri|sat|sun)\w*,? )?", r"(,?[ t:]+(?P<time>\d\d?:\d\d.*))?"
_FORMS = [  # only the first leaves the order open
    rf"(?!\d\.\d\d?\.\d\d$){_DAY}(?P<mark>[-/.]){_MONTH}(?P=mark){_YEAR}",
    rf"(?!\d+\.\d+$){_FULL_YEAR}[-/.年]{_MONTH}([-/.月]{_DAY})?[月日]?",
    rf"{_DAY}{_GAP}*{_NAME}{_GAP}*{_YEAR}",
    rf"{_NAME}{_GAP}+({_DAY}{_GAP}+)?{_FULL_YEAR}",
    rf"{_MONTH}[-/]{_FULL_YEAR}",
    rf"{_FULL_YEAR}[-/ ]?{_NAME}",
]
_DATES = [re.compile(_WEEKDAY + form + _TIME) for form in _FORMS]
FEWEST_UNUSED_YEARS = 20  # of a hundred, to show where a century turns


def read_dates(cells: pd.Index, name: str, stated: str | None) -> pd.DataFrame:
    """Each distinct cell's moment in UTC, or NaT, in a column for each order."""
    found = (next(filter(None, (f.fullmatch(str(c).lower()) for f in _DATES)), None) for c in cells)
    parts = [match.groupdict() if match else {} for match in found]
    table = pd.DataFrame(parts, cells, ["y", "m", "d", "mark", "time"], object)
    y, m, d = (table[key].map(lambda part: _NAMES.get(part, part)).astype(float) for key in "ymd")
    are_seasons = d.isna().all() and (m == (y + 1) % 100)[y.notna()].all()  # such as 2010-11
    if y.count() < len(cells) / 2 or are_seasons:
        return pd.DataFrame(index=cells)
    is_open = table["mark"].notna()
    is_short = is_open & (y < 100) & ((table["mark"] == "-") | (stated == "year-first"))
    orders = {
        "day-first": (y, m, d.fillna(1)),
        "month-first": (y, m.mask(is_open, d), d.mask(is_open, m).fillna(1)),
    }
    if stated == "year-first" or (is_short & (d > 31)).any():
        orders["year-first"] = y.mask(is_short, d), m, d.mask(is_short, y).fillna(1)
    elif not stated and y[is_short].max() <= 31 and m[is_short].max() <= 12:
        raise InputError(f"{is_short.idxmax()!r} in {name!r} may start with its year; see --dates")
    clock = ("2000-01-01 " + table.time.map(str.upper, "ignore").astype("string")).fillna("2000")
    clock = pd.to_datetime(clock, format="mixed", utc=True, errors="coerce")
    since_midnight = clock - pd.Timestamp("2000", tz="UTC")
    return pd.DataFrame({k: _days(*fields, name) + since_midnight for k, fields in orders.items()})


def _days(year: pd.Series, month: pd.Series, day: pd.Series, name: str) -> pd.Series:
    """Two-digit years form one stretch, which ends at their longest gap and not far from now."""
    if len(short := np.unique(year[year < 100])):
        unused, horizon = np.diff(short, append=short[0] + 100), date.today().year + 10
        if unused.max() < FEWEST_UNUSED_YEARS:
            raise InputError(f"the years in {name!r} could be in two centuries; write four digits")
        last = horizon - (horizon - short[unused.argmax()]) % 100
        year = year.mask(year < 100, last - (last - year) % 100)
    return pd.to_datetime({"year": year, "month": month, "day": day}, errors="coerce")
