"""Load a checkpoint, run text through it, and keep every head's Q, K and V."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from attention import limits
from attention.arrays import Floats, Mask
from attention.core import attend, softmax
from attention.errors import InputError
from attention.i18n import in_every_language
from attention.pretrained import bert, checkpoint, gpt2
from attention.pretrained.labels import byte_labels
from attention.pretrained.layers import Config, Weights
from attention.sentence import Sentence
from attention.settings import FILLS, Settings

ARCHITECTURES = {"gpt2": gpt2, "bert": bert}


@dataclass(frozen=True, eq=False)
class Run:
    ids: list[int]
    tokens: list[str]
    weights: Floats  # (layers, heads, T, T)
    allowed: Mask = field(repr=False)  # (T, T)
    vectors: Floats = field(repr=False)  # (layers, 3, heads, T, d)  Q, K and V
    last: Floats = field(repr=False)  # (width,)  the final state of the last token

    def head(self, layer: int, head: int, model: str) -> Sentence:
        q, k, v = self.vectors[layer, :, head].astype(np.float64)
        source = in_every_language("models.source", model=model, layer=layer, head=head)
        return Sentence(tuple(self.tokens), q, k, v, source=source)


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    architecture: ModuleType = field(repr=False)
    config: Config = field(repr=False)
    tensors: Weights = field(repr=False)
    tokenizer: Any = field(repr=False)

    @property
    def trained_with(self) -> Settings:
        return Settings(mask="causal" if self.architecture.CAUSAL else "none")

    @property
    def generates(self) -> bool:
        return self.architecture is gpt2

    def run(self, text: str) -> Run:
        return self.run_ids(self.encode(text), self.trained_with)

    def encode(self, text: str) -> list[int]:
        if not text.strip():
            raise InputError("no_tokens")
        return self.tokenizer.encode(text, padding=None, truncation=None).ids

    def run_ids(self, ids: Sequence[int], settings: Settings) -> Run:
        """One pass, with `settings` in force in every head of every layer."""
        limits.check("model_tokens", len(ids), self.config[self.architecture.POSITIONS])
        tokens = self.labels(ids)
        allowed = settings.allowed(len(ids), [token == "[PAD]" for token in tokens])
        vectors, weights = [], []

        def attention(q: Floats, k: Floats, v: Floats) -> Floats:
            trace = attend(q, k, v, allowed, scale=settings.scale, fill=FILLS[settings.fill])
            vectors.append((q, k, v))
            weights.append(trace.weights)
            return trace.output

        try:
            states = self.architecture.forward(self.tensors, self.config, list(ids), attention)
        except KeyError as missing:
            raise InputError("model_missing", name=self.name, file=missing.args[0]) from None
        return Run(list(ids), tokens, np.array(weights), allowed, np.array(vectors), states[-1].copy())

    def next_chances(self, run: Run) -> Floats:
        return softmax(gpt2.logits(self.tensors, run.last))  # (vocabulary,)

    def labels(self, ids: Sequence[int]) -> list[str]:
        spellings = [self.tokenizer.id_to_token(int(i)) or "" for i in ids]
        return byte_labels(spellings) if self.generates else spellings


def load(name_or_folder: str | os.PathLike[str]) -> Model:
    """A GPT-2 or BERT checkpoint, by its Hugging Face name or from a folder. Downloads what is missing."""
    if not checkpoint.has_extra():
        raise InputError("model_needs_extra")
    from tokenizers import Tokenizer

    name = os.fspath(name_or_folder)
    config = _config(name, checkpoint.fetch(name, checkpoint.CONFIG))  # refuse before the large download
    tokenizer_file = checkpoint.fetch(name, checkpoint.TOKENIZER)
    try:
        tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
    except ValueError:
        raise InputError("model_damaged", name=name, file=checkpoint.TOKENIZER) from None
    tensors = checkpoint.map_weights(name, checkpoint.fetch(name, checkpoint.WEIGHTS))
    return Model(name, ARCHITECTURES[config["model_type"]], config, tensors, tokenizer)


def _config(name: str, path: Path) -> Config:
    try:
        config = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise InputError("model_damaged", name=name, file=checkpoint.CONFIG) from None
    if config.get("model_type") not in ARCHITECTURES:
        raise InputError("model_architecture", name=name, found=config.get("model_type"))
    for option, values in ARCHITECTURES[config["model_type"]].SUPPORTED.items():
        if config.get(option, values[0]) not in values:
            raise InputError("model_option", name=name, option=option, found=config[option])
    return config
