"""Run one chapter through papermill, in this interpreter's environment."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.parameterize import parameterize_notebook

from cvcompanion.notebook.outputs import RECORDS
from cvcompanion.publishing.book import BuildError
from cvcompanion.publishing.cells import code_cells, outputs_with, read_chapter, record_of
from cvcompanion.publishing.inputs import input_digests


def _kernel_manager(log: Path) -> type[AsyncKernelManager]:
    class ThisInterpreter(AsyncKernelManager):
        """Ignores installed kernels, whose ``python3`` may belong to another environment."""

        @property
        def kernel_spec(self) -> KernelSpec:
            launch = [sys.executable, "-P", str(Path(__file__).with_name("kernel.py")), str(log)]
            return KernelSpec(
                argv=[*launch, "-f", "{connection_file}", "--log-level=CRITICAL"],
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
    """Run a percent-format chapter with the given parameters, and return it with its outputs.

    A cell that raises, warns or writes to stderr is reported as a ``BuildError``. A deprecation
    warning is only recorded, in ``metadata.cvcompanion.deprecations``.
    """
    return execute(with_parameters(source, parameters), source.name)


def with_parameters(source: Path, parameters: dict[str, Any]) -> NotebookNode:
    """Read a chapter and add papermill's cell of injected parameters."""
    notebook = read_chapter(source)
    if not parameters:
        return notebook
    notebook.metadata.papermill = {}
    # Papermill would write a tuple as a string; JSON turns it into a list.
    plain = json.loads(json.dumps(parameters, default=str))
    return parameterize_notebook(notebook, plain, comment="This run's settings")


def execute(notebook: NotebookNode, name: str) -> NotebookNode:
    notebook.metadata.papermill = {"parameters": {}, "environment_variables": {}}
    try:
        with TemporaryDirectory() as folder:
            log = Path(folder, "log.jsonl")
            executed = papermill.execute_notebook(
                notebook, None, progress_bar=False, kernel_manager_class=_kernel_manager(log)
            )
            logged = defaultdict(list)
            for kind, text in map(json.loads, log.read_text(encoding="utf-8").splitlines()):
                logged[kind].append(text)
    except papermill.PapermillExecutionError as error:
        traceback = without_colours("\n".join(error.traceback))
        raise BuildError(f"{name} failed in code cell {error.exec_count}:\n{traceback}") from error
    except DeadKernelError as error:
        raise BuildError(f"{name} failed: its kernel died, perhaps out of memory.") from error
    for cell in code_cells(executed):
        warning = "".join(out.text for out in cell.outputs if out.get("name") == "stderr")
        if warning:
            raise BuildError(
                f"{name} gave a warning in code cell {cell.execution_count}:\n"
                f"{cell.source}\n\n{without_colours(warning)}"
            )
    for output in outputs_with(executed.cells, "markdown"):
        # Pages take the prose as it was written, not as it was adapted for Jupyter.
        output.data["text/markdown"] = record_of(output, "markdown")
    executed.metadata[RECORDS] = {
        "inputs": input_digests(notebook, logged["read"]),
        "deprecations": logged["deprecation"],
    }
    return executed


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", text)
