"""Attention in plain NumPy. The names below are the public interface; docs/library.md describes them."""

from typing import TYPE_CHECKING

from attention import masks, positions, pretrained
from attention.core import attend
from attention.errors import InputError
from attention.inputs.matrices import parse_matrix
from attention.inputs.tokens import tokenize
from attention.layer import multi_head
from attention.practice.check import check
from attention.practice.diagnosis import diagnose

if TYPE_CHECKING:
    from attention.board.show import show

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


def __getattr__(name: str) -> object:
    """`show` brings the templates with it, which a program that only calculates need not wait for."""
    if name != "show":
        raise AttributeError(f"module 'attention' has no attribute {name!r}")
    from attention.board.show import show

    return show
