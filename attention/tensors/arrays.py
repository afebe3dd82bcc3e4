"""Arrays of many heads, as `show` or a file gives them, as a list of layers, each (batch, heads, n, m)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attention.base import limits
from attention.base.arrays import Floats, Mask, as_array, boolean_array, check_mask_shape, real_array
from attention.base.errors import InputError, excerpt
from attention.base.i18n import Localised, in_every_language, one_after_another
from attention.tensors.generation import Steps, are_steps, layers_of

MOST_AXES = 4
# Weights or a query may be one flat row; others need two axes.
LEAST_AXES = {"allowed": 0, "weights": 1, "q": 1}


@dataclass(frozen=True, eq=False)
class Given:
    """One argument of `show`. Its numbers are not read until its shape is known to fit in a page."""

    name: str
    layers: Sequence[Any]
    listed: bool  # whether it came as a list of layers
    shape: tuple[int, ...]  # of one layer

    @property
    def axes(self) -> tuple[int, ...]:
        return (1,) * (MOST_AXES - len(self.shape)) + self.shape

    @property
    def steps(self) -> Steps | None:
        """The first layer's steps, if this came from generate()."""
        return self.layers[0] if isinstance(self.layers[0], Steps) else None

    @property
    def described(self) -> str:
        return f"{len(self.layers)} × {self.shape}" if self.listed else str(self.shape)

    def read(self, convert: Callable[[str, Any], NDArray[Any]] = real_array) -> list[NDArray[Any]]:
        return [convert(self.name, layer).reshape(self.axes) for layer in self.layers]


@dataclass(frozen=True, eq=False)
class Tensors:
    """Heads of one size: either their weights, or their q, k and v."""

    arrays: Mapping[str, Given]
    allowed: Given | None = None
    tokens: Any = None
    query_tokens: Any = None
    scale: bool = True
    fill: str = "-inf"
    cross: bool | None = None  # whether the queries are other tokens than the keys; None if unknown
    has_heads: bool = False  # whether a single leading axis is known to be the heads
    generated: bool = False  # whether the rows are steps of generate() that have been joined already
    off: Sequence[tuple[int, int]] = ()
    source: Callable[[int, int], Localised] = field(
        default=lambda layer, head: in_every_language("show.source")
    )

    def __post_init__(self) -> None:
        if self.computed:
            _check_vectors(*self.arrays.values())
        if self.allowed:
            check_mask_shape(self.allowed.shape, self.shape[-self.ndim :])
            if len(self.allowed.layers) not in (1, self.shape[0]):
                raise InputError("show_mask_layers", found=len(self.allowed.layers), layers=self.shape[0])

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

    @property
    def ndim(self) -> int:
        """The number of axes in one layer's scores."""
        return max(2, *(len(x.shape) for x in self.arrays.values()))

    @property
    def lone_axis(self) -> bool:
        """Is there one leading axis, which may as well be the batch as the heads?"""
        count = self.shape[2]
        grouped = 1 < self.group < count  # only heads share K and V in groups
        return self.ndim == 3 and count > 1 and not (self.has_heads or grouped)

    @property
    def shares_tokens(self) -> bool:
        """Are the rows named by the keys' tokens?"""
        return self.query_tokens is None and self.shape[3] == self.shape[4] and not self.cross

    def credit(self, layer: int, head: int) -> Localised:
        """Where one head comes from, and what had to be assumed about it."""
        notes = []
        if self.shares_tokens and self.tokens is not None and self.cross is None:
            notes.append("show.same_tokens")
        if any(x.steps for x in self.arrays.values()):
            notes += ["show.steps", "show.beams"] if self.shape[1] > 1 else ["show.steps"]
        return one_after_another(self.source(layer, head), *map(in_every_language, notes))

    def numbers(self, name: str) -> list[Floats]:
        """One argument's layers, broadcast to every head and every item of the batch."""
        _, batch, heads, *_ = self.shape
        layers = self.arrays[name].read()
        repeats = heads // layers[0].shape[1]
        return [np.broadcast_to(x.repeat(repeats, axis=1), (batch, heads, *x.shape[2:])) for x in layers]

    def masks(self) -> list[Mask] | None:
        if self.allowed is None:
            return None
        masks = [np.broadcast_to(x, self.shape[1:]) for x in self.allowed.read(boolean_array)]
        return masks * (self.shape[0] // len(masks))

    def names(self, item: int, head: int = 0) -> tuple[list[str], list[str]]:
        """The keys' and the queries' tokens, for one item of the batch."""
        _, batch, heads, n, m = self.shape
        item, batch = (head, heads) if self.lone_axis else (item, batch)
        generated = self.generated or any(x.steps for x in self.arrays.values())
        keys = _tokens("tokens", self.tokens, item, batch, m, generated and not self.cross)
        if self.shares_tokens:
            return keys, keys
        return keys, _tokens("query_tokens", self.query_tokens, item, batch, n, generated)


def given(name: str, value: Any) -> Given:
    """Describe one argument.

    A list of arrays is layers, a list of those is steps, and lists of numbers are one array.
    """
    is_list = isinstance(value, list | tuple)
    stepped = is_list and name == "weights" and are_steps(value)
    if _is_missing(value) or (stepped and any(map(_is_missing, value))):
        raise InputError("show_none", name=name)
    value = layers_of(value) if stepped else value
    listed = is_list and all(len(getattr(layer, "shape", ())) >= 2 for layer in value)
    try:
        layers = [x if hasattr(x, "shape") else as_array(x) for x in (value if listed else [value])]
    except ValueError:
        raise InputError("not_numbers", name=name) from None
    shapes = list(dict.fromkeys(tuple(int(size) for size in layer.shape) for layer in layers))
    if len(shapes) > 1:
        raise InputError("show_layers_differ", name=name, first=shapes[0], other=shapes[1])
    if not LEAST_AXES.get(name, 2) <= len(shapes[0]) <= MOST_AXES or 0 in shapes[0]:
        last = "n, m" if name in ("weights", "allowed") else "tokens, d"
        raise InputError("show_shape", name=name, shape=shapes[0], last=last)
    return Given(name, layers, listed, shapes[0])


def _is_missing(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return not value or any(layer is None for layer in value)
    return value is None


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


def _tokens(name: str, tokens: Any, item: int, batch: int, count: int, generated: bool) -> list[str]:
    """One item's tokens, from one list for all or a list for each item. Without any, positions are used.

    A `generated` text may come with its last token, which the model never read.
    """
    if tokens is None:
        tokens = range(count)
    if isinstance(tokens, str):
        tokens = tokens.split()
    elif hasattr(tokens, "tolist"):
        tokens = tokens.tolist()
    if not isinstance(tokens, Sequence):
        raise InputError("bad_value", name=name, value=excerpt(tokens))
    if len(tokens) > 0 and isinstance(tokens[0], list | tuple):
        if len(tokens) not in (1, batch):
            raise InputError("show_token_lists", name=name, found=len(tokens), batch=batch)
        return _tokens(name, tokens[item % len(tokens)], 0, 1, count, generated)
    if len(tokens) != count and not (generated and len(tokens) == count + 1):
        raise InputError(
            "show_tokens" if name == "tokens" else "show_query_tokens", found=len(tokens), count=count
        )
    return [excerpt(token, limits.CHARACTERS) for token in tokens[:count]]
