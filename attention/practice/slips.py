"""The mistakes that people really make, each rerun on the student's own inputs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from attention.arrays import Floats, Mask
from attention.core import attend, softmax

SLIPS = (
    "no-scaling",
    "divided-by-d",
    "no-mask",
    "zero-fill",
    "mask-after-softmax",
    "mask-added",
    "mask-transposed",
    "mask-inverted",
    "diagonal-blocked",
    "softmax-axis",
    "qk-swapped",
    "overflow",
)


@dataclass(frozen=True, eq=False)
class Attempt:
    """One way of getting weights: what goes into the softmax, and what is done differently around it."""

    logits: Floats  # (n, m)
    down_columns: bool = False
    times: Floats | float = 1.0  # multiplies the weights afterwards

    def finish(self, weights: Floats) -> Floats:
        return (weights.mT if self.down_columns else weights) * self.times

    @property
    def rows(self) -> Floats:
        """The logits, turned so that the softmax runs along each row."""
        return self.logits.T if self.down_columns else self.logits

    @property
    def weights(self) -> Floats:
        return self.finish(softmax(self.rows))


def wrong_masks(allowed: Mask) -> dict[str, Mask]:
    if allowed.all():  # with no mask to write, none can be written wrongly
        return {}
    n, m = allowed.shape
    wrong = {
        "no-mask": np.ones_like(allowed),
        "mask-inverted": ~allowed,
        "diagonal-blocked": allowed & ~np.eye(n, m, dtype=bool),
    }
    return wrong | {"mask-transposed": allowed.T} if n == m else wrong


def attempts(
    q: Floats, k: Floats, v: Floats, allowed: Mask, scale: bool, other_masks: Mapping[str, Mask]
) -> Iterator[tuple[str, Attempt]]:
    """Each slip's id with its result. A slip that people write in several ways comes several times."""
    right = attend(q, k, v, allowed, scale=scale)
    scores, scaled = right.scores, right.scaled

    masked = {name: (scaled, mask) for name, mask in {**wrong_masks(allowed), **other_masks}.items()}
    masked["no-scaling"] = scores, allowed
    masked["divided-by-d"] = scores / q.shape[1], allowed
    if len(q) == len(k):
        masked["qk-swapped"] = scaled.T, allowed
    for name, (logits, mask) in masked.items():
        for attempt in _however_filled(logits, mask):
            yield name, attempt

    yield "zero-fill", Attempt(attend(q, k, v, allowed, scale=scale, fill=0).masked)
    yield "mask-after-softmax", Attempt(scaled, times=allowed.astype(float))
    yield "mask-added", Attempt(scaled + allowed)
    yield "mask-added", Attempt(scaled + ~allowed)
    for attempt in _however_filled(scaled.T, allowed.T):
        yield "softmax-axis", Attempt(attempt.logits.T, True, np.transpose(attempt.times))
    for kind in (np.float64, np.float32):
        with np.errstate(all="ignore"):
            powers = np.exp(right.masked.astype(kind))  # no maximum subtracted
            naive = powers / powers.sum(axis=1, keepdims=True)
        broken = np.isnan(naive) & allowed.any(axis=1, keepdims=True)
        if broken.any():
            yield "overflow", Attempt(right.masked, times=np.where(np.isnan(naive), math.nan, naive > 0))


def _however_filled(logits: Floats, allowed: Mask) -> Iterator[Attempt]:
    """The ways to apply a mask agree, except on a row with no allowed key."""
    blocked = Attempt(np.where(allowed, logits, -np.inf))
    yield blocked  # zeros
    empty = ~allowed.any(axis=1, keepdims=True)
    if empty.any():
        yield replace(blocked, times=np.where(empty, math.nan, 1.0))  # −∞ in a plain softmax
        yield Attempt(np.where(empty, 0.0, blocked.logits))  # replaced by −1e9: an even spread
        yield Attempt(np.where(empty, logits, blocked.logits))  # −1e9 added: as if unmasked
