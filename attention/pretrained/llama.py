"""Llama: a decoder like GPT-2, with RMSNorm, SwiGLU, RoPE for positions, and heads that share K and V."""

import numpy as np

from attention.base.arrays import Floats
from attention.pretrained.layers import Attention, Config, Shapes, Weights, project

CAUSAL, ROTATES = True, True
EMBEDDINGS = "embed_tokens.weight"
DEFAULTS = {  # transformers' values for options that a config.json leaves out
    "vocab_size": 32000,
    "max_position_embeddings": 2048,
    "hidden_size": 4096,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": None,  # as many as there are heads
    "head_dim": None,  # the width, split evenly
    "intermediate_size": 11008,
    "rms_norm_eps": 1e-6,
    "rope_theta": 10_000.0,
    "tie_word_embeddings": False,
}
SUPPORTED = {
    "hidden_act": ("silu", "swish"),
    "attention_bias": (False,),
    "mlp_bias": (False,),
    "rope_interleaved": (False,),
    "partial_rotary_factor": (1,),
    "rope_parameters.partial_rotary_factor": (1,),
    "rope_parameters.rope_type": ("default",),  # the others scale RoPE for longer texts
    "rope_parameters.type": ("default",),
    "rope_scaling.partial_rotary_factor": (1,),
    "rope_scaling.rope_type": ("default",),
    "rope_scaling.type": ("default",),
}


def forward(w: Weights, config: Config, ids: list[int], attention: Attention) -> Floats:
    epsilon, kv_heads, base = config["rms_norm_eps"], config["num_key_value_heads"], config["rope_theta"]

    x = w[EMBEDDINGS][ids]  # (T, width)  no position is added: RoPE turns Q and K in every layer
    x = np.asfortranarray(x)  # the same numbers, laid out in memory as `project` reads and writes them
    for layer in (f"layers.{i}" for i in range(config["num_hidden_layers"])):
        normed = rms_norm(x, w[f"{layer}.input_layernorm.weight"], epsilon)  # (T, width)
        w_q, w_k, w_v = (w[f"{layer}.self_attn.{role}_proj.weight"].T for role in "qkv")
        joined = attention(normed, w_q, w_k, w_v, kv_heads=kv_heads, rope="halves", rope_base=base)
        x = x + project(joined, w[f"{layer}.self_attn.o_proj.weight"])  # (T, width)

        normed = rms_norm(x, w[f"{layer}.post_attention_layernorm.weight"], epsilon)  # (T, width)
        x = x + swiglu(normed, w, f"{layer}.mlp")  # (T, width)
    return rms_norm(x, w["norm.weight"], epsilon)


def rms_norm(x: Floats, gain: Floats, epsilon: float) -> Floats:
    """LayerNorm without the centring and the bias."""
    size = np.sqrt((x * x).mean(axis=-1, keepdims=True) + epsilon)  # (T, 1)
    return x / size * gain


def swiglu(x: Floats, w: Weights, name: str) -> Floats:
    """Two projections, of which one is a gate for the other."""
    gate = silu(project(x, w[f"{name}.gate_proj.weight"]))  # (T, inner)
    up = project(x, w[f"{name}.up_proj.weight"])  # (T, inner)
    return project(gate * up, w[f"{name}.down_proj.weight"])  # (T, width)


def silu(x: Floats) -> Floats:
    with np.errstate(over="ignore"):  # far below 0 this is x / inf, which is rightly 0
        return x / (1 + np.exp(-x))


def shapes(config: Config) -> Shapes:
    width, inner, d = config["hidden_size"], config["intermediate_size"], config["head_dim"]
    queries, keys = config["num_attention_heads"] * d, config["num_key_value_heads"] * d
    parts = {
        "input_layernorm": (width,),
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "post_attention_layernorm": (width,),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
    }
    yield EMBEDDINGS, (config["vocab_size"], width)
    for i in range(config["num_hidden_layers"]):
        for name, shape in parts.items():
            yield f"layers.{i}.{name}.weight", shape
    yield "norm.weight", (width,)
