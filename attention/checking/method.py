"""Attention with a knob at every step where people go wrong. Each default is the right choice."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.layer import join_heads, split_heads

LARGE = -1e9
# The four ways to block a score agree, except on a row with no allowed key. It comes out as zeros, as NaN
# (−∞ in a plain softmax), as an even spread (replaced by −1e9) or as if unmasked (−1e9 added).
Fill = Literal["zeros", "nan", "even", "unmasked"]
FILLS: tuple[Fill, ...] = ("zeros", "nan", "even", "unmasked")
SUMMED_AXES: dict[str, int | tuple[int, ...] | None] = {
    "columns": -2,
    "heads": -3,
    "batch": -4,
    "table": (-2, -1),
    "everything": None,
}


@dataclass(frozen=True, eq=False)
class Method:
    allowed: Mask
    divisor: float
    split_by_reshape: bool = False
    scores: Literal["qk", "kq", "reshaped", "all-heads"] = "qk"
    rows_up: int = 0  # each row uses the query this far above its own
    masking: Literal["fill", "zero", "after", "add-allowed", "add-blocked", "times-infinity", "zeros"] = (
        "fill"
    )
    fill: Fill = "zeros"
    # Which maximum is subtracted.
    shift: Literal["own", "row", "table", "misaligned", "none", "none-float32"] = "own"
    exp: bool = True
    sums: str = "rows"  # what the powers are summed over; also "misaligned", "none", or one of SUMMED_AXES
    weights_transposed: bool = False
    join_by_reshape: bool = False

    @cached_property
    def before_softmax(self) -> tuple[object, ...]:
        """Two methods that agree in this give equal logits."""
        scores = (self.split_by_reshape, self.scores, self.rows_up, self.divisor)
        return (*scores, id(self.allowed), self.masking, "zeros" if self.fill == "nan" else self.fill)

    @cached_property
    def from_softmax(self) -> tuple[object, ...]:
        """Two methods that agree in this have logits of one shape, and go on from them in the same way."""
        softmax = (self.scores == "all-heads", self.shift, self.exp, self.sums, self.fill == "zeros")
        late_mask = self.masking == "after" and id(self.allowed)
        return (*softmax, late_mask, self.weights_transposed, self.split_by_reshape, self.join_by_reshape)

    def output(self, q: Floats, k: Floats, v: Floats) -> Floats:
        q, k, v = map(self.as_split, (q, k, v))
        with np.errstate(all="ignore"):
            return self.as_joined(self.weights(self.logits(q, k)) @ v)

    def as_split(self, x: Floats) -> Floats:
        return join_heads(x).reshape(x.shape) if self.split_by_reshape else x

    def as_joined(self, output: Floats) -> Floats:
        if not self.join_by_reshape:
            return output
        *batch, heads, n, dv = output.shape
        return split_heads(output.reshape(*batch, n, heads * dv), heads)

    def raw_scores(self, q: Floats, k: Floats) -> Floats:
        if self.scores == "kq":
            return k @ q.mT
        if self.scores == "all-heads":
            return (q @ k.mT).sum(axis=-3, keepdims=True)
        q = np.roll(q, self.rows_up, axis=-2) if self.rows_up else q
        return q @ (k.reshape(k.mT.shape) if self.scores == "reshaped" else k.mT)

    def logits(self, q: Floats, k: Floats) -> Floats:
        """What goes into the softmax."""
        scaled, allowed = self.raw_scores(q, k) / self.divisor, self.allowed
        match self.masking:
            case "after":
                return scaled
            case "zero":
                return np.where(allowed, scaled, 0.0)
            case "add-allowed":
                return scaled + allowed
            case "add-blocked":
                return scaled + ~allowed
            case "times-infinity":
                return scaled + np.where(allowed, np.nan, -np.inf)
            case "zeros":
                allowed = allowed & (scaled != 0)
        if self.fill == "unmasked":
            return np.where(allowed, scaled, scaled + LARGE)
        return np.where(allowed, scaled, LARGE if self.fill == "even" else -np.inf)

    def weights(self, logits: Floats, decimals: int | None = None) -> Floats:
        """The softmax and what follows it. By hand, people round the powers to a few `decimals`."""
        with np.errstate(all="ignore"):
            powers = self._powers(logits) if self.exp else np.where(logits > LARGE / 2, logits, 0.0)
            powers = powers if decimals is None else powers.round(decimals)
            weights = (powers / self._totals(powers)).astype(float)
        if self.fill == "zeros":
            weights = np.where((logits == -np.inf).all(axis=self._axis, keepdims=True), 0.0, weights)
        if self.masking == "after":
            weights = weights * self.allowed
        return weights.mT if self.weights_transposed else weights

    @property
    def _axis(self) -> int | tuple[int, ...] | None:
        return SUMMED_AXES.get(self.sums, -1)

    def _powers(self, logits: Floats) -> Floats:
        match self.shift:
            case "none":
                return np.exp(logits)
            case "none-float32":
                return np.exp(logits.astype(np.float32))
            case "misaligned":  # without keepdims, row j's maximum lands on column j
                return np.exp(logits - logits.max(axis=-1)[..., None, :])
        axis = {"own": self._axis, "row": -1, "table": (-2, -1)}[self.shift]
        return np.exp(logits - logits.max(axis=axis, keepdims=True))

    def _totals(self, powers: Floats) -> Floats | float:
        if self.sums == "misaligned":
            return powers.sum(axis=-1)[..., None, :]
        return 1.0 if self.sums == "none" else powers.sum(axis=self._axis, keepdims=True)
