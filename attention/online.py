"""Online softmax: attention a tile of keys at a time, with no n × m table. FlashAttention rests on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from attention.base.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Running:
    """All that each query keeps from the keys so far."""

    top: Floats  # (..., n, 1)   its largest score
    shrink: Floats  # (..., n, 1)   the factor that this tile applied to total and blend
    total: Floats  # (..., n, 1)   the sum of exp(score − top)
    blend: Floats  # (..., n, dv)  the sum of exp(score − top) × value

    @property
    def output(self) -> Floats:
        return self.blend / np.where(self.total == 0, 1, self.total)


def online_attention(q: Floats, k: Floats, v: Floats, allowed: Mask, tile: int) -> Iterator[Running]:
    """The state after each `tile` keys, under an (n, m) mask. The last one's output is `attend`'s."""
    top, total, blend = np.array(-np.inf), np.array(0.0), np.array(0.0)
    for start in range(0, k.shape[-2], tile):
        keys = slice(start, start + tile)
        scores = q @ k[..., keys, :].mT / math.sqrt(q.shape[-1])  # (n, tile)
        scores = np.where(allowed[..., keys], scores, -np.inf)

        old, top = top, np.maximum(top, scores.max(axis=-1, keepdims=True))
        shift = np.where(top == -np.inf, 0, top)  # no allowed key yet: -inf minus -inf would be NaN
        shrink = np.exp(old - shift)  # below 1 where the maximum has risen
        powers = np.exp(scores - shift)
        total = shrink * total + powers.sum(axis=-1, keepdims=True)
        blend = shrink * blend + powers @ v[..., keys, :]
        yield Running(top, shrink, total, blend)
