"""Keep a benchmark's finished parts, for as long as the code that made them is unchanged."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from cvcompanion.fingerprints import fingerprint

FOLDER = Path("_build/benchmarks")


def saved(job: Callable[..., pd.DataFrame], *arguments: Any) -> pd.DataFrame:
    key = fingerprint((job, arguments))
    path = FOLDER / f"{key}.pkl"
    if key and path.exists():
        return pd.read_pickle(path)
    result = job(*arguments)
    FOLDER.mkdir(parents=True, exist_ok=True)
    result.to_pickle(path)
    return result
