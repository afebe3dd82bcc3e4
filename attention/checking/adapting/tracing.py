"""Observe PyTorch code while it runs. This module is imported only for code that uses PyTorch."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from attention.checking.judging.running import Observations, current_place, guarded

PRODUCTS = {"linear", "matmul", "mm", "bmm", "addmm", "einsum", "conv1d", "tensordot"}
# Between the projections and the softmax, these operations change the scores on purpose.
DELIBERATE = re.compile(r".*norm.*|rsqrt|tanh|conv\dd")
WHOLE_LAYER = "multi_head_attention_forward"  # PyTorch runs all of nn.MultiheadAttention in this one call
# Where each function takes the dropout rate: its position, and its keyword.
DROPOUT = {
    "dropout": (1, "p"),
    "scaled_dot_product_attention": (4, "dropout_p"),
    WHOLE_LAYER: (10, "dropout_p"),
}


def tensor(array: Any, double: bool, weights: Sequence[Any]) -> Tensor:
    """The array as a tensor, in the format of the code's own weights and on their device."""
    like = next((x for x in weights if isinstance(x, Tensor)), torch.zeros(0))
    formats = {"f": torch.float64 if double else like.dtype, "c": torch.complex64}
    return torch.tensor(array, dtype=formats.get(array.dtype.kind), device=like.device)


