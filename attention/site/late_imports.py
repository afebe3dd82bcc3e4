"""In Pyodide, Python starts with only the modules that a typed sentence needs. The others come in parts.

Importing one of those stops the call, web/python/worker.js downloads its part, and the call is made again.
That is safe because an answer depends on its request alone.

This file stands beside the `attention` package there, because it must run before that imports NumPy.
"""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

INDEX = "late_imports.json"  # written by site/compiling.py: each module's archive and file
LAPACK = "numpy.linalg._umath_linalg"  # NumPy imports it at once, but only its solvers use it


class PartNeeded(BaseException):
    """Not an ImportError, which a library would take to mean that it must do without the module for good."""


class LateImports:
    """A finder for sys.meta_path. It must come first, since half of a package may be here already."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, tuple[str, str]] = json.loads((folder / INDEX).read_bytes())

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        part, file = self.modules[name]
        if not (self.folder / file).exists():
            raise PartNeeded(part)
        return spec_from_file_location(name, self.folder / file)


class Deferred(ModuleType):
    """Stands in for a module until something in it is used."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


def defer_lapack() -> None:
    sys.modules[LAPACK] = Deferred(LAPACK)


def install(folder: str) -> None:
    defer_lapack()
    sys.meta_path.insert(0, LateImports(Path(folder)))


def attempt(function: Callable[..., str], *arguments: object) -> str:
    """The function's JSON, or else JSON that names the `part` which it needs."""
    try:
        return function(*arguments)
    except PartNeeded as needed:
        return json.dumps({"part": str(needed)})
