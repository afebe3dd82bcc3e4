"""Run a packed model through the same forward pass as any other, fetching its files as they are needed."""

import json
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError
from attention.pretrained import bert
from attention.pretrained.model import Model
from attention.pretrained.packed.manifest import MANIFEST, NUMBER, SHARD_ROWS, File, Manifest, layer_shapes
from attention.pretrained.packed.tokenizer import plain_vocabulary
from attention.sentence.sentence import Sentence

Fetch = Callable[[str], bytes]  # called with a file's name; its exceptions reach the caller


def read_manifest(data: bytes) -> Manifest:
    try:
        written = json.loads(data)
        files = {part: File(**written[part]) for part in ("credit", "tokenizer")}
        return Manifest(**written | files | {"layers": tuple(File(**file) for file in written["layers"])})
    except (ValueError, KeyError, TypeError):
        raise InputError("packed_cut", file=MANIFEST) from None


@dataclass(frozen=True, eq=False)
class ShardedTable:
    """The shards of the embedding table that have arrived. It is indexed as the whole table would be."""

    shards: dict[int, Floats]

    def __getitem__(self, ids: list[int]) -> Floats:
        return np.array([self.shards[i // SHARD_ROWS][i % SHARD_ROWS] for i in ids], np.float32)


class PackedModel:
    """A model that fetches each of its files once. A file that fails is asked for again on the next call."""

    def __init__(self, manifest: Manifest, fetch: Fetch) -> None:
        self.manifest, self._fetch = manifest, fetch
        self._table = ShardedTable({})
        self._tensors: dict[str, Any] = {bert.EMBEDDINGS: self._table}
        self._layers = 0  # how many layers have arrived
        self._model: Model | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.manifest.config["num_hidden_layers"], self.manifest.config["num_attention_heads"]

    @property
    def token_limit(self) -> int:
        return self.manifest.config["max_position_embeddings"]

    @property
    def special_tokens(self) -> frozenset[str]:
        return self._with_tokenizer().special_tokens

    def accepts(self, text: str) -> bool:
        return not self._with_tokenizer().refusal(text)

    def needs(self, text: str, layer: int) -> list[File]:
        """The files that `head` would still fetch. This fetches the tokenizer, to find the shards."""
        shards = map(self.manifest.shard, self._missing_shards(text, layer, 0))
        return [*self.manifest.layers[self._layers : layer + 1], *shards]

    def head(self, text: str, layer: int, head: int) -> Sentence:
        """One head's tokens, Q, K and V, as `Model.head` gives them."""
        return self.model_for([text], layer, head).head(text, layer, head)

    def model_for(self, texts: Sequence[str], layer: int, head: int = 0) -> Model:
        """The model, with all that it needs to run these texts up to this layer's heads."""
        for index in sorted({i for text in texts for i in self._missing_shards(text, layer, head)}):
            numbers = np.frombuffer(self._whole(self.manifest.shard(index)), NUMBER)
            self._table.shards[index] = numbers.reshape(-1, self.manifest.config["hidden_size"])
        while self._layers <= layer:
            self._tensors |= self._read_layer(self._layers)
            self._layers += 1
        return self._with_tokenizer()

    def _missing_shards(self, text: str, layer: int, head: int) -> list[int]:
        """The shards still needed for this text.

        Bad input is refused here, before any weights are fetched.
        """
        limits.check("characters", len(text), limits.CHARACTERS)
        model = self._with_tokenizer()
        model.checked_heads([(layer, head)])
        return sorted({i // SHARD_ROWS for i in model.checked_ids(text)} - self._table.shards.keys())

    def _with_tokenizer(self) -> Model:
        if self._model is None:
            try:
                rules = json.loads(zlib.decompress(self._whole(self.manifest.tokenizer)))
            except zlib.error:
                raise InputError("packed_cut", file=self.manifest.tokenizer.name) from None
            name, config, vocabulary = self.manifest.name, self.manifest.config, plain_vocabulary(rules)
            self._model = Model(name, bert, config, self._tensors, vocabulary, ends_at_heads=True)
        return self._model

    def _read_layer(self, layer: int) -> dict[str, Floats]:
        """A layer's tensors, converted to float32 once so that no sentence has to do it again."""
        numbers = np.frombuffer(self._whole(self.manifest.layers[layer]), NUMBER).astype(np.float32)
        tensors, start = {}, 0
        for key, shape in layer_shapes(self.manifest.config, layer).items():
            end = start + math.prod(shape)
            tensors[key] = numbers[start:end].reshape(shape)
            start = end
        return tensors

    def _whole(self, file: File) -> bytes:
        data = self._fetch(file.name)
        if len(data) != file.size:
            raise InputError("packed_cut", file=file.name)
        return data
