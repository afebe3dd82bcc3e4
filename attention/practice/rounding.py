"""How far an honest answer can stray when every step is rounded to two decimals.

A fixed allowance would be too strict where V is large and too kind where it is small, so the hand
arithmetic is replayed in each of the ways that people do it.
"""

import math
from itertools import product

import numpy as np

from attention.arrays import Floats
from attention.practice.slips import Attempt

MOST_BY_HAND = 400  # cells; nobody works a larger table by hand
WORST_WEIGHT = 0.03  # a way of rounding that moves a weight further has lost the answer, not rounded it
LAST_DIGIT = {"weights": 0.007, "output": 0.011}  # 0.34 may stand for 1/3, so that a row totals 1


def allowance(attempt: Attempt, d: int, v: Floats, kind: str) -> Floats:
    """For each cell of the weights or the output, the largest error that rounding explains."""
    exact = np.nan_to_num(attempt.weights)
    ways = np.nan_to_num(_weights_by_hand(attempt, d)) if exact.size <= MOST_BY_HAND else exact[None]
    ways = np.where((np.abs(ways - exact) <= WORST_WEIGHT).all(axis=-1, keepdims=True), ways, exact)
    rounded = ways.round(2)  # (ways, n, m)
    if kind == "weights":
        return np.abs(ways - exact).max(axis=0) + np.where(exact == 0, 0.005, LAST_DIGIT[kind])
    outputs = [ways @ v, rounded @ v]
    if exact.size <= MOST_BY_HAND:
        outputs.append((rounded[..., None] * v).round(2).sum(axis=-2))  # each product rounded too
    return np.abs(np.concatenate(outputs) - exact @ v).max(axis=0) + LAST_DIGIT[kind]


def _weights_by_hand(attempt: Attempt, d: int) -> Floats:
    root = math.sqrt(d)
    factors = (1, root / round(root, 2), root * round(1 / root, 2))  # ÷ √2, ÷ 1.41, × 0.71
    ways = []
    with np.errstate(all="ignore"):
        for factor, round_scores, subtract_max, round_powers in product(factors, *[(False, True)] * 3):
            x = attempt.rows * factor
            x = x.round(2) if round_scores else x
            powers = np.exp(x - x.max(axis=1, keepdims=True) if subtract_max else x)
            powers = powers.round(2) if round_powers else powers
            ways.append(attempt.finish(powers / powers.sum(axis=1, keepdims=True)))
    return np.stack(ways)
