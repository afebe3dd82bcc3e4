"""The list of a packed model's files, shared by its writer and its reader."""

import math
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from attention.pretrained import bert
from attention.pretrained.layers import Config

MANIFEST = "manifest.json"  # the only file whose name does not change with its contents
NUMBER = "<f2"  # float16
NUMBER_BYTES = 2
SHARD_ROWS = 64  # few, since each token of a sentence may fall in a shard of its own


@dataclass(frozen=True)
class File:
    name: str
    size: int  # bytes


@dataclass(frozen=True)
class Manifest:
    name: str  # the model's short name
    config: dict[str, Any]
    credit: File  # text: where the model comes from, its licence, and what packing changed
    tokenizer: File
    layers: tuple[File, ...]
    table: str  # a digest of the embedding table, which names its shards

    def shard(self, index: int) -> File:
        rows = min(SHARD_ROWS, self.config["vocab_size"] - index * SHARD_ROWS)
        return File(f"rows-{self.table}/{index}.bin", rows * self.config["hidden_size"] * NUMBER_BYTES)

    @property
    def shard_count(self) -> int:
        return math.ceil(self.config["vocab_size"] / SHARD_ROWS)

    def most_bytes(self, layer: int) -> int:
        """The most bytes that one sentence can need, for a head of this layer."""
        shards = min(self.config["max_position_embeddings"], self.shard_count)
        fixed = (self.tokenizer, *self.layers[: layer + 1])
        return sum(file.size for file in fixed) + shards * self.shard(0).size


def layer_shapes(config: Config, layer: int) -> dict[str, tuple[int, ...]]:
    """The tensors in a layer's file, in order: all that lead from the heads before to this layer's heads.

    So a layer's feed-forward part, which its own heads do not need, is in the next layer's file.
    """

    def up_to_heads(index: int) -> dict[str, tuple[int, ...]]:
        after = f"encoder.layer.{index}.attention.output."
        return dict(takewhile(lambda tensor: not tensor[0].startswith(after), bert.shapes(config)))

    earlier = up_to_heads(layer - 1) if layer else {bert.EMBEDDINGS}
    return {key: shape for key, shape in up_to_heads(layer).items() if key not in earlier}
