"""Weights that a visitor pastes, or arrays that they upload, and which head of them is chosen."""

from dataclasses import replace
from functools import lru_cache

from attention.base import limits
from attention.base.errors import InputError
from attention.course.state import State, box_in, file_in
from attention.parsing.box import ANSWER
from attention.sentence.sentence import Sentence
from attention.sentence.settings import choose
from attention.tensors.arrays import Tensors, given
from attention.tensors.files import one_head, read_tensors

AXES = ("layer", "item", "head")


def tensors_in(state: State) -> Tensors | None:
    """The uploaded arrays, or else the pasted table."""
    if "weights.arrays" in state:
        return _uploaded(state["weights.arrays"])
    reading = box_in(state, "weights.table", ANSWER).reading
    if reading is None:
        return None
    weights, labels = {"weights": given("weights", reading.values)}, reading.labels or None
    is_square = reading.values.shape[0] == reading.values.shape[1]  # or else the labels name only the rows
    return Tensors(weights, tokens=labels) if is_square else Tensors(weights, query_tokens=labels)


def head_in(state: State) -> Tensors | Sentence | InputError | None:
    """The chosen head: its weights, or its q, k and v, or what keeps it from being shown."""
    tensors = tensors_in(state)
    if tensors is None:
        return None
    keys, queries = (state.get(f"weights.{name}", "").strip() for name in ("tokens", "queries"))
    sizes = zip(AXES, tensors.shape, strict=False)
    try:
        limits.check("characters", max(len(keys), len(queries)), limits.CHARACTERS)
        chosen = [choose(axis, state.get(f"weights.{axis}", 0), range(size)) for axis, size in sizes]
        named = replace(tensors, tokens=keys or tensors.tokens, query_tokens=queries or tensors.query_tokens)
        return one_head(named, *chosen)
    except InputError as error:
        return error.kept()


@lru_cache(maxsize=2)
def _uploaded(upload: str) -> Tensors:
    return read_tensors(file_in(upload)[1])
