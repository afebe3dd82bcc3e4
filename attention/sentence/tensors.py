"""Weights that a visitor pastes, or arrays that they upload, and which head of them is chosen."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from attention.base import limits
from attention.base.errors import InputError, excerpt
from attention.parsing.box import ANSWER
from attention.parsing.npy import read_arrays
from attention.sentence.sentence import Sentence
from attention.sentence.settings import choose
from attention.sentence.stack import MOST_AXES, Stack, given
from attention.sentence.state import State, box_in, file_in

AXES = ("layer", "item", "head")


def stack_in(state: State) -> Stack | None:
    """The uploaded arrays, or else the pasted table."""
    if "weights.arrays" in state:
        return _uploaded(state["weights.arrays"])
    reading = box_in(state, "weights.table", ANSWER).reading
    if reading is None:
        return None
    weights, labels = {"weights": given("weights", reading.values)}, reading.labels or None
    is_square = reading.values.shape[0] == reading.values.shape[1]  # or else the labels name only the rows
    return Stack(weights, tokens=labels) if is_square else Stack(weights, query_tokens=labels)


def head_in(state: State) -> Stack | Sentence | InputError | None:
    """The chosen head: its weights, or its q, k and v, or what keeps it from being shown."""
    stack = stack_in(state)
    if stack is None:
        return None
    keys, queries = (state.get(f"weights.{name}", "").strip() for name in ("tokens", "queries"))
    sizes = zip(AXES, stack.shape, strict=False)
    try:
        limits.check("characters", max(len(keys), len(queries)), limits.CHARACTERS)
        chosen = [choose(axis, state.get(f"weights.{axis}", 0), range(size)) for axis, size in sizes]
        named = replace(stack, tokens=keys or stack.tokens, query_tokens=queries or stack.query_tokens)
        return one_head(named, *chosen)
    except InputError as error:
        return error.kept()


@lru_cache(maxsize=2)
def _uploaded(upload: str) -> Stack:
    return read_stack(file_in(upload)[1])


def read_stack(data: bytes) -> Stack:
    """Read a .npy or .npz file. A file holds no lists, so a fifth axis is taken for the layers."""
    arrays: dict[str, Any] = dict(read_arrays(data))
    tokens = arrays.pop("tokens", None)
    names = list("qkv") if set(arrays) == set("qkv") else ["weights"]
    if len(arrays) != len(names) or (len(names) == 1 and set(arrays) <= set("qkv")):
        raise InputError("npy_names", found=excerpt(", ".join(arrays), 80))
    found: Mapping[str, NDArray[Any]] = arrays if len(names) > 1 else {"weights": arrays.popitem()[1]}
    stack = Stack({name: given(name, _layers(found[name])) for name in names}, tokens=tokens)
    limits.check("tokens", max(stack.shape[3:]), limits.TOKENS)
    return stack


def _layers(array: NDArray[Any]) -> Any:
    if array.ndim != MOST_AXES + 1:
        return array
    limits.check("layers", len(array), limits.TOKENS)
    return list(array)


def one_head(stack: Stack, layer: int, item: int, head: int) -> Stack | Sentence:
    heads = stack.shape[2]
    cut = {
        name: x.layers[layer].reshape(x.axes)[item % x.axes[0], head * x.axes[1] // heads].astype(np.float64)
        for name, x in stack.arrays.items()
    }
    keys, queries = stack.names(item, head)
    source = stack.credit(layer, head)
    if not stack.computed:
        weights = {"weights": given("weights", cut["weights"])}
        return Stack(weights, tokens=keys, query_tokens=queries, source=lambda layer, head: source)
    others = None if queries == keys else tuple(queries)
    return Sentence(tuple(keys), cut["q"], cut["k"], cut["v"], others, source=source)
