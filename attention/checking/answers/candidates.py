"""The slips to try on an answer, and the methods that they make.

These depend on a question's shape and mask, and not on its numbers, so a whole class's variants share them.
"""

import math
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from attention.base.arrays import Mask
from attention.checking.method import Method
from attention.checking.slips import SHORTCUTS, Slip, however_filled, made, slips

Mistakes = tuple[Slip, ...]  # made together


@dataclass(frozen=True, eq=False)
class Candidates:
    right: Method
    slips: list[Slip]
    known: dict[Mistakes, list[Method]] = field(default_factory=dict)

    def methods(self, mistakes: Mistakes) -> list[Method]:
        """The method with these slips, under each way of blocking a score that can matter."""
        if mistakes in self.known:
            return self.known[mistakes]
        methods = however_filled(made(self.right, *mistakes))
        if all(slip in self.slips for slip in mistakes):  # a divisor that was fitted is met only once
            self.known[mistakes] = methods
        return methods


def candidates(allowed: Mask, divisor: float, d: int, dv: int, own: Mistakes) -> Candidates:
    return _shared(allowed.tobytes(), allowed.shape, divisor, d, dv, own)


@lru_cache(maxsize=16)
def _shared(
    mask: bytes, shape: tuple[int, int], divisor: float, d: int, dv: int, own: Mistakes
) -> Candidates:
    right, (n, m) = Method(np.frombuffer(mask, bool).reshape(shape), divisor), shape
    usual = {math.sqrt(n), math.sqrt(m), m, math.sqrt(d), 1 / math.sqrt(d), math.sqrt(dv)}
    return Candidates(right, [*slips(right, d, sorted(usual), own), *SHORTCUTS])
