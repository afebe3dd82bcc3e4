"""Linear attention: a running state of fixed size, in place of every earlier key and value."""

from collections.abc import Iterator

import numpy as np

from attention.base.arrays import Floats


def positive(x: Floats) -> Floats:
    """φ, as Katharopoulos and others chose it in 2020."""
    return np.where(x > 0, x + 1, np.exp(x))


def linear_attention(q: Floats, k: Floats, v: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The state after each token, and that token's output."""
    state = np.zeros((k.shape[1], v.shape[1] + 1))
    for query, key, value in zip(positive(q), positive(k), v, strict=True):
        state = state + np.outer(key, [*value, 1])  # the column of ones sums the keys themselves
        *blend, total = query @ state
        yield state, np.array(blend) / total
