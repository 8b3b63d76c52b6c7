"""What the user sees of long work: one progress bar, and each warning once."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any

from tqdm import tqdm

Warnings = dict[tuple[type[Warning], str], str]
_silenced: ContextVar[bool] = ContextVar("silenced", default=False)
_collected: ContextVar[Warnings | None] = ContextVar("collected", default=None)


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
def _diverting_warnings() -> Iterator[None]:
    """Send a warning to its own thread's collection, and show it if the thread has none."""
    with warnings.catch_warnings(action="always"):
        show = warnings.showwarning

        def divert(message: Warning | str, category: type[Warning], *place: Any) -> None:
            collected = _collected.get()
            if collected is None:
                show(message, category, *place)
            else:
                # Solvers quote figures that differ in every split; it is still the same warning.
                wording = re.sub(r"-?\d[\d.e+-]*", "", str(message))
                collected.setdefault((category, wording), str(message))

        warnings.showwarning = divert  # type: ignore[assignment]
        yield


class _Diversion:
    """The first thread in starts diverting warnings, and the last one out stops.

    If each saved and restored the filters, one that came in second could restore ours for good.
    """

    lock, active, n_threads = Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.n_threads:
                self.active.enter_context(_diverting_warnings())
            self.n_threads += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.n_threads -= 1
            if not self.n_threads:
                self.active.close()


_DIVERSION = _Diversion()


@contextmanager
def in_background() -> Iterator[Warnings]:
    """Hide progress bars, and collect warnings so that a worker can send them home."""
    token = _silenced.set(True)
    try:
        with collecting_warnings() as collected:
            yield collected
    finally:
        _silenced.reset(token)


@contextmanager
def collecting_warnings() -> Iterator[Warnings]:
    collected: Warnings = {}
    token = _collected.set(collected)
    try:
        with _DIVERSION:
            yield collected
    finally:
        _collected.reset(token)


def pass_on(collected: Warnings) -> None:
    """Call this once the workers have ended, when the user's own filters are in force again."""
    for (category, _), message in collected.items():
        warnings.warn(message, category, stacklevel=2)
