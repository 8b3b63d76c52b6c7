"""Tell labels and gaps apart, without joining or losing real values."""

from unicodedata import normalize

import pandas as pd

from cvcompanion.errors import InputError
from cvcompanion.tables.cells import GAPS, matching

MOST_GAPS = 0.2  # a word that takes more of the rows than this may be a class


def read_labels(
    cells: pd.Series, guess_gaps: bool, is_exact: bool, is_required: bool
) -> tuple[pd.Series, str]:
    """Return each row's label, and a note. In a predictor, the gaps are a category too."""
    texts = {c: c if isinstance(c, str) else repr(c).removesuffix(".0") for c in cells.unique()}
    cells, name = cells.map(texts), cells.name
    rows = cells.value_counts()
    gaps = matching(GAPS, rows.index) if guess_gaps else []
    is_code = "NA" in gaps and len(matching("[A-Z]{2}", rows.index)) > 1
    if is_required and (is_code or rows[gaps].sum() > MOST_GAPS * len(cells)):
        advice = f"add --gaps '' to keep it, or --gaps {gaps[0]!r} to make it a gap"
        raise InputError(f"{gaps[0]!r} in column {name!r} could be a value or a gap; {advice}")
    labels = [label for label in rows.index if label and (is_code or label not in gaps)]
    # "North" and "north" are one word, and get the commoner spelling. "AA" and "Aa" are codes.
    keys = [normalize("NFKC", label).casefold().removesuffix(".") for label in labels]
    usual: dict[str, str] = {}
    merged = dict(zip(labels, map(usual.setdefault, keys, labels), strict=True))
    others, note = [label for label in labels if merged[label] != label], ""
    if cells.iloc[0] and 1 < len(labels) == rows[labels].sum() < len(cells) / 2:
        note = f"{name!r} gives each label once. If one stands for the rows below it, fill them in."
    if others and not is_exact:
        pair = f"{others[0]!r} and {merged[others[0]]!r} in column {name!r}"
        has_words = any(len(set(filter(str.isalpha, key))) > 2 for key in usual)
        is_plain = all(t in (t.lower(), t.upper(), t.title(), t.capitalize()) for t in others)
        if has_words and is_plain:
            return cells.map(merged).astype(object), f"{pair} count as one; see --categories."
        if is_required:
            raise InputError(f"{pair} could be one label or two; --categories keeps them apart")
        note = f"{pair} are kept apart. If they are one label, mend the file."
    return cells.astype(object).where(cells.isin(labels)), note
