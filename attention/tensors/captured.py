"""From what was seen of a layer to its weights, and to a Q, K and V that `attend` turns into them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.core import attend, softmax
from attention.tensors.sighting import LayerCalls, Sighting

BLOCKED = -5000  # a logit below this is masked; BERT adds only −10,000
MOST_ERROR = 0.02  # of a weight, however coarse the model's format


@dataclass(frozen=True, eq=False)
class CapturedLayer:
    """One attention. Where `q` is not None, `attend(q, k, v, allowed).weights` are its weights."""

    name: str  # of its module, or empty
    weights: Floats = field(repr=False)  # (batch, heads, n, m)
    allowed: Mask = field(repr=False)  # (batch, heads, n, m)
    q: Floats | None = field(repr=False)  # (batch, heads, n, d)  times scale × √d, which is usually 1
    k: Floats | None = field(repr=False)  # (batch, heads, m, d)  a shared head is repeated
    v: Floats | None = field(repr=False)  # (batch, heads, m, dv)
    scale: float | None  # what the model multiplies its scores by
    notes: frozenset[str] = field(repr=False)  # keys under `capture.note` in the locale files
    role: str = field(default="", repr=False)  # beside cross-attention: "source", "target" or "cross"


def layer_of(steps: LayerCalls) -> CapturedLayer:
    """One table: each step's rows, under those of the steps before it."""
    seen, first = steps.steps, steps.steps[0]
    batch, heads, _, d = first.q.shape
    q = np.concatenate([step.q for step in seen], axis=2)
    k, v = (x.repeat(heads // x.shape[1], axis=1) for x in (steps.k, steps.v))
    shape = (batch, heads, q.shape[2], k.shape[2])
    weights, logits, top = np.zeros(shape, q.dtype), np.full(shape, -np.inf, q.dtype), 0
    for step, keys in zip(seen, steps.columns, strict=True):
        rows = slice(top, top := top + step.q.shape[2])
        logits[:, :, rows, keys], weights[:, :, rows, keys] = softmax_of(step, k[:, :, keys])
    allowed = ~(logits < BLOCKED)
    n = q.shape[2]
    uses_later_keys = allowed[..., n:].any() or weights[..., n:].any()
    if len(seen) > 1 and not uses_later_keys:  # a static cache has spare keys
        weights, logits, allowed = weights[..., :n], logits[..., :n], allowed[..., :n]
        k, v = k[:, :, :n], v[:, :, :n]

    notes = {*first.signs - {"cap", "sink"}, *(["steps"] if len(seen) > 1 else [])}
    scale = first.scale or _fitted_scale(q @ k.mT, logits, allowed, d, first.precision)
    factor = scale * math.sqrt(d)
    q = q if math.isclose(factor, 1, rel_tol=1e-6) else q * factor
    ours = attend(q, k, v, allowed, check_finite=False)
    largest = np.abs(ours.scaled, where=allowed, out=np.zeros_like(ours.scaled)).max()
    room = min(8 * first.precision * (1 + largest), MOST_ERROR)
    is_off = ~np.isclose(ours.weights, weights, rtol=0, atol=np.nan_to_num(room), equal_nan=True)
    if not is_off.any():
        return CapturedLayer(first.caller.name, weights, allowed, q, k, v, scale, frozenset(notes))
    if not (is_off & allowed.any(axis=-1, keepdims=True)).any():
        notes.add("empty")
    else:
        notes.add(min(first.signs & {"cap", "sink"}, default="bias"))
    return CapturedLayer(first.caller.name, weights, allowed, None, None, None, None, frozenset(notes))


def softmax_of(step: Sighting, k: Floats) -> tuple[Floats, Floats]:
    """The step's logits and weights."""
    if step.weights is not None:
        return np.log(step.weights) if step.logits is None else step.logits, step.weights
    logits = step.q @ k.mT * (step.scale or 1) + (0 if step.logits is None else step.logits)
    return logits, softmax(logits)


def _fitted_scale(scores: Floats, logits: Floats, allowed: Mask, d: int, precision: float) -> float:
    """By least squares. Each row is centred first, since a softmax ignores what is added to a whole row."""
    usable = allowed & np.isfinite(logits) & np.isfinite(scores)
    counts = np.maximum(usable.sum(axis=-1, keepdims=True), 1)

    def centred(table: Floats) -> Floats:
        table = np.where(usable, table, 0).astype(float)
        return np.where(usable, table - table.sum(axis=-1, keepdims=True) / counts, 0)

    x, y = centred(scores), centred(logits)
    usual = 1 / math.sqrt(d)
    fitted = float((x * y).sum() / (x * x).sum()) if x.any() else usual
    near = [exact for exact in (usual, 1.0) if math.isclose(fitted, exact, rel_tol=max(2 * precision, 1e-4))]
    return near[0] if near else fitted


def side_by_side(heads: Sequence[CapturedLayer]) -> CapturedLayer:
    """One layer of heads that were called one at a time."""
    first = heads[0]
    if len(heads) == 1:
        return first
    names = ["weights", "allowed"]
    is_plain = all(
        x.scale and first.scale and math.isclose(x.scale, first.scale, rel_tol=1e-3) for x in heads
    )
    if is_plain:
        names += ["q", "k", "v"]
    else:
        first = replace(first, q=None, k=None, v=None, scale=None)
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(x, name) for x in heads], axis=1) for name in names
    }
    notes = frozenset({"one_by_one"}).union(*(x.notes for x in heads))
    if not is_plain and all(x.scale for x in heads):
        notes |= {"scales"}
    paths = zip(*(x.name.split(".") for x in heads), strict=False)
    shared = [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, paths)]
    return replace(first, name=".".join(shared), notes=notes, **arrays)
