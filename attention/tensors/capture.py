"""`capture`: every attention that PyTorch runs inside a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby

import numpy as np

from attention.base.errors import InputError
from attention.tensors.captured import CapturedLayer, layer_of, side_by_side
from attention.tensors.sighting import LayerCalls, Sighting

GIGABYTES = 2  # of numbers; a training loop inside the block would otherwise fill the memory


class CapturedRun:
    """What `capture` saw. Weights are worked out when `layers` is first read, so the model need not wait."""

    def __init__(self) -> None:
        self._tables: list[LayerCalls] = []
        self._latest: dict[tuple[int, int], LayerCalls] = {}  # by the caller's site
        self._layers: list[CapturedLayer] | None = None
        self._bytes = 0

    def __repr__(self) -> str:
        return f"CapturedRun(layers={len(self.layers)})"

    @property
    def is_full(self) -> bool:
        return self._bytes > GIGABYTES * 10**9

    def add(self, seen: Sighting) -> None:
        self._layers = None
        table = self._latest.get(seen.caller.site)
        self._bytes -= table.nbytes if table else 0
        if not (table and table.extend(seen)):
            new = self._latest[seen.caller.site] = LayerCalls(seen.k, seen.v)
            new.append(seen)
            self._tables.append(new)
            self._bytes += new.nbytes
        self._bytes += table.nbytes if table else 0

    @property
    def layers(self) -> list[CapturedLayer]:
        """One for each attention that ran, in order."""
        if self.is_full:
            raise InputError("capture_full", limit=GIGABYTES)
        if self._layers is None:
            groups = [list(heads) for _, heads in groupby(self._tables, _layer_key)]
            roles = _roles([heads[0].steps[0] for heads in groups])
            with np.errstate(all="ignore"):  # a model may hold any number
                layers = [side_by_side(list(map(layer_of, heads))) for heads in groups]
            self._layers = [replace(layer, role=role) for layer, role in zip(layers, roles, strict=True)]
        return self._layers


def _layer_key(table: LayerCalls) -> object:
    """Equal for single heads of one size in one call of the model, none of which feeds another."""
    first = table.steps[0]
    if first.q.shape[1] > 1:
        return first.number
    shapes = (first.q.shape, len(table.steps), table.k.shape, table.v.shape)
    return first.caller.call, first.query_source, first.key_source, shapes


def _roles(layers: list[Sighting]) -> list[str]:
    """An attention is cross-attention if its keys and its queries come from different ones."""
    encoder_ends = [x.key_source for x in layers if x.key_source != x.query_source]
    if not encoder_ends:
        return [""] * len(layers)
    return [
        "cross" if x.key_source != x.query_source else "source" if x.number <= min(encoder_ends) else "target"
        for x in layers
    ]


@contextmanager
def capture() -> Iterator[CapturedRun]:
    """Watch a PyTorch model run. It needs no hook and no edit, and computes what it would have computed."""
    try:
        from attention.tensors.watching import Watcher
    except ModuleNotFoundError:
        raise InputError("capture_no_torch") from None
    run = CapturedRun()
    with Watcher(run.add, lambda: run.is_full):
        yield run
