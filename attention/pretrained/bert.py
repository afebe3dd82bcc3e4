"""BERT: an encoder. Every token sees every other, and each layer normalises afterwards."""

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

CAUSAL = False
POSITIONS = "max_position_embeddings"
SUPPORTED = {  # the first value of each is what a config.json means by leaving it out
    "hidden_act": ("gelu", *ACTIVATIONS),
    "position_embedding_type": ("absolute",),
    "is_decoder": (False,),
}


def forward(w: Weights, config: Config, ids: list[int], attention: Attention) -> Floats:
    activation = ACTIVATIONS[config.get("hidden_act", "gelu")]
    epsilon = config.get("layer_norm_eps", 1e-12)

    tokens = w["embeddings.word_embeddings.weight"][ids]  # (T, width)
    positions = w["embeddings.position_embeddings.weight"][: len(ids)]  # (T, width)
    segment = w["embeddings.token_type_embeddings.weight"][0]  # (width,)  one sentence, so all segment 0
    x = layer_norm(tokens + positions + segment, w, "embeddings.LayerNorm", epsilon)  # (T, width)
    for layer in (f"encoder.layer.{i}" for i in range(config["num_hidden_layers"])):
        q, k, v = (  # (heads, T, d) each
            split_heads(linear(x, w, f"{layer}.attention.self.{role}"), config["num_attention_heads"])
            for role in ("query", "key", "value")
        )
        attended = linear(join_heads(attention(q, k, v)), w, f"{layer}.attention.output.dense")  # (T, width)
        x = layer_norm(x + attended, w, f"{layer}.attention.output.LayerNorm", epsilon)

        inner = activation(linear(x, w, f"{layer}.intermediate.dense"))  # (T, 4 × width)
        x = layer_norm(x + linear(inner, w, f"{layer}.output.dense"), w, f"{layer}.output.LayerNorm", epsilon)
    return x


def linear(x: Floats, w: Weights, name: str) -> Floats:
    return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]  # BERT stores its matrices as (out, in)
