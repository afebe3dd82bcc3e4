"""Attention in plain NumPy. The names below are the public interface; docs/library.md describes them."""

from importlib import import_module
from typing import TYPE_CHECKING

from attention import masks, positions, pretrained
from attention.core import attend
from attention.errors import InputError
from attention.inputs.tokens import tokenize
from attention.layer import multi_head
from attention.practice.check import check

if TYPE_CHECKING:
    from attention.board.show import show
    from attention.inputs.matrices import parse_matrix
    from attention.practice.diagnosis import diagnose

__all__ = [
    "InputError",
    "attend",
    "check",
    "diagnose",
    "masks",
    "multi_head",
    "parse_matrix",
    "positions",
    "pretrained",
    "show",
    "tokenize",
]

# Loaded on first use: a program that only calculates need not wait for the parser and the templates.
_LATER = {"diagnose": "practice.diagnosis", "parse_matrix": "inputs.matrices", "show": "board.show"}


def __getattr__(name: str) -> object:
    if name not in _LATER:
        raise AttributeError(f"module 'attention' has no attribute {name!r}")
    return getattr(import_module(f"attention.{_LATER[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LATER})
