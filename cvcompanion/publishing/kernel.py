"""Start a chapter's kernel, and log the files that each cell reads and any deprecations.

This runs as a script, so that nothing is imported before the kernel is ready.
"""

import json
import os
import sys
import warnings
from typing import Any

DEPRECATIONS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
READS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}


def main(log_path: str, *arguments: str) -> None:
    from ipykernel.kernelapp import IPKernelApp

    app: Any = IPKernelApp.instance()
    app.initialize(list(arguments))
    log, seen, show = open(log_path, "a", encoding="utf-8"), set(), warnings.showwarning  # noqa: SIM115

    cells_started: list[Any] = []
    app.shell.events.register("pre_run_cell", cells_started.append)

    def record(kind: str, text: str) -> None:
        if (entry := (kind, text, len(cells_started))) not in seen:
            seen.add(entry)
            print(json.dumps(entry), file=log, flush=True)

    def on_event(event: str, details: tuple) -> None:
        if event in READS and isinstance(details[0], str | bytes | os.PathLike):
            # Python lists a folder to import from it; that is not the chapter's reading.
            if event == "os.listdir" and "importlib" in sys._getframe(1).f_code.co_filename:
                return
            if event != "open" or not details[2] & (os.O_WRONLY | os.O_TRUNC):
                record("read", os.path.abspath(os.fsdecode(details[0])))

    def on_warning(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, DEPRECATIONS):
            record("deprecation", f"{category.__name__}: {message}")
        else:
            show(message, category, *place)

    sys.path.insert(0, "")  # as in Jupyter, a chapter can import the course's modules
    sys.addaudithook(on_event)
    warnings.showwarning = on_warning  # type: ignore[assignment]
    warnings.filterwarnings("default", category=DeprecationWarning, module="cvcompanion")
    # Workers write straight to the cell's stderr.
    os.environ["PYTHONWARNINGS"] = ",".join(f"ignore::{each.__name__}" for each in DEPRECATIONS)
    app.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
