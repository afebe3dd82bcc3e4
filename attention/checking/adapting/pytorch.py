"""Run PyTorch code. This module is imported only for code that uses PyTorch."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from attention.checking.judging.running import Observations, current_place, guarded

# Where each function takes the dropout rate: its position, and its keyword.
DROPOUT = {
    "dropout": (1, "p"),
    "scaled_dot_product_attention": (4, "dropout_p"),
    "multi_head_attention_forward": (10, "dropout_p"),
}


def tensor(array: Any, double: bool, weights: Sequence[Any]) -> Tensor:
    """The array as a tensor, in the format of the code's own weights and on their device."""
    like = next((x for x in weights if isinstance(x, Tensor)), torch.zeros(0))
    formats = {"f": torch.float64 if double else like.dtype, "c": torch.complex64}
    return torch.tensor(array, dtype=formats.get(array.dtype.kind), device=like.device)


@contextmanager
def calling(observed: Observations) -> Iterator[None]:
    """Make a call on one thread: on tables this small, PyTorch's threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.set_grad_enabled(observed.learning), NoDropout(observed):
            yield
    finally:
        torch.set_num_threads(threads)


def reached(observed: Observations) -> dict[str, bool]:
    """Whether a gradient reaches each of Q, K and V. Empty if the code builds no graph at all."""
    if not getattr(observed.output, "requires_grad", False):
        return {}
    found = {}
    with guarded(), torch.enable_grad():
        # A plain sum, of the outputs or of their squares, is constant after a norm.
        loss = (observed.output.flatten() * torch.arange(observed.output.numel()).cos()).sum()
        for role, tensors in observed.inputs.items():
            slopes = [
                torch.autograd.grad(loss, x, retain_graph=True, materialize_grads=True)[0]
                for x in tensors
                if x.requires_grad
            ]
            found[role] = any(x.any() for x in slopes)
    return found


class NoDropout(TorchFunctionMode):
    """Notes dropout and turns it off, so that the rest can still be checked.

    Any such mode also turns off the fast path of PyTorch's own layers, inside which nothing can be changed.
    """

    def __init__(self, observed: Observations) -> None:
        super().__init__()
        self.observed = observed

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, args, kwargs = getattr(func, "__name__", "").strip("_"), list(args), dict(kwargs or {})
        if name in DROPOUT:
            position, keyword = DROPOUT[name]
            given, key = (args, position) if len(args) > position else (kwargs, keyword)
            training = (
                args[2]
                if name == "dropout" and len(args) > 2
                else kwargs.get("training", kwargs.get("train", True))
            )
            if training and (args[position] if given is args else kwargs.get(keyword)):
                self.observed.dropout = self.observed.dropout or current_place(sys._getframe())
                given[key] = 0.0
        return func(*args, **kwargs)
