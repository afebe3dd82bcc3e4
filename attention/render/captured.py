"""The page for a captured run. Its layers may differ in size, and in whether Q, K and V are known."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError
from attention.base.i18n import Localised, Translator, in_every_language, one_after_another
from attention.render.heads import opening_view, payloads
from attention.render.page import MEGABYTES, MOST_BYTES, Plotly, heads_page
from attention.render.page_size import MOST_HEADS, check_room, page_bytes
from attention.render.tables import Tables
from attention.sentence.settings import View
from attention.tensors.arrays import Tensors, given
from attention.tensors.captured import CapturedLayer


def captured_page(
    layers: Sequence[CapturedLayer], tokens: Any, query_tokens: Any, t: Translator, plotly: Plotly | None
) -> str:
    if not layers:
        raise InputError("capture_nothing")
    first = layers[0].weights.shape
    for index, layer in enumerate(layers):
        if layer.weights.shape[:2] != first[:2]:
            raise InputError("capture_sizes", first=first, index=index, other=layer.weights.shape)

    # A model that does not scale at all keeps its own Q, and opens with the switch off.
    is_unscaled = all(layer.scale == 1 for layer in layers if layer.scale)
    for has_room in (True, False):
        each = [_tensors(layer, tokens, query_tokens, is_unscaled, has_room) for layer in layers]
        if _fitting(each) == len(each):
            break
    else:
        _refuse(layers, _fitting(each))

    views = {opening_view(x, x.masks()) for x in each if x.computed}
    view = views.pop() if len(views) == 1 else View(scale=not is_unscaled).change(mask="given")
    if view.mask == "given":
        each = [replace(x, allowed=given("allowed", y.allowed)) for x, y in zip(each, layers, strict=True)]
    tables = Tables()
    by_layer = [payloads(x, tables, view)[0] for x in each]
    for layer, items in zip(layers, by_layer, strict=True):
        if "sink" in layer.notes:  # the cause of its short rows is known, so none need be suggested
            for [heads] in items:
                for head in heads:
                    head["warning"] = {}
    by_item = [[items[item][0] for items in by_layer] for item in range(first[0])]
    group, names = math.gcd(*(x.group for x in each)), [layer.name for layer in layers]
    return heads_page(by_item, tables, view, t, t("show.title"), group=group, names=names, plotly=plotly)


def _tensors(
    layer: CapturedLayer, tokens: Any, query_tokens: Any, is_unscaled: bool, has_room: bool
) -> Tensors:
    notes = [in_every_language(f"capture.note.{note}") for note in sorted(layer.notes)]
    arrays = {"weights": layer.weights}
    if layer.q is not None and layer.k is not None and layer.v is not None and layer.scale:
        d = layer.q.shape[3]
        factor = layer.scale * math.sqrt(d)
        if not has_room or max(d, layer.v.shape[3]) > limits.WIDTH:
            notes.append(in_every_language("capture.too_large"))
        else:
            group = _group(layer.k, layer.v)
            q = layer.q / factor if is_unscaled else layer.q
            arrays = {"q": q, "k": layer.k[:, ::group], "v": layer.v[:, ::group]}
            if not math.isclose(factor, 1, rel_tol=1e-6):
                key = "capture.unscaled" if is_unscaled else "capture.scaled"
                notes.append(in_every_language(key, scale=layer.scale, usual=d**-0.5, factor=factor))

    def source(_layer: int, _head: int) -> Localised:
        return one_after_another(in_every_language("capture.source"), *notes)

    keys, queries = {"source": (tokens, None), "target": (query_tokens, None)}.get(
        layer.role, (tokens, query_tokens)
    )
    return Tensors(
        {name: given(name, values) for name, values in arrays.items()},
        None if layer.allowed.all() else given("allowed", _without_repeats(layer.allowed)),
        keys,
        queries,
        scale=not is_unscaled,
        cross=layer.role == "cross" if layer.role or _is_causal(layer) else None,
        has_heads=True,
        generated="steps" in layer.notes,
        source=source,
    )


def _is_causal(layer: CapturedLayer) -> bool:
    n, m = layer.allowed.shape[2:]
    return n == m and not np.triu(layer.allowed, 1).any()


def _without_repeats(allowed: Any) -> Any:
    """One mask for all heads and items, if they have the same."""
    return allowed[:1, :1] if (allowed == allowed[:1, :1]).all() else allowed


def _group(k: Floats, v: Floats) -> int:
    """How many neighbouring heads have the same K and V."""
    heads = k.shape[1]

    def is_shared(size: int) -> bool:
        return all(np.array_equal(x[:, ::size].repeat(size, axis=1), x) for x in (k, v))

    return next((size for size in range(heads, 1, -1) if heads % size == 0 and is_shared(size)), 1)


def _fitting(each: Sequence[Tensors]) -> int:
    """How many of these layers, from the first, one page can hold."""
    sizes = accumulate(page_bytes(x) if max(x.shape[3:]) <= limits.TOKENS else math.inf for x in each)
    return min(sum(size <= MOST_BYTES for size in sizes), MOST_HEADS // math.prod(each[0].shape[1:3]))


def _refuse(layers: Sequence[CapturedLayer], fitting: int) -> None:
    """Name fewer layers if some fit, and otherwise a part of the first."""
    if not fitting:
        weights = given("weights=run.layers[0].weights", layers[0].weights)
        check_room(Tensors({"weights": weights}, given("allowed", layers[0].allowed)))
    raise InputError("capture_too_large", megabytes=MEGABYTES, count=len(layers), fitting=fitting)
