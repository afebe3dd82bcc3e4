"""The pieces that GPT-2, BERT and Llama share."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.block import norm
from attention.layer import join_heads, multi_head

Weights = Mapping[str, Floats]
Config = Mapping[str, Any]
Shapes = Iterator[tuple[str, tuple[int, ...]]]  # the name and shape of each tensor that a model needs


class Reached(Exception):
    """Ends a forward pass that has come to the last heads that are wanted."""


@dataclass(frozen=True, eq=False)
class Attention:
    """`multi_head` under one pass's switches. It keeps what the heads of each layer computed."""

    allowed: Mask  # (T, T)
    scale: bool
    fill: float
    on: Mask  # (layers, heads)  False for a head that is switched off
    stop_at: int | None = None  # the pass ends after this layer's heads
    kept: list[tuple[Floats, Floats, Floats, Floats]] = field(default_factory=list)  # Q, K, V and weights

    def __call__(self, x: Floats, w_q: Floats, w_k: Floats, w_v: Floats, **options: Any) -> Floats:
        """The next layer's heads, joined and ready for W_O: (T, heads × d)."""
        index = len(self.kept)
        on = self.on[index]  # (heads,)
        switches: dict[str, Any] = {"allowed": self.allowed, "scale": self.scale, "fill": self.fill}
        layer = multi_head(x, w_q, w_k, w_v, heads=len(on), **switches, **options)
        self.kept.append((layer.q, layer.k, layer.v, layer.heads.weights))
        if index == self.stop_at:
            raise Reached
        return layer.joined if on.all() else join_heads(layer.heads.output * on[:, None, None])


def project(x: Floats, w: Floats) -> Floats:
    """x @ w.T, for a matrix stored as (out, in). With few tokens BLAS is a third faster this way round."""
    return (w @ x.T).T


def layer_norm(x: Floats, w: Weights, name: str, epsilon: float) -> Floats:
    return norm(x, epsilon) * w[f"{name}.weight"] + w[f"{name}.bias"]


def gelu_tanh(x: Floats) -> Floats:
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * x * (1 + 0.044715 * x * x)))


def gelu(x: Floats) -> Floats:
    """The exact form, which BERT needs. NumPy has no erf, so this uses Abramowitz and Stegun's 7.1.26."""
    z = np.abs(x) / math.sqrt(2)
    t = 1 / (1 + 0.3275911 * z)
    series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))))
    erf = 1 - series * np.exp(-z * z)
    return 0.5 * x * (1 + np.copysign(erf, x))


ACTIVATIONS = {"gelu": gelu, "gelu_new": gelu_tanh, "gelu_pytorch_tanh": gelu_tanh}
