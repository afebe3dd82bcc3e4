"""BERT: an encoder. Every token sees every other, and each layer normalises afterwards."""

from attention.base.arrays import Floats
from attention.pretrained.layers import ACTIVATIONS, Attention, Config, Shapes, Weights, layer_norm, project

CAUSAL, ROTATES = False, False
EMBEDDINGS = "embeddings.word_embeddings.weight"
DEFAULTS = {  # transformers' values for options that a config.json leaves out
    "vocab_size": 30522,
    "max_position_embeddings": 512,
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "intermediate_size": 3072,
    "type_vocab_size": 2,
    "hidden_act": "gelu",
    "layer_norm_eps": 1e-12,
}
SUPPORTED = {
    "hidden_act": tuple(ACTIVATIONS),
    "position_embedding_type": ("absolute",),
    "is_decoder": (False,),
}
ROLES = ("query", "key", "value")


def forward(w: Weights, config: Config, ids: list[int], attention: Attention) -> Floats:
    activation, epsilon = ACTIVATIONS[config["hidden_act"]], config["layer_norm_eps"]

    tokens = w[EMBEDDINGS][ids]  # (T, width)
    positions = w["embeddings.position_embeddings.weight"][: len(ids)]  # (T, width)
    segments = w["embeddings.token_type_embeddings.weight"][segment_ids(ids, config)]  # (T, width)
    x = layer_norm(tokens + positions + segments, w, "embeddings.LayerNorm", epsilon)  # (T, width)
    for layer in (f"encoder.layer.{i}" for i in range(config["num_hidden_layers"])):
        w_q, w_k, w_v = (w[f"{layer}.attention.self.{role}.weight"].T for role in ROLES)  # (width, width)
        biases = [w[f"{layer}.attention.self.{role}.bias"] for role in ROLES]
        joined = attention(x, w_q, w_k, w_v, biases=biases)  # (T, width)
        attended = linear(joined, w, f"{layer}.attention.output.dense")  # (T, width)
        x = layer_norm(x + attended, w, f"{layer}.attention.output.LayerNorm", epsilon)

        inner = activation(linear(x, w, f"{layer}.intermediate.dense"))  # (T, 4 × width)
        x = layer_norm(x + linear(inner, w, f"{layer}.output.dense"), w, f"{layer}.output.LayerNorm", epsilon)
    return x


def segment_ids(ids: list[int], config: Config) -> list[int]:
    """BERT reads pairs of sentences: 0 up to and including the first [SEP], and 1 after it."""
    separator = config["separator_id"]
    is_pair = separator in ids and config["type_vocab_size"] > 1
    first = ids.index(separator) + 1 if is_pair else len(ids)
    return [0] * first + [1] * (len(ids) - first)


def linear(x: Floats, w: Weights, name: str) -> Floats:
    return project(x, w[f"{name}.weight"]) + w[f"{name}.bias"]


def shapes(config: Config) -> Shapes:
    width, inner = config["hidden_size"], config["intermediate_size"]
    parts = {
        **{f"attention.self.{role}": (width, width) for role in ROLES},
        "attention.output.dense": (width, width),
        "attention.output.LayerNorm": (width,),
        "intermediate.dense": (inner, width),
        "output.dense": (width, inner),
        "output.LayerNorm": (width,),
    }
    yield EMBEDDINGS, (config["vocab_size"], width)
    yield "embeddings.position_embeddings.weight", (config["max_position_embeddings"], width)
    yield "embeddings.token_type_embeddings.weight", (config["type_vocab_size"], width)
    yield "embeddings.LayerNorm.weight", (width,)
    yield "embeddings.LayerNorm.bias", (width,)
    for i in range(config["num_hidden_layers"]):
        for name, shape in parts.items():
            yield f"encoder.layer.{i}.{name}.weight", shape
            yield f"encoder.layer.{i}.{name}.bias", shape[:1]
