"""The backward pass: how the loss changes with each table of `attend`, from the last to the first."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from attention.base.arrays import Floats, checked_gradient, checked_inputs, summed_to
from attention.core import attend


@dataclass(frozen=True, eq=False)
class Gradients:
    """Each is the loss's gradient with respect to the table of that name, and has its shape."""

    weights: Floats
    scaled: Floats  # each row sums to 0: one key gains only what the others lose
    scores: Floats
    q: Floats
    k: Floats
    v: Floats


def gradients(
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    grad_output: ArrayLike,
    allowed: ArrayLike | None = None,
    *,
    scale: bool = True,
) -> Gradients:
    """Hand the gradient of `attend`'s output, (..., n, dv), back to Q, K and V."""
    q, k, v = checked_inputs(q, k, v, scale, -math.inf, check_finite=True)
    trace = attend(q, k, v, allowed, scale=scale)
    d_output = checked_gradient(grad_output, trace.output.shape)

    d_v = trace.weights.mT @ d_output  # (m, dv)
    d_weights = d_output @ v.mT  # (n, m)
    d_mean = (d_output * trace.output).sum(axis=-1, keepdims=True)  # (n, 1)  d_weights' weighted mean
    d_scaled = trace.weights * (d_weights - d_mean)  # (n, m)  0 wherever the weight is 0
    d_scores = d_scaled / math.sqrt(q.shape[-1]) if scale else d_scaled
    d_q = d_scores @ k  # (n, d)
    d_k = d_scores.mT @ q  # (m, d)
    return Gradients(d_weights, d_scaled, d_scores, summed_to(d_q, q), summed_to(d_k, k), summed_to(d_v, v))
