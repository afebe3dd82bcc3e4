"""The checks in front of `multi_head` and `rotate`, kept apart so that those show only the steps."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from attention.base.arrays import Floats, Shape, finite_matrix, matrix, real_array, whole_number
from attention.base.errors import InputError, excerpt

Pairs = Literal["adjacent", "halves"]


def checked_layer(
    x: ArrayLike,
    context: ArrayLike | None,
    w_q: ArrayLike,
    w_k: ArrayLike,
    w_v: ArrayLike,
    w_o: ArrayLike | None,
    heads: int,
    kv_heads: int,
    rope: Pairs | None,
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats | None]:
    """Check a layer's arguments, and return its arrays in the same order.

    With no context, keys and values come from x.
    """
    x = finite_matrix("x", x)
    source = "x" if context is None else "context"
    context = x if context is None else finite_matrix("context", context)
    try:
        batches = np.broadcast_shapes(x.shape[:-2], context.shape[:-2])
    except ValueError:
        raise InputError("context_batches", x=x.shape, context=context.shape) from None

    w_q = projection("w_q", w_q, "x", x.shape)
    w_k = projection("w_k", w_k, source, context.shape)
    w_v = projection("w_v", w_v, source, context.shape)
    d, dv = head_widths(w_q.shape, w_k.shape, w_v.shape, heads, kv_heads)
    if w_o is not None:
        w_o = projection("w_o", finite_matrix("w_o", w_o), "joined", (*batches, x.shape[-2], int(heads * dv)))
    if rope is not None:
        check_pairs("rope", rope, d)
    return x, context, w_q, w_k, w_v, w_o


def projection(name: str, values: ArrayLike, source: str, shape: Shape) -> Floats:
    """A matrix that can multiply `source`, of this shape, from the right."""
    w, width = matrix(name, values), shape[-1]
    if w.ndim > 2:
        raise InputError("projection_axes", name=name, w=w.shape, source=source, shape=shape)
    if len(w) != width:
        key = "projection_transposed" if w.shape[1] == width else "projection_rows"
        raise InputError(key, name=name, w=w.shape, source=source, shape=shape, width=width)
    return w


def checked_biases(biases: Sequence[ArrayLike | None], projections: Sequence[Floats]) -> list[Floats | float]:
    if not isinstance(biases, list | tuple) or len(biases) != len(projections):
        raise InputError("three_biases")
    checked: list[Floats | float] = []
    for letter, values, w in zip("qkv", biases, projections, strict=True):
        if values is None:
            checked.append(0.0)
            continue
        bias = real_array(f"b_{letter}", values)
        if bias.shape != w.shape[1:]:
            raise InputError("bias_shape", letter=letter, bias=bias.shape, w=w.shape, columns=w.shape[1])
        checked.append(bias)
    return checked


def check_projected(results: Sequence[Floats], projections: Sequence[Floats]) -> None:
    """Refuse NaN in a projection.

    A real model's matrices are too large to search on every pass, but a NaN shows in Q, K or V.
    """
    for letter, result, w in zip("qkv", results, projections, strict=True):
        if not np.isfinite(result).all():
            finite_matrix(f"w_{letter}", w)
            finite_matrix(letter.upper(), result)


def head_widths(w_q: Shape, w_k: Shape, w_v: Shape, heads: int, kv_heads: int) -> tuple[int, int]:
    """d and dv: the width of one head's keys, and of its values."""
    heads, kv_heads = whole_number("heads", heads, least=1), whole_number("kv_heads", kv_heads, least=1)
    if heads % kv_heads:
        raise InputError("groups_uneven", heads=heads, kv_heads=kv_heads)
    if w_q[1] % heads:
        raise InputError("heads_uneven", name="w_q", w=w_q, columns=w_q[1], heads=heads)
    d = int(w_q[1] // heads)
    if w_k[1] != kv_heads * d:
        fitting, spare = divmod(w_k[1], d)
        key = "kv_heads_likely" if not spare and heads % fitting == 0 else "head_widths_differ"
        raise InputError(key, w_q=w_q, w_k=w_k, d=d, kv_heads=kv_heads, needed=kv_heads * d, fitting=fitting)
    if w_v[1] % kv_heads:
        raise InputError("heads_uneven", name="w_v", w=w_v, columns=w_v[1], heads=kv_heads)
    return d, w_v[1] // kv_heads


def checked_rotation(x: ArrayLike, offset: int, pairs: Pairs, base: float) -> Floats:
    x = finite_matrix("x", x)
    whole_number("offset", offset, least=0)
    check_pairs("pairs", pairs, x.shape[-1])
    if not (isinstance(base, Real) and 1 <= float(base) < math.inf):
        raise InputError("bad_base", base=excerpt(base))
    return x


def check_pairs(name: str, pairs: Pairs, d: int) -> None:
    if not (isinstance(pairs, str) and pairs in get_args(Pairs)):
        raise InputError("bad_pairs", name=name, value=excerpt(repr(pairs)))
    if d % 2:
        raise InputError("odd_width", d=d)
