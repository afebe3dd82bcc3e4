"""GPT-2: a decoder. Each layer normalises first, and then attends under the causal mask."""

import numpy as np

from attention.arrays import Floats
from attention.pretrained.layers import (
    ACTIVATIONS,
    Attention,
    Config,
    Weights,
    join_heads,
    layer_norm,
    split_heads,
)

CAUSAL = True
POSITIONS = "n_positions"
SUPPORTED = {  # the first value of each is what a config.json means by leaving it out
    "activation_function": ("gelu_new", *ACTIVATIONS),
    "scale_attn_weights": (True,),
    "scale_attn_by_inverse_layer_idx": (False,),
}


def forward(w: Weights, config: Config, ids: list[int], attention: Attention) -> Floats:
    activation = ACTIVATIONS[config.get("activation_function", "gelu_new")]
    epsilon = config.get("layer_norm_epsilon", 1e-5)

    x = w["wte.weight"][ids] + w["wpe.weight"][: len(ids)]  # (T, width)  token + position
    for layer in (f"h.{i}" for i in range(config["n_layer"])):
        normed = layer_norm(x, w, f"{layer}.ln_1", epsilon)  # (T, width)
        qkv = linear(normed, w, f"{layer}.attn.c_attn")  # (T, 3 × width)
        q, k, v = (split_heads(part, config["n_head"]) for part in np.split(qkv, 3, axis=-1))  # (heads, T, d)
        x = x + linear(join_heads(attention(q, k, v)), w, f"{layer}.attn.c_proj")  # (T, width)

        normed = layer_norm(x, w, f"{layer}.ln_2", epsilon)  # (T, width)
        inner = activation(linear(normed, w, f"{layer}.mlp.c_fc"))  # (T, 4 × width)
        x = x + linear(inner, w, f"{layer}.mlp.c_proj")  # (T, width)
    return layer_norm(x, w, "ln_f", epsilon)


def logits(w: Weights, last: Floats) -> Floats:
    """A score for each token that could come next. Most checkpoints reuse the token vectors for this."""
    return w.get("lm_head.weight", w["wte.weight"]) @ last  # (vocabulary,)


def linear(x: Floats, w: Weights, name: str) -> Floats:
    return x @ w[f"{name}.weight"] + w[f"{name}.bias"]  # GPT-2 stores its matrices as (in, out)
