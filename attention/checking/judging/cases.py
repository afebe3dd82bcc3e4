"""The inputs that code is tried on. Their sizes keep one slip from passing for another.

With 5 tokens, d = 7 and 3 heads, no two of 1, d, n, the width and their roots are equal, and no axis
broadcasts against another by luck.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.method import Method

TOKENS, D, HEADS, BATCH = 5, 7, 3, 2
LONG = 37  # tokens: enough to fill more than one block of a blockwise loop
LONGEST = 520  # tokens: enough to see the edge of a window of 512


@dataclass(frozen=True)
class Intent:
    """What the code is meant to do, as far as `check` was told."""

    causal: bool
    heads: int | None
    batch: bool
    asked_heads: int | None = None  # passed to the student's class, which may use it only to find a width
    width: int | None = None  # of X, as the class was told it
    left_out: tuple[str, ...] = ()  # the arguments that the class was built without
    window: int = 0  # a query sees only the keys that are nearer than this; 0 for no window


@dataclass(frozen=True)
class Sizes:
    """The sizes of input that the code accepts."""

    causal: bool
    batch: int = 1  # the most items in a batch
    groups: tuple[int, ...] = (0,)  # for each head, the K and V head that it uses
    widths: tuple[int, int] | None = None  # d and dv, if the code fixes them
    tokens: int = TOKENS
    only_length: bool = False
    longest: int = LONGEST
    window: int = 0
    cache: bool = False  # whether the code claims to take fewer queries than keys


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    q: Floats  # (batch, heads, n, d)
    k: Floats  # (batch, heads, m, d)
    v: Floats  # (batch, heads, m, dv)
    allowed: Mask  # (n, m)
    own: Mask | np.bool_ = np.True_  # (batch, 1, n, m): each item's own mask, applied on top of `allowed`
    far: Mask | np.bool_ = np.False_  # (n, m): the cells of `allowed` that only the code's own window blocks

    @property
    def kind(self) -> str:
        return "cache" if self.q.shape[-2] < self.k.shape[-2] else self.name

    @property
    def right(self) -> Method:
        return Method(self.allowed & self.own, math.sqrt(self.q.shape[-1]))

    @property
    def weights(self) -> Floats:
        return self.right.weights(self.right.logits(self.q, self.k))

    @property
    def expected(self) -> Floats:
        return self.weights @ self.v

    def misses(self, got: Floats, wanted: Floats) -> Mask:
        return Trial(self, got).misses(wanted)


@dataclass(frozen=True, eq=False)
class Trial:
    case: Case
    got: Floats

    @cached_property
    def room(self) -> float:
        """The largest error that the code's number format, or its rounding of the result, explains."""
        finite = self.got[np.abs(self.got) < 1e4]
        room = 2e-3 if self.case.name == "large" else 1e-4  # float32 keeps four decimals of a score of 1,000
        if (finite.astype(np.float16) == finite).all() and (finite.round(3) != finite).any():
            room = 0.02
        for decimals in (3, 2):
            if np.allclose(finite, finite.round(decimals), rtol=2e-7, atol=0):
                room = max(room, 0.51 / 10**decimals)
        return room

    def misses(self, wanted: Floats) -> Mask:
        return ~np.isclose(self.got, wanted, rtol=1e-4, atol=self.room, equal_nan=True)

    @cached_property
    def passed(self) -> bool:
        return not self.misses(self.case.expected).any()


def draw(name: str, sizes: Sizes, n: int, d: int = D, dv: int = D, m: int = 0, batch: int = 1) -> Case:
    rng = np.random.default_rng([n, *name.encode()])
    d, dv = sizes.widths or (d, dv)
    n = sizes.tokens if sizes.only_length else n
    m, heads = m or n, len(sizes.groups)
    # This spread gives scores of about ±1.5, so that no weight vanishes even under a very wrong scale.
    spread = 1.0 if name == "long" else math.sqrt(1.5 / math.sqrt(d))
    q = rng.normal(scale=spread, size=(batch, heads, n, d))
    k = rng.normal(scale=spread, size=(batch, heads, m, d))[:, sizes.groups]
    v = rng.normal(size=(batch, heads, m, dv))[:, sizes.groups]
    allowed = np.tri(n, m, m - n if sizes.causal else m, dtype=bool)
    far = np.abs(np.arange(m - n, m)[:, None] - np.arange(m)) >= (sizes.window or m)
    return Case(name, q, k, v, allowed & ~far, far=allowed & far)


def ordinary(sizes: Sizes) -> Case:
    return draw("batch" if sizes.batch > 1 else "basic", sizes, sizes.tokens, batch=sizes.batch)


def first_cases(sizes: Sizes) -> list[Case]:
    """The cases that show whether a way of calling the code is the one that its author meant."""
    return [ordinary(replace(sizes, batch=batch)) for batch in sorted({1, sizes.batch})]


def further_cases(sizes: Sizes) -> Iterator[Case]:
    if not sizes.only_length:
        yield draw("one_token", sizes, 1, 3, 3)
    if sizes.widths is None:
        yield draw("wide_v", sizes, 4, 2, 6)
        yield draw("square", sizes, 3, 3, 3)
    yield _with_zero_scores(draw("zeros", sizes, min(4, sizes.tokens)))
    large = draw("large", sizes, min(4, sizes.tokens), 4, 4)
    if large.q.shape[-1] > 1:
        yield _with_large_scores(large)
    if not sizes.only_length and sizes.longest >= LONG / 2:
        yield draw("long", sizes, min(sizes.longest, LONG))
    if sizes.window and sizes.window + 3 <= (sizes.tokens if sizes.only_length else sizes.longest):
        yield draw("window", sizes, sizes.window + 3)
    if sizes.cache:
        yield draw("cache", sizes, 2, m=sizes.tokens)


def _with_zero_scores(case: Case) -> Case:
    k = case.k.copy()
    k[..., 1, :] = 0
    return replace(case, k=k)


def _with_large_scores(case: Case) -> Case:
    """Scores near 1,000 that fall slowly along each row.

    The largest is always on key 0, which every query may see, so masking after the softmax and then
    renormalising is still a right way to do it.
    """
    n, d = case.q.shape[-2:]
    q, k = np.zeros_like(case.q), np.zeros_like(case.k)
    q[..., 0], q[..., 1] = 40, np.resize([1, 2, 0.5, 1.5], n)
    k[..., 0], k[..., 1] = round(25 * math.sqrt(d)), np.linspace(3, 0, n)
    return replace(case, q=q, k=k)
