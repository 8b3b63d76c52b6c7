"""Read numbers as people write them: 1,234.5 and 1.234,5, $40, (12), 7 kg."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_BEYOND_DOUBT = re.compile(r"-?\d+(\.\d\d?|\.\d{4,})?")
_DRESSED = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF|) ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+|)(?P<last_sign>-?)"
    r" ?(?P<unit>[%$€£¥₹]|(?:[^\W\d]|[°/]){1,8}[23]?|)"
)
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{grouping}' ]\d{{2,3}})*[{grouping}' ]\d{{3}})({point}\d*)?"
    )
    for mark, point, grouping in [(".", r"\.", ","), (",", ",", ".")]
}
_TYPOGRAPHY = str.maketrans("−–’", "--'")


def read_numbers(cells: Iterable[object], decimal: str) -> dict[object, float]:
    """Return the value of each cell that is a number under this decimal mark.

    Only the commonest unit counts, so that 3 kg and 3 lb never become the same number.
    """
    readings = {cell: reading for cell in cells if (reading := _read(cell, decimal))}
    units = Counter(unit for _, unit in readings.values() if unit)
    usual = max(units, key=units.__getitem__, default="")
    # Among bare numbers, a lone "12k" or "1O" is a slip and not a unit.
    if usual.isalpha() and units[usual] <= len(readings) / 2:
        usual = ""
    return {cell: value for cell, (value, unit) in readings.items() if unit in ("", usual)}


def _read(cell: object, decimal: str) -> tuple[float, str] | None:
    if isinstance(cell, float):
        return cell, ""
    text = str(cell)
    if _BEYOND_DOUBT.fullmatch(text):  # most cells are; the rest of this function is slower
        return None if decimal == "," and "." in text else (float(text), "")
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return float(text), ""
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    parts = _DRESSED.fullmatch(text)
    if not parts or not _DIGITS[decimal].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", parts["digits"]).replace(",", ".")
    sign = "-" if "-" in parts.group("sign", "late_sign", "last_sign") else ""
    return float(sign + digits + parts["exponent"]), parts["currency"] + parts["unit"]
