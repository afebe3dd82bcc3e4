"""Attention in plain NumPy. The names below are the public interface; docs/library.md describes them."""

from importlib import import_module
from typing import TYPE_CHECKING

from attention import masks, positions
from attention.backward import gradients
from attention.base.errors import InputError
from attention.core import attend
from attention.layer import multi_head

if TYPE_CHECKING:
    from attention import pretrained
    from attention.checking.answers.diagnosis import diagnose
    from attention.checking.check import check
    from attention.course.lab.grading import grade
    from attention.parsing.matrices import parse_matrix
    from attention.render.show import show
    from attention.sentence.tokens import tokenize
    from attention.tensors.capture import capture

__all__ = [
    "InputError",
    "attend",
    "capture",
    "check",
    "diagnose",
    "grade",
    "gradients",
    "masks",
    "multi_head",
    "parse_matrix",
    "positions",
    "pretrained",
    "show",
    "tokenize",
]

# Loaded on first use: a program that only calculates needs NumPy alone.
_LATER = {
    "capture": "tensors.capture",
    "check": "checking.check",
    "diagnose": "checking.answers.diagnosis",
    "grade": "course.lab.grading",
    "parse_matrix": "parsing.matrices",
    "pretrained": "pretrained",
    "show": "render.show",
    "tokenize": "sentence.tokens",
}


def __getattr__(name: str) -> object:
    if name not in _LATER:
        raise AttributeError(f"module 'attention' has no attribute {name!r}")
    module = import_module(f"attention.{_LATER[name]}")
    return module if name == _LATER[name] else getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LATER})
