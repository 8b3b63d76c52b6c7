"""Read dates, without guessing whether 01/02 is in January or in February."""

import re
from datetime import date

import numpy as np
import pandas as pd

from cvcompanion.errors import InputError

_MONTHS = "january february march april may june july august september october november december"
_NAMES = {name[:n]: str(i) for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, None)}
_NAMES |= {"q1": "1", "q2": "4", "q3": "7", "q4": "10"}
_DAY, _MONTH, _NAME = r"(?P<d>\d\d?)(st|nd|rd|th)?", r"(?P<m>\d\d?)", f"(?P<m>{'|'.join(_NAMES)})"
_YEAR, _FULL_YEAR, _GAP = r"(?P<y>[12]\d{3}|\d\d)", r"(?P<y>[12]\d{3})", "[-/., ]+"
_TIME = r"(,?[ t]+(?P<time>\d\d?:\d\d.*))?"
# Only the first leaves the order of day and month open.
_FORMS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)\w*,? )?(?:{form}){_TIME}")
    for form in [
        rf"(?!\d\.\d\d?\.\d\d$){_DAY}(?P<mark>[-/.]){_MONTH}(?P=mark){_YEAR}",
        rf"{_FULL_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
        rf"{_DAY}(?:{_GAP})?{_NAME}(?:{_GAP})?{_YEAR}",
        rf"{_NAME}{_GAP}({_DAY}{_GAP})?{_FULL_YEAR}",
        rf"{_MONTH}[-/]{_FULL_YEAR}",
        rf"{_FULL_YEAR}[-/]{_MONTH}",
        rf"{_FULL_YEAR}[-/ ]?{_NAME}",
    ]
]
FEWEST_UNUSED_YEARS = 20  # of a hundred, to show where a century turns


def read_dates(cells: pd.Index, name: str, order: str | None) -> pd.Series:
    """Return the moment, in UTC, of each distinct cell, or NaT."""
    found = (next(filter(None, (f.fullmatch(str(c).lower()) for f in _FORMS)), None) for c in cells)
    columns = ["y", "m", "d", "mark", "time"]
    parts = pd.DataFrame([match.groupdict() if match else {} for match in found], cells, columns)
    if parts.y.count() < len(cells) / 2:
        return pd.Series(pd.NaT, cells, "datetime64[us]")
    year, month, day = (parts[key].map(lambda v: _NAMES.get(v, v)).astype(float) for key in "ymd")
    is_open = parts["mark"].notna()
    if parts.d.isna().all() and (month == (year + 1) % 100)[year.notna()].all():
        year *= np.nan  # seasons, such as 2010-11
    is_short = (parts["mark"] == "-") & (year < 100)
    if (
        order is None
        and is_short.any()
        and year[is_short].max() <= 31
        and month[is_short].max() <= 12
    ):
        raise InputError(
            f"{cells[is_short.argmax()]!r} in column {name!r} may start with its year; see --dates"
        )
    if order == "year-first":
        day, year = day.mask(is_short, year), year.mask(is_short, day)
    if order is None and not (day[is_open] > 12).any():
        doubtful = is_open & (day != month) & (parts["mark"] != ".")
        if (month[is_open] > 12).any():
            order = "month-first"
        elif doubtful.any():
            raise InputError(
                f"{cells[doubtful.argmax()]!r} in column {name!r} could be two dates; "
                "add --dates day-first or --dates month-first"
            )
    if order == "month-first":
        day, month = day.mask(is_open, month), month.mask(is_open, day)
    fields = {"year": _with_century(year, name), "month": month, "day": day.fillna(1)}
    days = pd.to_datetime(pd.DataFrame(fields), errors="coerce")
    clock = "2000-01-01 " + parts.time.astype(object).fillna("00:00").astype(str).str.upper()
    clock = pd.to_datetime(clock, format="mixed", utc=True, errors="coerce")
    return days + (clock - pd.Timestamp("2000-01-01", tz="UTC"))


def _with_century(years: pd.Series, name: str) -> pd.Series:
    """Two-digit years form one stretch, which ends at their longest gap and not far from now."""
    short = np.unique(years[years < 100])
    if not len(short):
        return years
    unused = np.diff(short, append=short[0] + 100)
    if unused.max() < FEWEST_UNUSED_YEARS:
        raise InputError(
            f"the years in column {name!r} could be in two centuries; write four digits"
        )
    horizon = date.today().year + 10
    last = horizon - (horizon - short[unused.argmax()]) % 100
    return years.mask(years < 100, last - (last - years) % 100)
