"""Attention in plain NumPy. The names below are the public interface; docs/library.md describes them."""

from attention import masks, positions, pretrained
from attention.board.show import show
from attention.core import attend
from attention.errors import InputError
from attention.inputs.matrices import parse_matrix
from attention.inputs.tokens import tokenize
from attention.layer import multi_head
from attention.practice.diagnosis import diagnose

__all__ = [
    "InputError",
    "attend",
    "diagnose",
    "masks",
    "multi_head",
    "parse_matrix",
    "positions",
    "pretrained",
    "show",
    "tokenize",
]
