"""A sighting from PyTorch's tensors: a fused kernel's arguments, or the operands of two products."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from attention import masks
from attention.base.arrays import Floats
from attention.tensors.sighting import Caller, Sighting


@dataclass(eq=False)
class Scores:
    """A product of two activations, and what has since been done to it. It may turn out to be QKᵀ."""

    left: Tensor  # (N, rows, d)
    right: Tensor  # (N, d, columns)
    factors: tuple[float, float]  # the numbers that each had just been multiplied by
    sources: tuple[int, int]  # the latest attention whose output went into each
    logits: Tensor | None = None
    softmax: Tensor | None = None  # None where the softmax is written out with exp
    axis: int = -1  # the softmax's, counted from the end
    signs: set[str] = field(default_factory=set)


def copied(x: Tensor) -> Floats:
    """On the CPU, and at least float32."""
    return x.detach().to("cpu", torch.promote_types(x.dtype, torch.float32), copy=True).numpy()


def fused(given: Mapping[str, Any], factors: tuple[float, float] = (1, 1)) -> Sighting:
    """From the arguments of any of the kernels behind scaled_dot_product_attention.

    Q and K have just been multiplied by `factors`, which count as part of the scale.
    """
    q, k, v = (copied(given[name]) for name in ("query", "key", "value"))
    mask = next((given[name] for name in ("attn_mask", "attn_bias") if given.get(name) is not None), None)
    added = None
    if mask is not None:
        added = copied(torch.where(mask, 0.0, -math.inf) if mask.dtype == torch.bool else mask)
        added = added.reshape((1,) * (4 - added.ndim) + added.shape)
    if given.get("is_causal"):  # PyTorch starts the triangle at the first key
        is_past = masks.causal(q.shape[2], n_keys=k.shape[2])[None, None]
        added = np.where(is_past, 0 if added is None else added, -np.inf).astype(q.dtype)
    scale = (given.get("scale") or 1 / math.sqrt(q.shape[3])) * math.prod(factors)
    q, k = q / factors[0], k / factors[1]
    signs = frozenset({"dropout"} if given.get("dropout_p") else ())
    return Sighting(q, k, v, torch.finfo(given["query"].dtype).eps, logits=added, scale=scale, signs=signs)


def whole_layer(given: Mapping[str, Any], length: int) -> Sighting:
    """From the fast path of nn.MultiheadAttention or nn.TransformerEncoderLayer, which is self-attention.

    A padded batch arrives with its padding cut off, from `length` tokens.
    """
    x, heads = given.get("src", given.get("query")), given.get("num_heads", given.get("num_head"))
    blocked = given.get("mask")
    if x.is_nested:
        lengths = torch.tensor([len(item) for item in x.unbind()], device=x.device)
        length = max(length, int(lengths.max()))
        x = x.to_padded_tensor(0.0, (len(lengths), length, given["embed_dim"]))
        is_pad = torch.arange(length, device=x.device) >= lengths[:, None]
        blocked = is_pad[:, None, None, :] | is_pad[:, None, :, None]
    elif blocked is not None and given.get("mask_type") == 1:  # padding: (batch, keys)
        blocked = blocked[:, None, None, :]
    if given.get("norm_first"):
        x = functional.layer_norm(x, x.shape[-1:], given["norm_weight_1"], given["norm_bias_1"], given["eps"])
    projected = functional.linear(x, given["qkv_weight"], given["qkv_bias"])
    q, k, v = projected.reshape(*x.shape[:2], 3, heads, -1).permute(2, 0, 3, 1, 4)
    return fused({"query": q, "key": k, "value": v, "attn_mask": None if blocked is None else blocked == 0})


def written_out(scores: Scores, weights: Tensor, v: Tensor, caller: Caller) -> Sighting | None:
    """From `weights` (N, rows, keys) @ `v` (N, keys, dv). None if the scores have other rows or keys."""
    assert scores.logits is not None
    count, rows, m = weights.shape
    if scores.softmax is not None and torch.equal(scores.softmax.flatten(), weights.flatten()):
        scores.axis = -1  # it is used as it lies, even if it ran along the wrong axis
    q, k = scores.left / scores.factors[0], scores.right.mT / scores.factors[1]
    if (scores.axis == -2 and scores.logits.shape[-2:] == (m, rows)) or q.shape[1] != rows:  # it was K Qᵀ
        q, k = k, q
        scores.sources = scores.sources[::-1]
    if (q.shape[:2], k.shape[:2]) != ((count, rows), (count, m)):
        return None

    signs, logits, softmax = set(scores.signs), scores.logits, scores.softmax
    if scores.axis == -2:
        logits, softmax = logits.mT, None if softmax is None else softmax.mT
    if logits.shape[-1] == m + 1:
        signs.add("sink")
        logits, softmax = logits[..., :m], None if softmax is None else softmax[..., :m]
    # The softmax's own shape shows the batch and the heads, which a product folds into one axis.
    is_in_order = scores.axis >= -2 and logits.shape[-1] == m and logits.numel() == weights.numel()
    is_in_order = is_in_order and logits.ndim > 1 and rows % logits.shape[-2] == 0
    if logits.ndim == 4 and logits.shape[-2] != rows:
        is_in_order = is_in_order and caller.rows != logits.shape[0] * rows  # or it is (batch, n, heads, m)
    n = logits.shape[-2] if is_in_order else rows
    if is_in_order and logits.ndim > 3 and count % len(logits) == 0:
        batch = len(logits)
    elif caller.heads:
        batch = count // caller.heads
    elif caller.rows == n:  # one sequence went in, so these are its heads
        batch = 1
    else:
        batch = count
        if count > 1 and caller.rows != count * n:
            signs.add("folded")
    if "dropout" in signs and is_in_order and softmax is not None:
        weights = softmax
    else:
        signs.discard("dropout")

    def by_head(x: Tensor, length: int) -> Floats:
        return copied(x).reshape(batch, -1, length, x.shape[-1])

    precision = max(torch.finfo(x.dtype).eps for x in (q, logits, v))
    vectors = by_head(q, n), by_head(k, m), by_head(v, m)
    known_logits = by_head(logits, n) if is_in_order else None
    return Sighting(*vectors, precision, by_head(weights, n), known_logits, signs=frozenset(signs))
