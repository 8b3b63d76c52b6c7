"""Read numbers as people write them: 1,234.5 and 1.234,5, $40, (12), 7 kg."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

CURRENCY = r"[A-Z]{0,2}[$€£¥₹]|Rs\.?|USD|EUR|GBP|CHF"
_PLAIN = re.compile(r"-?\d+(\.\d\d?|\.\d{4,})?([eE][-+]\d+)?|-?0\.\d+")
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{CURRENCY}|) ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+|)(?P<last_sign>-?)"
    r" ?(?P<unit>[%$€£¥₹]|(?:[^\W\d_]|[°/]|(?<=[a-z])[. ]){1,8}(?:(?<=[mt])[23])?|)"
)
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(\{mark}\d*)?")
    for mark, group in [(".", ","), (",", ".")]
}
_TYPOGRAPHY = str.maketrans("−–’", "--'")


def read_numbers(cells: Collection[object]) -> pd.DataFrame:
    """Each cell's value under the decimal marks "." and ",", or NaN, and its "unit"."""
    table = pd.DataFrame(map(_read, cells), pd.Index(cells, object), [".", ",", "unit"])
    if 1 < len(table) <= 20 and all(str(cell).endswith("-") for cell in cells):
        table[[".", ","]] = np.nan  # bands such as "50-", and not an accountant's minus
    return table.astype({".": float, ",": float})


def _read(cell: object) -> tuple[float, float, str]:
    if not isinstance(cell, str):
        return float(cell), float(cell), ""  # type: ignore[arg-type]
    if _PLAIN.fullmatch(cell):  # most cells are; the rest of this function is slower
        return float(cell), np.nan if "." in cell else float(cell), ""
    text = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return np.inf, np.inf, ""
    parts = _DRESSED.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", text))
    if not parts:
        return np.nan, np.nan, ""
    sign = "-" if "-" in parts.group("sign", "late_sign", "last_sign") else ""

    def value(mark: str) -> float:
        digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
        is_valid = _DIGITS[mark].fullmatch(parts["digits"])
        return float(sign + digits + parts["exponent"]) if is_valid else np.nan

    return value("."), value(","), parts["currency"] + re.sub(r"(?<=\w\w\w)s$", "", parts["unit"])
