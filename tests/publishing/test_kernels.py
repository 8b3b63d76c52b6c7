"""Starting a chapter's kernel on a machine that is doing other things."""

import socket
import tempfile
from contextlib import ExitStack

import pytest
from jupyter_client.manager import AsyncKernelManager
from nbformat.v4 import new_code_cell, new_notebook

from cvcompanion.publishing.book import BuildError
from cvcompanion.publishing.cells import KERNEL
from cvcompanion.publishing.execution import execute


def printed_by(code):
    cell = new_code_cell(code, metadata={"tags": []})
    notebook = new_notebook(cells=[cell], metadata={"kernelspec": KERNEL})
    return execute(notebook, "A chapter").cells[-1].outputs[0].text


def test_a_chapter_runs_when_another_program_takes_the_ports_chosen_for_it(monkeypatch):
    choose = AsyncKernelManager.write_connection_file

    def choose_and_lose(manager, **options):
        choose(manager, **options)
        for port in manager.ports if manager.transport == "tcp" else []:
            taken.enter_context(socket.create_server(("127.0.0.1", port)))

    monkeypatch.setattr(AsyncKernelManager, "write_connection_file", choose_and_lose)
    with ExitStack() as taken:
        assert printed_by("print(6 * 7)") == "42\n"


def test_other_users_of_the_machine_cannot_listen_to_a_chapter():
    code = (
        "import ipykernel, pathlib\n"
        "address = pathlib.Path(ipykernel.get_connection_info(unpack=True)['ip'])\n"
        "print(address.is_absolute(), address.parent.stat().st_mode & 0o077)"
    )
    assert printed_by(code) == "True 0\n"


@pytest.mark.parametrize("name", ["my coursé", "scratch" * 20])
def test_a_chapter_runs_whatever_the_temporary_folder_is_called(name, monkeypatch):
    with tempfile.TemporaryDirectory(prefix=name) as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        assert printed_by("print(6 * 7)") == "42\n"


def test_a_kernel_that_cannot_start_is_reported_with_the_chapter(tmp_path, monkeypatch):
    (tmp_path / "ipykernel.py").write_text("raise SystemExit(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(BuildError, match="A chapter did not run: Kernel died"):
        printed_by("print(6 * 7)")


def test_a_kernel_that_dies_is_reported_with_the_chapter():
    with pytest.raises(BuildError, match="A chapter failed: its kernel died"):
        printed_by("import os; os._exit(1)")
