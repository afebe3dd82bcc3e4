"""Read a config.json as transformers does, and refuse by name whatever we do not implement."""

import math
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.pretrained import bert, gpt2, llama
from attention.pretrained.layers import Config

ARCHITECTURES: dict[str, ModuleType] = {"gpt2": gpt2, "bert": bert, "llama": llama}
NEVER: dict[str, tuple[object, ...]] = {
    "quantization_config": (),
    "pruned_heads": ({},),
    "per_layer_config": ({},),
}  # the only values that these options may have, in any architecture
SPELLINGS = {  # other names for an option; of those present, the last wins
    "hidden_size": ("n_embd", "hidden_size"),
    "num_hidden_layers": ("n_layer", "num_hidden_layers"),
    "num_attention_heads": ("n_head", "num_attention_heads"),
    "max_position_embeddings": ("n_positions", "max_position_embeddings"),
    "rope_theta": ("rope_theta", "rope_parameters.rope_theta", "rope_scaling.rope_theta"),
}


def read_config(name: str, written: Mapping[str, Any]) -> tuple[ModuleType, Config]:
    """The architecture, and a value for each of its options."""
    if "model_type" not in written:
        raise InputError("model_missing", name=name, file="model_type (config.json)")
    architecture = ARCHITECTURES.get(str(written["model_type"]))
    if architecture is None:
        raise InputError("model_architecture", name=name, found=excerpt(written["model_type"]))

    def refusal(option: str, found: object) -> InputError:
        return InputError("model_option", name=name, option=option, found=excerpt(found))

    if written.get("rope_scaling"):  # rope_scaling is the older name, and overrides all of rope_parameters
        written = {**written, "rope_parameters": None}
    given = _flat(written)
    for option, values in (NEVER | {"is_causal": (architecture.CAUSAL,)} | architecture.SUPPORTED).items():
        if option in given and given[option] not in values:
            raise refusal(option, given[option])

    config = dict(architecture.DEFAULTS)
    for option, default in architecture.DEFAULTS.items():
        for spelling in filter(given.__contains__, SPELLINGS.get(option, (option,))):
            if not _is_like(given[spelling], default):
                raise refusal(spelling, given[spelling])
            config[option] = given[spelling]

    width, heads = config["hidden_size"], config["num_attention_heads"]
    d = config["head_dim"] = config.get("head_dim") or width // heads
    kv_heads = config["num_key_value_heads"] = config.get("num_key_value_heads") or heads
    if width % heads:
        raise refusal("num_attention_heads", heads)
    if heads % kv_heads:
        raise refusal("num_key_value_heads", kv_heads)
    if d > limits.WIDTH or (architecture.ROTATES and d % 2):
        raise refusal("head_dim", d)
    return architecture, config


def _flat(written: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set. A nested one is also listed as `outer.inner`."""
    given = dict(written)
    for outer, value in written.items():
        if isinstance(value, dict):
            given |= {f"{outer}.{inner}": x for inner, x in value.items()}
    return {option: value for option, value in given.items() if value is not None}


def _is_like(value: object, default: object) -> bool:
    if isinstance(default, bool | str):
        return type(value) is type(default)
    if isinstance(default, float):
        return isinstance(value, int | float) and 0 <= value < math.inf
    return type(value) is int and value > 0
