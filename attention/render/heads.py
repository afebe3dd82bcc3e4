"""A payload for every head of a user's tensors."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import product

import numpy as np

from attention import masks
from attention.base.arrays import Floats, Mask
from attention.base.i18n import in_every_language, one_after_another
from attention.core import attend
from attention.render.findings import about_mask, about_vectors, about_weights
from attention.render.payload import Payload, Result, identified, outline
from attention.render.tables import Tables
from attention.sentence.settings import FILLS, Settings, View
from attention.tensors.arrays import Tensors


def payloads(
    tensors: Tensors, tables: Tables, view: View | None = None
) -> tuple[list[list[list[Payload]]], View]:
    """The payloads, indexed by item of the batch, layer and head, and the view that they open on."""
    layers, batch, heads, n, m = tensors.shape
    numbers, given = {name: tensors.numbers(name) for name in tensors.arrays}, tensors.masks()
    view = view or opening_view(tensors, given)
    causal = masks.causal(n, n_keys=m, offset=view.offset)

    def one(blank: Payload, item: int, layer: int, head: int) -> Payload:
        own = {name: values[layer][item, head] for name, values in numbers.items()}
        allowed = None if given is None else given[layer][item, head]
        if tensors.computed:
            sent = vectors_payload(blank, own, causal if allowed is None else allowed, view, tables)
        else:
            sent = weights_payload(blank, own["weights"], allowed, view.settings, tables)
        if allowed is not None:
            sent["warning"] = one_after_another(about_mask(allowed), sent["warning"])
        if tensors.lone_axis:
            key = "show.layer_lone" if layers > 1 else "show.lone"
            sent["title"] = in_every_language(key, layer=layer, index=head)
        sent["source"] = tensors.credit(layer, head)
        return sent

    def blanks(item: int) -> list[Payload]:
        if tensors.lone_axis:
            return [outline(*tensors.names(item, head)) for head in range(heads)]
        return [outline(*tensors.names(item))] * heads

    return [
        [[one(blank, item, layer, head) for head, blank in enumerate(row)] for layer in range(layers)]
        for item, row in enumerate(map(blanks, range(batch)))
    ], view


def opening_view(tensors: Tensors, given: list[Mask] | None) -> View:
    """The first view. Fewer queries than keys are taken as the last tokens, unless a mask says otherwise."""
    n, m = tensors.shape[3:]
    view, cached = View(scale=tensors.scale, fill=tensors.fill), max(m - n, 0)
    if given is None:
        return view.change(offset=cached)
    for offset in (cached, 0):
        causal = masks.causal(n, n_keys=m, offset=offset)
        if all((mask == causal).all() for mask in given):
            return view.change(mask="causal", offset=offset)
    return view.change(mask="given")


def vectors_payload(
    blank: Payload, vectors: Mapping[str, Floats], allowed: Mask, view: View, tables: Tables
) -> Payload:
    names = {name: tables.add(values) for name, values in vectors.items()}
    sent = identified(blank, [*names.values(), tables.add(allowed)])
    q, k, v = (vectors[name] for name in "qkv")
    for mask, scale in product(("none", view.variant), (True, False)):
        with np.errstate(invalid="ignore"):  # NaN is shown here, not refused
            in_force = None if mask == "none" else allowed
            trace = attend(q, k, v, in_force, scale=scale, fill=FILLS[view.fill], check_finite=False)
        stages = {name: tables.add(values) for name, values in vars(trace).items()}
        sent["results"].append(_result(sent, replace(view.settings, mask=mask, scale=scale), stages))
    sent["vectors"], sent["warning"] = names, about_vectors(vectors, trace.scores)
    return sent


def weights_payload(
    blank: Payload, weights: Floats, allowed: Mask | None, settings: Settings, tables: Tables
) -> Payload:
    """The payload for weights alone. Without a mask no cell is drawn as blocked, not even an exact zero."""
    names = {"weights": tables.add(weights)} | ({} if allowed is None else {"allowed": tables.add(allowed)})
    sent = identified(blank, names.values())
    sent["results"], sent["stages"] = [_result(sent, settings, names)], ["weights"]
    sent["warning"] = about_weights(weights, allowed)
    return sent


def _result(sent: Payload, settings: Settings, names: dict[str, str]) -> Result:
    return {"sentence": sent["id"], "settings": asdict(settings), "tables": names}
