"""Let a student's file import its neighbours, as it would when run in its own project."""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import PathFinder
from itertools import takewhile
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from attention.base.paths import PACKAGE

MODULE = "student_code"
MOST_FOLDERS = 3  # the file's own, and the two above it


def folders_of(file: Path) -> list[str]:
    return [str(folder) for folder in file.resolve().parents[:MOST_FOLDERS]]


def is_neighbour(name: str, file: Path) -> bool:
    """Is this module another of the student's files, rather than a library?"""
    spec = PathFinder.find_spec(name.partition(".")[0], folders_of(file))
    return spec is not None and spec.origin not in (str(PACKAGE / "__init__.py"), str(file.resolve()))


@contextmanager
def as_module(file: Path, nodes: Sequence[ast.AST]) -> Iterator[ModuleType]:
    """An empty module in which to run the file's statements, which are `nodes`."""
    folders = file.resolve().parents
    levels = [x.level for node in nodes for x in ast.walk(node) if isinstance(x, ast.ImportFrom)]
    packages = list(takewhile(lambda x: (x / "__init__.py").exists(), folders))
    depth = min(max(len(packages), *levels, 0), len(folders) - 1)
    # The module is also the root of the student's packages, so their names cannot clash with a library's.
    module = sys.modules[MODULE] = ModuleType(MODULE)
    package = ".".join([MODULE, *(x.name for x in reversed(folders[:depth]))])
    vars(module).update(__file__=str(file), __path__=[str(folders[depth])], __package__=package)
    sys.path += folders_of(file)  # last, so that a file such as random.py cannot hide a library
    if not is_neighbour("attention", file):
        yield module
        return
    # Their own attention.py stands in for this package while the file runs.
    ours, spec = _taken_out(), PathFinder.find_spec("attention", folders_of(file))
    finder: Any = SimpleNamespace(find_spec=lambda name, *_: spec if name == "attention" else None)
    sys.meta_path.insert(0, finder)
    try:
        yield module
    finally:
        sys.meta_path.remove(finder)
        _taken_out()
        sys.modules.update(ours)


def _taken_out() -> dict[str, ModuleType]:
    return {
        name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "attention"
    }
