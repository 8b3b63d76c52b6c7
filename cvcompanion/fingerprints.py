"""Digests of files and of live objects, by which saved work is known to be current."""

import dis
import hashlib
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher

PACKAGE = Path(__file__).resolve().parent
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba")
# Nothing is computed in these parts of the package, so editing them changes no result.
_NOT_COMPUTING = {"publishing", "cli", "_book"}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def package_digest() -> str:
    """Of the package's source, and the versions of the libraries that it computes with."""
    sources = [
        file_digest(path)
        for path in sorted(PACKAGE.rglob("*.py"))
        if path.relative_to(PACKAGE).parts[0] not in _NOT_COMPUTING
    ]
    return digest(repr([sources, [version(name) for name in LIBRARIES]]).encode())


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python, to an installed library or to this package."""
    return path.startswith(_installed_folders())


@cache
def _installed_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return tuple(f"{folder}{os.sep}" for folder in [*folders, PACKAGE])


def fingerprint(value: Any) -> str | None:
    """Changes with the data in ``value``, and with any of the user's code that it can reach.

    None if it reaches something that cannot be examined, such as an open file.
    """
    try:
        return _CodeHasher().hash((value, package_digest()))
    except Exception:
        return None


class _CodeHasher(NumpyHasher):
    """Pickling only names a function or a class. This looks inside the user's own."""

    def __init__(self) -> None:
        super().__init__()
        self._opened: dict[int, Any] = {}

    def save(self, obj: Any) -> None:
        if isinstance(obj, CodeType):
            obj = (obj.co_code, obj.co_names, obj.co_consts)
        elif isinstance(obj, FunctionType | type | ModuleType):
            obj = self._contents(obj)
        elif isinstance(obj, property):
            obj = (obj.fget,)
        elif callable(obj) and "__wrapped__" in dir(obj):  # such as a cached or compiled function
            obj = (obj.__wrapped__,)
        elif isinstance(obj, classmethod):
            obj = (obj.__func__,)
        super().save(obj)

    def _contents(self, obj: Any) -> tuple:
        module = obj if isinstance(obj, ModuleType) else sys.modules.get(obj.__module__)
        home = getattr(module, "__name__", "__main__")
        name = (home, getattr(obj, "__qualname__", ""))
        if id(obj) in self._opened:
            return name
        self._opened[id(obj)] = obj
        path = getattr(module, "__file__", None)
        if home != "__main__" and (path is None or is_installed(path)):
            return *name, str(getattr(sys.modules.get(home.partition(".")[0]), "__version__", ""))
        if isinstance(obj, FunctionType):
            used = [obj.__globals__.get(each) for each in _global_names(obj.__code__)]
            cells = [cell.cell_contents for cell in obj.__closure__ or ()]
            return obj.__code__, obj.__defaults__, obj.__kwdefaults__, cells, used
        members = [
            (key, value)
            for key, value in vars(obj).items()
            if isinstance(value, FunctionType) or not key.startswith(("__", "_abc", "set_"))
        ]
        return *name, getattr(obj, "__bases__", ()), members


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
