"""How people round when they work attention by hand, and the range of results that this gives."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.method import Method

PLACES = (2, 3)  # of a rounded step; a result from four lies between these and the exact one
HALF_DIGIT = 0.005
TIE = 1e-9  # enough to tip a number that ends in 5 either way


@dataclass(frozen=True, eq=False)
class Range:
    """The lowest and the highest number that is right in each cell, to two decimals."""

    low: Floats
    high: Floats

    def excludes(self, values: Floats) -> Mask:
        """Only a number's rounding to two decimals counts, so further digits cannot hurt it."""
        return ~((self.low - HALF_DIGIT - TIE <= values) & (values <= self.high + HALF_DIGIT + TIE))


def range_of(exact: Floats, results: Iterable[Floats] = ()) -> Range:
    """Around the `exact` table, which may be rounded or cut off, and the `results` of rounding on the way."""
    cut_off = np.trunc((exact + np.sign(exact) * TIE) * 100) / 100
    tables = np.concatenate([[exact, cut_off], *results])
    return Range((tables.min(axis=0) - TIE).round(2), (tables.max(axis=0) + TIE).round(2))


def softmaxes(method: Method, logits: Floats, d: int, places: Sequence[int]) -> Floats:
    """The weights after √d, the scores and the powers are each rounded or not: (ways, heads, n, m)."""
    root, factors = math.sqrt(d), {1.0}
    for n in places:
        factors |= {root / round(root, n), root * round(1 / root, n)}  # ÷ 1.41 and × 0.71
    scores = np.stack([logits * factor for factor in factors])
    scores = np.concatenate([scores, *(scores.round(n) for n in places)])
    ways = product((method, replace(method, shift="none")), (None, *places))
    return np.concatenate([way.weights(scores, powers_to) for way, powers_to in ways])


def written_weights(weights: Floats, places: Sequence[int]) -> Floats:
    """Each way as it is, rounded, and with one weight taken as 1 minus the others: (ways, heads, n, m)."""
    ways = [weights]
    for n in places:
        rounded = weights.round(n)
        missing = (weights - rounded).sum(axis=-1, keepdims=True)
        significant = np.where(weights < 0.1, weights.round(n + 1), rounded)  # 0.468 beside 0.0634
        ways += [rounded, significant]
        for is_last in np.eye(weights.shape[-1], dtype=bool):
            ways.append(np.where(is_last & (weights > 0), rounded + missing, rounded))
    return np.concatenate(ways)


def blends(weights: Floats, v: Floats, places: Sequence[int]) -> Floats:
    """The outputs, with the products rounded or not: (ways, heads, n, dv)."""
    products = weights[..., None] * v[:, None]
    return np.concatenate([weights @ v, *(products.round(n).sum(axis=-2) for n in places)])


def uneven_blends(weights: Floats, v: Floats) -> Floats:
    """The lowest and highest outputs where a row's weights keep unequal decimals, as in 0.25 and 0.503."""
    products = _each_rounding(weights)[..., None] * v[:, None]  # (roundings, ways, heads, n, m, dv)
    extremes = np.concatenate([products.min(axis=0), products.max(axis=0)])
    return np.concatenate(_each_rounding(extremes).sum(axis=-2))


def _each_rounding(values: Floats) -> Floats:
    return np.stack([values, *((values + tip).round(n) for n in PLACES for tip in (-TIE, TIE))])
