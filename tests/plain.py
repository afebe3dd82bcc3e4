"""Attention in loops, sharing no code with the product: the browser tests' source of expected values."""

import math

import numpy as np

RULES = {
    "none": lambda i, j, size: True,
    "causal": lambda i, j, size: j <= i,
    "prefix": lambda i, j, size: j <= i or j < size,
    "block": lambda i, j, size: j // size <= i // size,
    "window": lambda i, j, size: 0 <= i - j < size,
}


def plain_softmax(table):
    powers = [[0.0 if x == -math.inf else math.exp(x - max(row)) for x in row] for row in table.tolist()]
    return np.array([np.divide(row, sum(row) or 1) for row in powers])


def plain_trace(sentence, mask="none", *, size=2, fill="-inf", pad=True, scale=True, offset=0):
    """By stage, with `allowed` too."""
    keys = list(enumerate(sentence.tokens))
    allowed = np.array(
        [
            [RULES[mask](i + offset, j, size) and not (pad and token == "<pad>") for j, token in keys]
            for i in range(len(sentence.q))
        ]
    )
    scores = np.einsum("id,jd->ij", sentence.q, sentence.k)
    scaled = scores / (math.sqrt(sentence.q.shape[1]) if scale else 1)
    masked = np.where(allowed, scaled, float(fill))
    weights = plain_softmax(masked)
    stages = {"scores": scores, "scale": scaled, "mask": masked, "weights": weights}
    return stages | {"output": weights @ sentence.v, "allowed": allowed}
