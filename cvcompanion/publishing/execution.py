"""Run one chapter through papermill, in this interpreter's environment."""

import json
import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from cvcompanion.notebook.outputs import RECORDS
from cvcompanion.publishing.book import BuildError
from cvcompanion.publishing.cells import code_cells, outputs_with, record_of
from cvcompanion.publishing.inputs import files_used, input_digests
from cvcompanion.publishing.parameters import with_parameters

LONGEST_SOCKET_PATH = 100  # in bytes; macOS allows 103, and each channel adds a suffix
SECONDS_TO_START = 300  # a cold import from a network drive, or on a busy machine, can be slow


def _channels(folder: Path) -> dict[str, str]:
    """Socket files in a private folder, where the system allows them.

    Jupyter picks TCP ports a second before the kernel opens them. If another program takes one
    meanwhile, the kernel dies or hangs. Any user of the machine can also read a port's output.
    """
    stem = folder / "kernel"
    fits = os.name == "posix" and len(bytes(stem)) <= LONGEST_SOCKET_PATH
    return {"transport": "ipc", "ip": str(stem)} if fits else {}


def _kernel_manager(log: Path) -> type[AsyncKernelManager]:
    class ThisInterpreter(AsyncKernelManager):
        """Ignores installed kernels, whose ``python3`` may belong to another environment."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options, **_channels(log.parent))

        @property
        def kernel_spec(self) -> KernelSpec:
            launch = [sys.executable, "-P", str(Path(__file__).with_name("kernel.py")), str(log)]
            # Pygments 3 writes out the colour codes in IPython's tracebacks as text.
            plain = ["--log-level=CRITICAL", "--InteractiveShell.colors=nocolor"]
            return KernelSpec(
                argv=[*launch, "-f", "{connection_file}", *plain],
                language="python",
                env={
                    "TQDM_DISABLE": "1",
                    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
                    # The fits are small, and on a busy machine their threads mostly wait.
                    "OMP_NUM_THREADS": "1",
                },
            )

    return ThisInterpreter


def execute_chapter(source: Path, parameters: dict[str, Any]) -> NotebookNode:
    """Run a chapter with the given parameters, and return it with its outputs.

    A cell that raises, warns or writes to stderr is reported as a ``BuildError``. A deprecation
    warning is only recorded, in ``metadata.cvcompanion.deprecations``.
    """
    return execute(with_parameters(source, parameters), source.name)


def execute(notebook: NotebookNode, name: str, *, may_warn: bool = False) -> NotebookNode:
    notebook.metadata.papermill = {"parameters": {}, "environment_variables": {}}
    try:
        with TemporaryDirectory() as folder:
            log = Path(folder, "log.jsonl")
            executed = papermill.execute_notebook(
                notebook,
                None,
                progress_bar=False,
                start_timeout=SECONDS_TO_START,
                kernel_manager_class=_kernel_manager(log),
            )
            logged = list(map(json.loads, log.read_text(encoding="utf-8").splitlines()))
    except papermill.PapermillExecutionError as error:
        traceback = without_colours("\n".join(error.traceback))
        raise BuildError(f"{name} failed in code cell {error.exec_count}:\n{traceback}") from error
    except DeadKernelError as error:
        raise BuildError(f"{name} failed: its kernel died, perhaps out of memory.") from error
    except RuntimeError as error:  # how Jupyter says that a kernel never answered
        raise BuildError(f"{name} did not run: {error}.") from error
    for cell in code_cells(executed):
        warning = "".join(out.text for out in cell.outputs if out.get("name") == "stderr")
        if warning and not may_warn:
            raise BuildError(
                f"{name} gave a warning in code cell {cell.execution_count}:\n"
                f"{cell.source}\n\n{without_colours(warning)}"
            )
    for output in outputs_with(executed.cells, "markdown"):
        # Pages take the prose as it was written, not as it was adapted for Jupyter.
        output.data["text/markdown"] = record_of(output, "markdown")
    reads = [(path, count) for kind, path, count in logged if kind == "read"]
    executed.metadata[RECORDS] = {
        "inputs": input_digests(code_cells(notebook), [path for path, _ in reads]),
        "files": [
            files_used([cell], [path for path, count in reads if count == cell.execution_count])
            for cell in code_cells(executed)
        ],
        "deprecations": sorted({text for kind, text, _ in logged if kind == "deprecation"}),
    }
    return executed


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)
