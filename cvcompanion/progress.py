"""What the user sees of long work: one progress bar, and each warning once."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

_silenced: ContextVar[bool] = ContextVar("silenced", default=False)
Warnings = dict[tuple[type[Warning], str], str]


def progress_bar(total: int, unit: str) -> tqdm:
    """A bar, with the time left, that appears only once the work has lasted two seconds."""
    if _silenced.get() or sys.stderr is None:
        return tqdm(disable=True)
    # A log file keeps every redraw, so it gets few.
    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        total=total, unit=f" {unit}", delay=2, leave=False, mininterval=0.1 if is_live else 5
    )


@contextmanager
def in_background() -> Iterator[Warnings]:
    """Hide progress bars, and collect warnings so that a worker can send them home."""
    collected: Warnings = {}
    token = _silenced.set(True)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield collected
    finally:
        _silenced.reset(token)
    for warning in caught:
        # Solvers quote figures that differ in every split; it is still the same warning.
        wording = re.sub(r"-?\d[\d.e+-]*", "", str(warning.message))
        collected.setdefault((warning.category, wording), str(warning.message))


class WarningRelay:
    """Passes each collected warning on to the user once."""

    def __init__(self) -> None:
        self._seen: set[tuple[type[Warning], str]] = set()

    def pass_on(self, collected: Warnings) -> None:
        for key, message in collected.items():
            if key not in self._seen:
                self._seen.add(key)
                warnings.warn(message, key[0], stacklevel=2)
