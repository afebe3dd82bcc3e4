"""The pieces that GPT-2 and BERT share."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from attention.arrays import Floats

Weights = Mapping[str, Floats]
Config = Mapping[str, Any]
Attention = Callable[[Floats, Floats, Floats], Floats]  # q, k, v (heads, T, d) -> output (heads, T, d)


def layer_norm(x: Floats, w: Weights, name: str, epsilon: float) -> Floats:
    centred = x - x.mean(axis=-1, keepdims=True)
    spread = np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + epsilon)
    return centred / spread * w[f"{name}.weight"] + w[f"{name}.bias"]


def split_heads(x: Floats, heads: int) -> Floats:
    return x.reshape(len(x), heads, -1).swapaxes(0, 1)  # (T, width) -> (heads, T, d)


def join_heads(x: Floats) -> Floats:
    return x.swapaxes(0, 1).reshape(x.shape[1], -1)  # (heads, T, d) -> (T, width)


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
