"""Read the arrays in a .npy or .npz file, and cut one head out of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.parsing.npy import read_arrays
from attention.sentence.sentence import Sentence
from attention.tensors.arrays import MOST_AXES, Tensors, given


def read_tensors(data: bytes) -> Tensors:
    """Read a .npy or .npz file. A file holds no lists, so a fifth axis is taken for the layers."""
    arrays: dict[str, Any] = dict(read_arrays(data))
    tokens = arrays.pop("tokens", None)
    names = list("qkv") if set(arrays) == set("qkv") else ["weights"]
    if len(arrays) != len(names) or (len(names) == 1 and set(arrays) <= set("qkv")):
        raise InputError("npy_names", found=excerpt(", ".join(arrays), 80))
    found: Mapping[str, NDArray[Any]] = arrays if len(names) > 1 else {"weights": arrays.popitem()[1]}
    tensors = Tensors({name: given(name, _layers(found[name])) for name in names}, tokens=tokens)
    limits.check("tokens", max(tensors.shape[3:]), limits.TOKENS)
    return tensors


def _layers(array: NDArray[Any]) -> Any:
    if array.ndim != MOST_AXES + 1:
        return array
    limits.check("layers", len(array), limits.TOKENS)
    return list(array)


def one_head(tensors: Tensors, layer: int, item: int, head: int) -> Tensors | Sentence:
    heads = tensors.shape[2]
    cut = {
        name: x.layers[layer].reshape(x.axes)[item % x.axes[0], head * x.axes[1] // heads].astype(np.float64)
        for name, x in tensors.arrays.items()
    }
    keys, queries = tensors.names(item, head)
    source = tensors.credit(layer, head)
    if not tensors.computed:
        weights = {"weights": given("weights", cut["weights"])}
        return Tensors(weights, tokens=keys, query_tokens=queries, source=lambda layer, head: source)
    others = None if queries == keys else tuple(queries)
    return Sentence(tuple(keys), cut["q"], cut["k"], cut["v"], others, source=source)
