"""Open the book's notebooks in JupyterLab. Any options are passed on to it.

Run the zip file, or the folder that it unpacks to. The first run installs what the notebooks need
into .venv, in that folder, and changes nothing else.
"""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path


def unpacked(download: Path) -> Path:
    folder = download.with_suffix("")
    with zipfile.ZipFile(download) as archive:
        # A file that is there already may hold a reader's work.
        archive.extractall(folder, [n for n in archive.namelist() if not (folder / n).exists()])
    return folder


def main() -> int:
    if sys.version_info < (3, 13):  # noqa: UP036
        sys.exit("The book needs Python 3.13 or later. This is " + sys.version.split()[0] + ".")
    here = Path(__file__).resolve().parent
    if here.is_file():
        here = unpacked(here)
    python = str(here / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python")
    installed = here / ".venv" / "installed"
    if not installed.exists():
        print("Installing the package and JupyterLab. This takes a few minutes, once.", flush=True)
        venv.create(here / ".venv", with_pip=True, symlinks=os.name != "nt")
        install = [python, "-m", "pip", "install", "-q", "-r", "requirements.txt", "jupyterlab"]
        if subprocess.call(install, cwd=here):
            sys.exit("The installation failed; the cause is above.")
        installed.touch()
    first = "--LabApp.default_url=/lab/tree/" + (here / "first.txt").read_text(encoding="utf-8")
    try:
        return subprocess.call([python, "-m", "jupyterlab", first, *sys.argv[1:]], cwd=here)
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main())
