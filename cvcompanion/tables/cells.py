"""What a cell may mean: no value, or a number as people write it: 1.234,5, $40, (12), 7 kg."""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

GAPS = r"(?i)#?n/?a|#[a-z/0]+[!?]|<na>|nan|nat|null|\?|\\n"
NO_VALUE = rf"{GAPS}|[-–—.:]{{0,2}}|#nv|none|missing|unknown|n\.a\."  # some can be labels too
CURRENCY = r"[A-Z]{0,2}[$€£¥₹]|Rs\.?|USD|EUR|GBP|CHF"
_PLAIN = re.compile(r"-?\d+(\.\d\d?|\.\d{4,})?([eE][-+]\d+)?|-?0\.\d+")
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY}|) ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+|)(?P<last_sign>-?)"
    r" ?(?P<unit>[%$€£¥₹]|(?![. ])(?:[^\W\d_]|[°/. ]){1,8}(?:(?<=[mt])[23])?|)"
)
_BRACKETED, _DASH = re.compile(r"^(\D*)\((.*)\)$"), re.compile(rf"({CURRENCY}) ?-|- ?({CURRENCY})")
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(\{mark}\d*)?")
    for mark, group in [(".", ","), (",", ".")]
}


def matching(pattern: str, cells: Iterable[object]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str) and re.fullmatch(pattern, cell)]


def tidy(column: pd.Series, gaps: Collection[str]) -> pd.Series:
    """Keep the numbers that the file itself typed, make the rest text, and blank out the gaps."""

    def one(cell: Any) -> float | str:
        cell = cell.total_seconds() if isinstance(cell, timedelta) else cell
        is_number = isinstance(cell, float | Decimal) or (type(cell) is int and abs(cell) < 2**53)
        return float(cell) if is_number else " ".join(normalize("NFC", str(cell)).split())

    is_nested = not all(map(pd.api.types.is_hashable, column.dropna().head(100)))
    codes, distinct = pd.factorize(column.map(str, "ignore") if is_nested else column)
    tidied = np.array([*map(one, distinct.tolist()), ""], object)
    if gaps:
        is_stated = read_numbers(tidied)["."].isin(read_numbers(list(gaps))["."].dropna())
        tidied[is_stated | is_stated.index.isin(gaps)] = ""
    return pd.Series(tidied[codes], column.index, object, column.name)


def read_numbers(cells: Collection[object]) -> pd.DataFrame:
    """Each cell's value under the decimal marks "." and ",", or NaN, and its "unit"."""
    table = pd.DataFrame(map(_read, cells), pd.Index(cells, object), [".", ",", "unit"])
    if 1 < len(table) <= 20 and all(str(cell).endswith("-") for cell in cells):
        table[[".", ","]] = np.nan  # bands such as "50-", and not an accountant's minus
    return table.astype({".": float, ",": float})


def _read(cell: Any) -> tuple[float, float, str]:
    if not isinstance(cell, str):
        return float(cell), float(cell), ""
    if _PLAIN.fullmatch(cell):  # most cells are; the rest of this function is slower
        return float(cell), np.nan if "." in cell else float(cell), ""
    text = normalize("NFKC", cell).replace("−", "-").replace("–", "-").replace("’", "'")
    # Accountants write a negative amount in brackets, and zero as a dash beside the currency.
    text = text.replace("-", "0") if _DASH.fullmatch(text) else _BRACKETED.sub(r"\1-\2", text)
    if not (parts := _DRESSED.fullmatch(text)):
        return np.nan, np.nan, ""
    sign = "-" if "-" in parts.group("sign", "late_sign", "last_sign") else ""

    def value(mark: str) -> float:
        digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
        is_valid = _DIGITS[mark].fullmatch(parts["digits"])
        return float(sign + digits + parts["exponent"]) if is_valid else np.nan

    return value("."), value(","), parts["currency"] + re.sub(r"(?<=\w\w\w)s$", "", parts["unit"])
