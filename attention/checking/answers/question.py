"""What was asked, and which answers honest rounding can give.

A fixed allowance would be too strict where V is large and too kind where it is small, so the hand
arithmetic is replayed in each of the ways that people do it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.checking.answers import rounding
from attention.checking.answers.candidates import Candidates, candidates
from attention.checking.method import Method
from attention.checking.slips import Slip
from attention.layer import join_heads, split_heads

MACHINE = 2e-5  # relative error that float32 can explain
AT_ONCE = 2**18  # cells of many methods' tables
MOST_BY_HAND = 400  # cells; nobody works a larger table by hand
MOST_DECIMALS = 4  # float32 can spoil the fifth
WORST_WEIGHT = 3  # in last digits: rounding that moves a weight further has lost the answer
LAST_DIGIT = {"weights": 0.7, "output": 1.1}  # 0.34 may stand for 1/3, so that a row totals 1


@dataclass(frozen=True, eq=False)
class Question:
    q: Floats
    k: Floats
    v: Floats
    allowed: Mask
    kind: str  # "weights" or "output"
    scale: bool = True
    heads: int = 1  # their tables stand side by side
    rows: range | None = None  # where only some are asked for
    own_slips: tuple[Slip, ...] = ()  # those that it invites
    unlikely: tuple[str, ...] = ()  # slips that need more evidence here

    @cached_property
    def vectors(self) -> list[Floats]:
        return [split_heads(x, self.heads) for x in (self.q, self.k, self.v)]  # (heads, n, d)

    @property
    def d(self) -> int:
        return self.q.shape[1] // self.heads

    @property
    def asked(self) -> range:
        return self.rows or range(len(self.q))

    @cached_property
    def candidates(self) -> Candidates:
        divisor = math.sqrt(self.d) if self.scale else 1.0
        return candidates(self.allowed, divisor, self.d, self.v.shape[1], self.own_slips)

    @property
    def right(self) -> Method:
        return self.candidates.right

    @cached_property
    def expected(self) -> Floats:
        return self.table(self.right)

    @property
    def slips(self) -> list[Slip]:
        return self.candidates.slips

    @cached_property
    def visible_slips(self) -> list[Slip]:
        """A slip that changes nothing on these inputs explains nothing."""
        methods = [self.candidates.methods((slip,))[0] for slip in self.slips]
        is_same = self.all_cells(methods, lambda x: np.isclose(x, self.expected, rtol=MACHINE, atol=1e-6))
        return list(compress(self.slips, ~is_same))

    def slipped(self, name: str) -> Method:
        """The first way of making that slip."""
        return self.candidates.methods((next(slip for slip in self.slips if slip.id == name),))[0]

    def table(self, method: Method) -> Floats:
        q, k, v = self.vectors
        heads = method.output(q, k, v) if self.kind == "output" else method.weights(method.logits(q, k))
        return join_heads(heads)[self.asked]

    def all_cells(self, methods: Sequence[Method], test: Callable[[Floats], Mask]) -> Mask:
        """For each method, whether every cell of its table passes the test."""
        passed = np.empty(len(methods), bool)
        step = max(AT_ONCE // (self.allowed.size + self.expected.size), 1)
        for start in range(0, len(methods), step):
            passed[start : start + step] = test(self.tables(methods[start : start + step])).all(axis=(1, 2))
        return passed

    @np.errstate(all="ignore")
    def tables(self, methods: Sequence[Method]) -> Floats:
        """Each method's `table`: (methods, rows, columns).

        On tables this small NumPy's time goes on calls, so methods share the steps that they have in common.
        """
        q, k, v = self.vectors
        logits, groups = {}, defaultdict(list)
        for index, method in enumerate(methods):
            if method.before_softmax not in logits:
                logits[method.before_softmax] = method.logits(method.as_split(q), method.as_split(k))
            groups[method.from_softmax].append(index)
        tables = np.empty((len(methods), *self.expected.shape))
        for group in groups.values():
            method = methods[group[0]]
            heads = method.weights(np.array([logits[methods[index].before_softmax] for index in group]))
            if self.kind == "output":
                heads = method.as_joined(heads @ method.as_split(v))
            tables[group] = join_heads(heads)[:, self.asked]
        return tables

    def divided_by(self, divisors: Floats) -> Floats:
        """The table that each divisor gives, where all else is right: (divisors, rows, columns)."""
        q, k, v = self.vectors
        logits = replace(self.right, divisor=1.0).logits(q, k)
        weights = self.right.weights(logits / divisors[:, None, None, None])
        return join_heads(weights @ v if self.kind == "output" else weights)[:, self.asked]

    def wrong_cells(self, values: Floats) -> Mask:
        """By the rule that is stated beside every exercise."""
        wrong = rounding.range_of(self.expected).excludes(values)
        return self.honest_range(self.right).excludes(values) if wrong.any() else wrong

    @np.errstate(all="ignore")
    def honest_range(self, method: Method) -> rounding.Range:
        """The results of that method, where any steps are rounded to two decimals or more."""
        results = [self.honest_tables(method)]
        if self._is_small and self.kind == "output":
            weights, v = self._softmaxes(method, rounding.PLACES), method.as_split(self.vectors[2])
            results.append(join_heads(method.as_joined(rounding.uneven_blends(weights, v)))[:, self.asked])
        return rounding.range_of(self.table(method), results)

    @np.errstate(all="ignore")
    def honest_tables(self, method: Method, places: Sequence[int] = rounding.PLACES) -> Floats:
        """The tables where each step is exact, or rounded to any of `places`: (ways, rows, columns)."""
        if not self._is_small:
            return self.by_hand(method, 2)
        ways = rounding.written_weights(self._softmaxes(method, places), places)
        if self.kind == "output":
            ways = method.as_joined(rounding.blends(ways, method.as_split(self.vectors[2]), places))
        return join_heads(ways)[:, self.asked]

    def allowance(self, method: Method, decimals: int = 2) -> Floats:
        """For each cell, how far rounding to `decimals` can move it.

        The exercises draw again until their slips lie this far apart, so a change here changes their numbers.
        """
        exact = _finite(self.table(method))
        furthest = np.abs(self.by_hand(method, decimals) - exact).max(axis=0)
        last_digit = np.where((exact == 0) & (self.kind == "weights"), 0.5, LAST_DIGIT[self.kind])
        return furthest + last_digit / 10**decimals

    @np.errstate(all="ignore")
    def by_hand(self, method: Method, decimals: int) -> Floats:
        """The tables where every step that is rounded keeps the same `decimals`: (ways, rows, columns)."""
        ways = self._softmaxes(method, [decimals])
        if self.kind == "output":
            v, rounded = method.as_split(self.vectors[2]), ways.round(decimals)
            outputs = [ways @ v, rounded @ v]
            if ways[0].size <= MOST_BY_HAND:  # each product rounded too
                outputs.append((rounded[..., None] * v[:, None]).round(decimals).sum(axis=-2))
            ways = method.as_joined(np.concatenate(outputs))
        return join_heads(ways)[:, self.asked]

    @property
    def _is_small(self) -> bool:
        """Few enough products to replay every mix of roundings."""
        columns = self.v.shape[1] if self.kind == "output" else self.heads
        return self.allowed.size * columns <= MOST_BY_HAND

    def _softmaxes(self, method: Method, places: Sequence[int]) -> Floats:
        q, k, _ = map(method.as_split, self.vectors)
        logits = method.logits(q, k)
        exact = _finite(method.weights(logits))
        if exact.size > MOST_BY_HAND:
            return exact[None]
        ways = _finite(rounding.softmaxes(method, logits, self.d, places))
        kept = (np.abs(ways - exact) <= WORST_WEIGHT / 10 ** min(places)).all(axis=-1, keepdims=True)
        return np.where(kept, ways, exact)

    @cached_property
    def input_error(self) -> Floats:
        """From pasting Q, K and V as they were printed, while the result came from all their digits."""
        q, k, v = self.vectors
        q_error, k_error, v_error = (
            0.5 / 10**n if n in (3, 4) else 0 for n in map(decimals_of, self.vectors)
        )
        lengths_q, lengths_k = (np.linalg.norm(x, axis=-1, keepdims=True) for x in (q, k))
        in_scores = 2 * (k_error * lengths_q + q_error * lengths_k.mT) / self.right.divisor
        weights = self.right.weights(self.right.logits(q, k))
        in_weights = weights * (in_scores + (weights * in_scores).sum(axis=-1, keepdims=True))
        error = in_weights if self.kind == "weights" else np.sqrt(in_weights**2 @ v**2) + v_error
        return join_heads(error)[self.asked]


def _finite(values: Floats) -> Floats:
    """np.nan_to_num, which takes longer on a small table than the softmax does."""
    return values if np.isfinite(values).all() else np.nan_to_num(values)


def decimals_of(values: Floats) -> int:
    """The fewest decimals that write all these numbers."""
    return int(decimals_by_cell(values).max(initial=0))


@np.errstate(all="ignore")
def decimals_by_cell(values: Floats) -> Floats:
    """The fewest decimals that write each number, up to MOST_DECIMALS + 1 for "many"."""
    room = 1e-9 + 2e-7 * np.abs(values)  # 5.41 in float32 is 5.4099998
    decimals = np.where(np.isfinite(values), MOST_DECIMALS + 1.0, 0.0)
    for n in range(MOST_DECIMALS, -1, -1):
        decimals[np.abs(values - values.round(n)) <= room] = n
    return decimals
