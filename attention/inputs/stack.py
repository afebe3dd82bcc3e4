"""Arrays of many heads, as `show` or a file gives them, as a list of layers, each (batch, heads, n, m)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attention import limits
from attention.arrays import Floats, Mask, as_array, boolean_array, real_array
from attention.errors import InputError, excerpt
from attention.i18n import Localised, in_every_language

MOST_AXES = 4


@dataclass(frozen=True, eq=False)
class Given:
    """One argument as it came. Its numbers are not touched until its shape is known to fit."""

    name: str
    layers: Sequence[Any]
    listed: bool  # it came as a list of layers
    shape: tuple[int, ...]  # of one layer

    @property
    def axes(self) -> tuple[int, ...]:
        return (1,) * (MOST_AXES - len(self.shape)) + self.shape

    @property
    def described(self) -> str:
        return f"{len(self.layers)} × {self.shape}" if self.listed else str(self.shape)

    def read(self, convert: Callable[[str, Any], NDArray[Any]] = real_array) -> list[NDArray[Any]]:
        return [convert(self.name, layer).reshape(self.axes) for layer in self.layers]


@dataclass(frozen=True, eq=False)
class Stack:
    """Heads of one size: either their weights, or their q, k and v."""

    arrays: Mapping[str, Given]
    allowed: Given | None = None
    tokens: Any = None
    query_tokens: Any = None
    scale: bool = True
    fill: str = "-inf"
    off: Sequence[tuple[int, int]] = ()
    source: Callable[[int, int], Localised] = field(
        default=lambda layer, head: in_every_language("show.source")
    )

    def __post_init__(self) -> None:
        if self.computed:
            _check_vectors(*self.arrays.values())
        if self.allowed:
            fits = all(
                size in (1, wanted) for size, wanted in zip(self.allowed.axes, self.shape[1:], strict=True)
            )
            if not fits or len(self.allowed.layers) not in (1, self.shape[0]):
                raise InputError("mask_shape", mask=self.allowed.described, scores=self.shape[1:])

    @property
    def computed(self) -> bool:
        return "q" in self.arrays

    @property
    def shape(self) -> tuple[int, ...]:
        """Layers, batch, heads, queries and keys."""
        first, *others = self.arrays.values()
        batch, heads = (max(x.axes[axis] for x in (first, *others)) for axis in (0, 1))
        return len(first.layers), batch, heads, first.axes[2], others[0].axes[2] if others else first.axes[3]

    @property
    def group(self) -> int:
        """How many neighbouring heads share one K and V."""
        return self.shape[2] // max(self.arrays[name].axes[1] for name in "kv") if self.computed else 1

    def numbers(self, name: str) -> list[Floats]:
        """With every head and item of the batch spelled out."""
        _, batch, heads, *_ = self.shape
        layers = self.arrays[name].read()
        repeats = heads // layers[0].shape[1]
        return [np.broadcast_to(x.repeat(repeats, axis=1), (batch, heads, *x.shape[2:])) for x in layers]

    def masks(self) -> list[Mask] | None:
        if self.allowed is None:
            return None
        masks = [np.broadcast_to(x, self.shape[1:]) for x in self.allowed.read(boolean_array)]
        return masks * (self.shape[0] // len(masks))

    def names(self, item: int) -> tuple[list[str], list[str]]:
        """The keys' and the queries' tokens, for one item of the batch."""
        _, batch, _, n, m = self.shape
        keys = _tokens("tokens", self.tokens, item, batch, m)
        same = self.query_tokens is None and n == m
        return keys, keys if same else _tokens("query_tokens", self.query_tokens, item, batch, n)


def given(name: str, value: Any, least_axes: int = 2) -> Given:
    """A list or tuple of arrays is layers. A list of lists of numbers is one array."""
    is_list = isinstance(value, list | tuple) and len(value) > 0
    if value is None or (is_list and any(layer is None for layer in value)):
        raise InputError("show_none", name=name)
    listed = is_list and all(len(getattr(layer, "shape", ())) >= 2 for layer in value)
    try:
        layers = [x if hasattr(x, "shape") else as_array(x) for x in (value if listed else [value])]
    except ValueError:
        raise InputError("not_numbers", name=name) from None
    shapes = list(dict.fromkeys(tuple(int(size) for size in layer.shape) for layer in layers))
    if len(shapes) > 1:
        raise InputError("show_layers_differ", name=name, first=shapes[0], other=shapes[1])
    if not least_axes <= len(shapes[0]) <= MOST_AXES or 0 in shapes[0]:
        last = "n, m" if name in ("weights", "allowed") else "tokens, d"
        raise InputError("show_shape", name=name, shape=shapes[0], last=last)
    return Given(name, layers, listed, shapes[0])


def _check_vectors(q: Given, k: Given, v: Given) -> None:
    batch, heads = (max(x.axes[axis] for x in (q, k, v)) for axis in (0, 1))
    kv_heads = max(k.axes[1], v.axes[1])
    agree = (
        len(q.layers) == len(k.layers) == len(v.layers)
        and (q.axes[3], k.axes[2]) == (k.axes[3], v.axes[2])
        and all(x.axes[0] in (1, batch) for x in (q, k, v))
        and q.axes[1] in (1, heads)
        and all(x.axes[1] in (1, kv_heads) for x in (k, v))
        and heads % kv_heads == 0
    )
    if not agree:
        raise InputError("show_vectors", q=q.described, k=k.described, v=v.described)
    limits.check("columns", max(q.axes[3], v.axes[3]), limits.WIDTH)


def _tokens(name: str, tokens: Any, item: int, batch: int, count: int) -> list[str]:
    """One list for all, or one for each item of the batch. Without any, the positions serve."""
    if tokens is None:
        tokens = range(count)
    tokens = (
        tokens.split()
        if isinstance(tokens, str)
        else tokens.tolist()
        if hasattr(tokens, "tolist")
        else tokens
    )
    if not isinstance(tokens, Sequence):
        raise InputError("bad_value", name=name, value=excerpt(tokens))
    if len(tokens) > 0 and isinstance(tokens[0], list | tuple):
        if len(tokens) != batch:
            raise InputError("show_token_lists", name=name, found=len(tokens), batch=batch)
        return _tokens(name, tokens[item], 0, 1, count)
    if len(tokens) != count:
        raise InputError(
            "show_tokens" if name == "tokens" else "show_query_tokens", found=len(tokens), count=count
        )
    return [excerpt(token, limits.CHARACTERS) for token in tokens]
