"""A mask is one rule about a query's position i and a key's position j. True means "may attend".

Each gives an (n, n_keys) table; combine tables with `&`. Query i sits at position i + offset, which
matters when the queries are the last few tokens of a longer text, as with a KV cache.
"""

import numpy as np
from numpy.typing import ArrayLike

from attention.base.arrays import Ids, Mask, boolean_array, checked_ids, whole_number

__all__ = ["block", "causal", "documents", "padding", "prefix", "window"]


def causal(n: int, *, n_keys: int | None = None, offset: int = 0) -> Mask:
    """Itself and everything before it."""
    i, j = _positions(n, n_keys, offset)
    return j <= i


def prefix(n: int, size: int, *, n_keys: int | None = None, offset: int = 0) -> Mask:
    """Causal, except that everyone sees the first `size` tokens."""
    i, j = _positions(n, n_keys, offset)
    size = whole_number("size", size, least=0)
    return (j <= i) | (j < size)


def block(n: int, size: int, *, n_keys: int | None = None, offset: int = 0) -> Mask:
    """Its own block of `size` tokens in full, and every earlier block."""
    i, j = _positions(n, n_keys, offset)
    size = whole_number("size", size, least=1)
    return j // size <= i // size


def window(n: int, size: int, *, n_keys: int | None = None, offset: int = 0) -> Mask:
    """The last `size` keys, itself included."""
    i, j = _positions(n, n_keys, offset)
    size = whole_number("size", size, least=1)
    return (j <= i) & (j > i - size)


def padding(is_pad: ArrayLike) -> Mask:
    """Block the padded keys for every query: (..., m) -> (..., 1, m). With heads, add `[:, None]`."""
    return ~np.atleast_1d(boolean_array("is_pad", is_pad))[..., None, :]


def documents(ids: ArrayLike) -> Mask:
    """The tokens of its own document: ids (..., n) -> (..., n, n). Combine it with `causal`."""
    ids = checked_ids(ids)
    return ids[..., :, None] == ids[..., None, :]


def _positions(n: int, n_keys: int | None, offset: int) -> tuple[Ids, Ids]:
    i = np.arange(whole_number("n", n, least=1)) + whole_number("offset", offset, least=0)
    j = np.arange(whole_number("n_keys", n if n_keys is None else n_keys, least=1))
    return i[:, None], j[None, :]  # (n, 1) and (1, m) broadcast to (n, m)
