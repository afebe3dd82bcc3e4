"""GPT-2: a decoder. Each layer normalises first, and then attends under the causal mask."""

import numpy as np

from attention.base.arrays import Floats
from attention.pretrained.layers import ACTIVATIONS, Attention, Config, Shapes, Weights, layer_norm

CAUSAL, ROTATES = True, False
EMBEDDINGS = "wte.weight"
DEFAULTS = {  # transformers' values for options that a config.json leaves out
    "vocab_size": 50257,
    "max_position_embeddings": 1024,
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "n_inner": None,
    "activation_function": "gelu_new",
    "layer_norm_epsilon": 1e-5,
    "tie_word_embeddings": True,
}
SUPPORTED = {
    "activation_function": tuple(ACTIVATIONS),
    "scale_attn_weights": (True,),
    "scale_attn_by_inverse_layer_idx": (False,),
}


def forward(w: Weights, config: Config, ids: list[int], attention: Attention) -> Floats:
    activation, epsilon = ACTIVATIONS[config["activation_function"]], config["layer_norm_epsilon"]

    x = w[EMBEDDINGS][ids] + w["wpe.weight"][: len(ids)]  # (T, width)  token + position
    for layer in (f"h.{i}" for i in range(config["num_hidden_layers"])):
        normed = layer_norm(x, w, f"{layer}.ln_1", epsilon)  # (T, width)
        w_q, w_k, w_v = np.split(w[f"{layer}.attn.c_attn.weight"], 3, axis=-1)  # (width, width) each
        biases = np.split(w[f"{layer}.attn.c_attn.bias"], 3)
        joined = attention(normed, w_q, w_k, w_v, biases=biases)  # (T, width)
        x = x + linear(joined, w, f"{layer}.attn.c_proj")  # (T, width)

        normed = layer_norm(x, w, f"{layer}.ln_2", epsilon)  # (T, width)
        inner = activation(linear(normed, w, f"{layer}.mlp.c_fc"))  # (T, 4 × width)
        x = x + linear(inner, w, f"{layer}.mlp.c_proj")  # (T, width)
    return layer_norm(x, w, "ln_f", epsilon)


def linear(x: Floats, w: Weights, name: str) -> Floats:
    return x @ w[f"{name}.weight"] + w[f"{name}.bias"]  # GPT-2 stores its matrices as (in, out)


def shapes(config: Config) -> Shapes:
    width = config["hidden_size"]
    inner = config["n_inner"] or 4 * width
    parts = {
        "ln_1": (width,),
        "attn.c_attn": (width, 3 * width),
        "attn.c_proj": (width, width),
        "ln_2": (width,),
        "mlp.c_fc": (width, inner),
        "mlp.c_proj": (inner, width),
    }
    yield EMBEDDINGS, (config["vocab_size"], width)
    yield "wpe.weight", (config["max_position_embeddings"], width)
    for i in range(config["num_hidden_layers"]):
        for name, shape in parts.items():
            yield f"h.{i}.{name}.weight", shape
            yield f"h.{i}.{name}.bias", shape[-1:]
    yield "ln_f.weight", (width,)
    yield "ln_f.bias", (width,)
