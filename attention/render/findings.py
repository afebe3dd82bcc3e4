"""What is odd about one head's numbers, and the likely cause."""

from collections.abc import Mapping

import numpy as np

from attention import masks
from attention.base.arrays import Floats, Mask
from attention.base.i18n import Localised, in_every_language, one_after_another
from attention.base.text import number

ROUNDING = 0.02  # how far from 1 a row of bfloat16 or printed weights may sum


def about_mask(allowed: Mask) -> Localised:
    """A warning if the mask allows only the future, as a causal mask does when True means "blocked"."""
    n, m = allowed.shape
    past = masks.causal(n, n_keys=m, offset=max(m - n, 0))
    only_future = not allowed[past].any()
    # With more keys than queries, PyTorch starts the triangle at key 0. One such row may be only padding.
    from_key_0 = n > 1 and np.array_equal(allowed, ~masks.causal(n, n_keys=m))
    return in_every_language("show.only_future") if allowed.any() and (only_future or from_key_0) else {}


def about_weights(weights: Floats, allowed: Mask | None = None) -> Localised:
    """A warning that names the likely cause, unless every row of weights sums to 1."""
    broken = np.isnan(weights).any(axis=1)
    if broken.any():
        first = int(broken.argmax())
        empty = allowed is not None and not allowed[broken].any()
        return in_every_language("show.nan_empty" if empty else "show.nan", count=broken.sum(), row=first)
    with np.errstate(invalid="ignore", over="ignore"):
        sums = weights.sum(axis=1, dtype=float)
        off = ~(np.abs(sums - 1) <= ROUNDING)
        if (weights < 0).any():
            return in_every_language("show.negative" if not off.any() else "show.scores")
        if not off.any():
            return {}
        first = int(off.argmax())
        details = {"count": off.sum(), "rows": len(sums), "row": first, "total": number(sums[first])}
        cause = _cause(weights, sums, off)
    found, why = in_every_language("show.sums", **details), in_every_language(f"show.cause.{cause}")
    may_be_sink = cause in ("mask_after", "other") and (sums <= 1 + ROUNDING).all()
    return one_after_another(found, why, in_every_language("show.cause.sink") if may_be_sink else {})


def _cause(weights: Floats, sums: Floats, off: Mask) -> str:
    if (np.abs(weights.sum(axis=0, dtype=float) - 1) <= ROUNDING).all():
        return "axis"
    if (sums[off] == 0).all():
        return "empty"
    if abs(sums.sum() - 1) <= ROUNDING and len(sums) > 1:
        return "whole"
    triangle = masks.causal(len(weights), n_keys=weights.shape[1])
    if (sums <= 1 + ROUNDING).all() and np.array_equal(weights > 0, triangle) and not triangle.all():
        return "mask_after"
    is_causal = not weights[~triangle].any()
    holes = (weights == 0) & triangle if is_causal else weights == 0  # zeros that no causal mask explains
    if (holes.any() or np.ptp(sums) < ROUNDING) and 0.5 < sums.mean() < 1.5 and (sums > 1).any():
        return "dropout"
    return "scores" if weights.max() > 1 + ROUNDING else "other"


def about_vectors(vectors: Mapping[str, Floats], scores: Floats) -> Localised:
    """A warning if Q, K, V or the scores hold NaN or an infinity."""
    for name, values in vectors.items():
        if not np.isfinite(values).all():
            index = np.argwhere(~np.isfinite(values))[0].tolist()
            value = number(values[tuple(index)])
            return in_every_language("show.not_finite", name=name.upper(), index=index, value=value)
    return {} if np.isfinite(scores).all() else in_every_language("show.overflow", dtype=scores.dtype)
