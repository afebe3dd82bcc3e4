"""Recognise RoPE, ALiBi and their kin by what they do, whatever they are called.

Under all of them a score depends on one query, one key and the distance between them, and at distance 0
it is still q · k. A key of zeros adds nothing to its logit, so the scores can be read one key at a time.
"""

from dataclasses import replace

import numpy as np

from attention.base.arrays import Floats
from attention.checking.judging.cases import TOKENS, Case
from attention.checking.judging.subject import Subject


def factor_under_positions(subject: Subject, case: Case) -> float | None:
    """The factor that q · k is multiplied by, if the weights are a softmax of scores of that kind."""
    n = case.q.shape[-2]
    if n != case.k.shape[-2] or n < 3:
        return None
    keys = min(n, TOKENS)
    case = replace(case, k=case.k * (np.arange(n) < keys)[:, None])
    weights, bias = subject.weights(case), np.log(subject.weights(replace(case, k=0 * case.k)))
    scores = _scores(subject, case, bias, keys)

    own, products = scores.diagonal(axis1=-2, axis2=-1)[..., 1:keys], (case.q * case.k).sum(-1)[..., 1:keys]
    known = np.isfinite(own)
    factor = (own * products)[known].sum() / (products**2)[known].sum()
    if not (abs(factor) > 1e-3 and _agree(own, factor * products)):
        return None
    powers = np.exp(bias + np.nan_to_num(scores))
    if not _agree(weights, powers / powers.sum(axis=-1, keepdims=True)):
        return None
    later = replace(case, q=np.roll(case.q, 1, axis=-2), k=np.roll(case.k, 1, axis=-2))
    if not _agree(_scores(subject, later, bias, keys)[..., 1:, 1:keys], scores[..., :-1, : keys - 1]):
        return None
    last_query = replace(case, q=case.q * (np.arange(n) == n - 1)[:, None])
    return float(factor) if _agree(subject.weights(last_query)[..., -1, :], weights[..., -1, :]) else None


def _scores(subject: Subject, case: Case, bias: Floats, keys: int) -> Floats:
    """Measure the scores a key at a time.

    A blocked key, and one that is alone in its row, give no finite score.
    """
    scores = np.zeros_like(bias)
    for key in range(keys):
        only = np.arange(bias.shape[-1]) == key
        gain = np.log(subject.weights(replace(case, k=case.k * only[:, None]))) - bias
        scores[..., key] = gain[..., key] - np.fmax.reduce(gain[..., ~only], axis=-1)
    return scores


def _agree(one: Floats, other: Floats) -> bool:
    known = np.isfinite(one) & np.isfinite(other)
    return bool(known.any() and np.allclose(one[known], other[known], rtol=2e-3, atol=2e-3))
