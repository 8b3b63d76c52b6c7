"""Read dates, without guessing whether 01/02 is in January or in February."""

import re
import warnings
from collections.abc import Iterable

import pandas as pd

from cvcompanion.errors import InputError

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b")
_UNAMBIGUOUS = re.compile(
    rf"[12]\d{{3}}([-/.]\d\d?[-/.]\d\d?(\b|T)|[-/](0\d|1[0-2])$)"
    rf"|(\w+,? )?(\d\d?\w{{0,2}}[-/. ]+{_MONTH}[-/., ]+\d\d|{_MONTH}[-/. ]+(\d\d?\w*,? )?\d{{4}})",
    re.IGNORECASE,
)


def read_dates(cells: Iterable[object], name: str, order: str | None) -> dict[object, pd.Timestamp]:
    """Return the moment, in UTC, of each cell that is a date."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    year_last = [match for text in texts if (match := _YEAR_LAST.match(text))]
    dates = _parse([text for text in texts if _UNAMBIGUOUS.match(text)], day_first=False)
    if len(year_last) + len(dates) < len(texts) / 2:
        return {}
    day_first = _is_day_first(year_last, name, order)
    # pandas would quietly swap day and month where the chosen order is impossible.
    possible = [match.string for match in year_last if int(match[3 if day_first else 1]) <= 12]
    return dates | _parse(possible, day_first=day_first)


def _is_day_first(matches: list[re.Match[str]], name: str, order: str | None) -> bool:
    if order is not None:
        return order == "day-first"
    if any(int(match[1]) > 12 for match in matches):
        return True
    if any(int(match[3]) > 12 for match in matches):
        return False
    for match in matches:
        if match[2] != "." and int(match[1]) != int(match[3]):
            raise InputError(
                f"{match.string!r} in column {name!r} could be two dates; "
                "add --dates day-first or --dates month-first"
            )
    return True


def _parse(texts: list[str], *, day_first: bool) -> dict[object, pd.Timestamp]:
    if not texts:
        return {}
    with warnings.catch_warnings(action="ignore"):  # the caller reports cells that fail
        moments = pd.to_datetime(
            texts, format="mixed", dayfirst=day_first, utc=True, errors="coerce"
        ).tz_localize(None)
    return {text: moment for text, moment in zip(texts, moments, strict=True) if pd.notna(moment)}
