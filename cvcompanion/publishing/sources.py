"""The book's sources as shipped, and a teacher's copy of them."""

import shutil
from pathlib import Path

from cvcompanion.errors import InputError
from cvcompanion.fingerprints import PACKAGE

SOURCE_PATTERNS = (
    "_*.yml",
    "LICENSE*",
    "notebooks/*.py",
    "notebooks/*.ipynb",
    "book/**/*",
    "docs/*",
)
REPORT_CHAPTER = "notebooks/your_own_data.py"


def book_sources() -> Path:
    """Return the folder that holds ``notebooks/``, ``book/``, ``_config.yml`` and ``_toc.yml``."""
    packaged = PACKAGE / "_book"
    return packaged if packaged.is_dir() else PACKAGE.parent


def source_files(folder: Path) -> list[Path]:
    paths = (path for pattern in SOURCE_PATTERNS for path in sorted(folder.glob(pattern)))
    return [path.relative_to(folder) for path in paths if path.is_file()]


def copy_sources(folder: Path) -> None:
    """Copy the sources into ``folder``, or nothing at all if one of them is there already."""
    origin = book_sources()
    if not (origin / "_toc.yml").exists():
        raise InputError("This copy of the package came from a site that withholds its sources.")
    files = source_files(origin)
    for file in files:
        if (folder / file).exists():
            raise InputError(
                f"{folder / file} already exists, so nothing was copied. Choose another folder."
            )
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(origin / file, folder / file)