@contextmanager
def watching(observed: Observations) -> Iterator[None]:
    """Observe a call, on one thread: on tables this small, PyTorch's threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.set_grad_enabled(observed.gains is not None), Watch(observed):
            yield
    finally:
        torch.set_num_threads(threads)


def gradients(run: Callable[[Observations], object]) -> list[bool] | None:
    """Whether a gradient reaches each of Q, K and V. None if the code builds no graph at all."""
    observed = Observations(gains=torch.ones(3, requires_grad=True))
    run(observed)
    ends = [x for x in tensors_in(observed.output) if x.requires_grad]
    if not ends:
        return None
    with guarded(), torch.enable_grad():
        loss = torch.stack([x.square().sum() for x in ends]).sum()
        (slopes,) = torch.autograd.grad(loss, observed.gains, materialize_grads=True)
    return (slopes != 0).tolist()


def tensors_in(values: Any) -> Iterator[Tensor]:
    if isinstance(values, Tensor):
        yield values
    elif isinstance(values, list | tuple | dict):
        for value in values.values() if isinstance(values, dict) else values:
            yield from tensors_in(value)


class Watch(TorchFunctionMode):
    """Notes dropout and turns it off, so that the rest can still be checked. It can find the first NaN."""

    def __init__(self, observed: Observations) -> None:
        super().__init__()
        self.observed = observed

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, args, kwargs = _name(func), list(args), dict(kwargs or {})
        if name in DROPOUT:
            self._stop_dropout(name, args, kwargs)
        result = func(*args, **kwargs)
        if self.observed.seek_nan and not self.observed.nan and "empty" not in name and _has_nan(result):
            self.observed.nan, self.observed.nan_operation = current_place(sys._getframe()), name
        return result

    def _stop_dropout(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> None:
        position, keyword = DROPOUT[name]
        by_position = len(args) > position
        training = (
            args[2]
            if name == "dropout" and len(args) > 2
            else kwargs.get("training", kwargs.get("train", True))
        )
        if training and (args[position] if by_position else kwargs.get(keyword)):
            self.observed.dropout = self.observed.dropout or current_place(sys._getframe())
            if by_position:
                args[position] = 0.0
            else:
                kwargs[keyword] = 0.0


@dataclass(frozen=True)
class Site:
    """One weight matrix, or one slice of it."""

    name: str
    offset: int


@dataclass(frozen=True, eq=False)
class Product:
    site: Site
    input: Tensor
    output: Tensor
    early: bool  # whether it was made before any softmax


class Tap(TorchFunctionMode):
    """Records each product with a learned matrix, and lets `swap` give another result in its place.

    It works on operations, not on layers, so nn.Linear, `x @ self.W`, einsum and Conv1D are all alike.
    """

    def __init__(self, names: Mapping[int, str], swap: Callable[[Site, Tensor], Tensor]) -> None:
        super().__init__()
        self.names, self.swap = dict(names), swap  # the keys of `names` are addresses in memory
        self.products: list[Product] = []
        self.past_softmax = False
        self.others: list[tuple[str, int]] = []  # other steps, each with the count of products before it
        self._derived: list[Tensor] = []  # kept alive, so that no other tensor takes their address
        self._latest: Tensor | None = None

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = _name(func), kwargs or {}
        if name == WHOLE_LAYER:
            return self._whole_layer(func, list(args), dict(kwargs))
        operands = list(tensors_in([args, kwargs]))
        learned = [x for x in operands if address(x) in self.names]
        flowing = [x for x in operands if address(x) not in self.names]
        if name == "add" and learned and len(flowing) == 1 and self._is_latest(flowing[0]):
            return flowing[0]  # a bias that is added by hand is part of the swapped projection
        result = func(*args, **kwargs)
        matrices = [x for x in learned if x.ndim > 1]
        if learned and not flowing:
            for derived in tensors_in(result):
                self.names.setdefault(address(derived), "+".join(self.names[address(x)] for x in learned))
                self._derived.append(derived)
        elif matrices and name in PRODUCTS:
            return self._record(matrices[0], flowing[0], result)
        elif learned and name not in ("to", "type_as"):
            self.others += [(self.names[address(x)], len(self.products)) for x in learned]
        elif DELIBERATE.fullmatch(name) and not self.past_softmax:
            self.others.append((name.replace("rsqrt", "norm") + "()", len(self.products)))
        self.past_softmax |= name in ("softmax", "exp", "scaled_dot_product_attention")
        return result

    def _is_latest(self, x: Tensor) -> bool:
        return self._latest is not None and address(x) == address(self._latest)

    def _record(self, matrix: Tensor, given: Tensor, result: Tensor, part: str = "") -> Tensor:
        site = Site(self.names[address(matrix)] + part, int(matrix.storage_offset()))
        self._latest = self.swap(site, result)
        self.products.append(Product(site, given.clone(), result.clone(), not self.past_softmax))
        return self._latest

    def _whole_layer(self, func: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """Make nn.MultiheadAttention's projections here, where they can be swapped, and pass identities."""
        width, (w_in, b_in), (w_out, b_out) = args[3], args[5:7], args[11:13]
        matrices = [kwargs[f"{x}_proj_weight"] for x in "qkv"] if w_in is None else w_in.chunk(3)
        biases = [None] * 3 if b_in is None else b_in.chunk(3)
        for i, (role, w, b) in enumerate(zip("qkv", matrices, biases, strict=True)):
            args[i] = self._record(w, args[i], nn.functional.linear(args[i], w, b), f"[{role}]")
        if args[7] is not None or args[9]:
            self.others.append(("add_zero_attn" if args[9] else "add_bias_kv", len(self.products)))
        identity = torch.eye(width, dtype=w_out.dtype, device=w_out.device)
        args[5:7], args[11:13] = (identity.repeat(3, 1), None), (identity, None)
        joined, weights = func(*args, **kwargs | {"use_separate_proj_weight": False})
        self.past_softmax = True
        return self._record(w_out, joined, nn.functional.linear(joined, w_out, b_out)), weights


def address(x: Tensor) -> int:
    return x.untyped_storage().data_ptr()


def _name(func: Any) -> str:
    name = getattr(func, "__name__", "").strip("_")
    return {"rmatmul": "matmul", "iadd": "add", "radd": "add"}.get(name, name)


def _has_nan(result: Any) -> bool:
    return any(x.is_floating_point() and bool(x.isnan().any()) for x in tensors_in(result))
