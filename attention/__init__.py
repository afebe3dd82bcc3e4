"""Attention in plain NumPy. The names below are the public interface; docs/library.md describes them."""

from attention import masks, pretrained
from attention.core import attend
from attention.errors import InputError
from attention.inputs.matrices import parse_matrix
from attention.inputs.tokens import tokenize
from attention.practice.diagnosis import diagnose

__all__ = ["InputError", "attend", "diagnose", "masks", "parse_matrix", "pretrained", "tokenize"]
