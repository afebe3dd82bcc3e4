"""One pass through a model: every head's weights, and the Q, K and V that they came from."""

from dataclasses import dataclass, field

import numpy as np

from attention.base.arrays import Floats, Mask
from attention.base.i18n import LANGUAGES, Translator
from attention.sentence.sentence import Sentence
from attention.sentence.settings import Settings

Head = tuple[int, int]  # a layer, and a head's index in it


@dataclass(frozen=True, eq=False)
class Run:
    name: str  # the model's short name
    ids: list[int]
    tokens: list[str]
    off: tuple[Head, ...]  # these heads' outputs were zeroed
    settings: Settings = field(repr=False)  # in force in every head
    weights: Floats = field(repr=False)  # (layers, heads, T, T)
    allowed: Mask = field(repr=False)  # (T, T)
    special: Mask = field(repr=False)  # (T,)  True for [CLS], <s> and the like
    q: Floats = field(repr=False)  # (layers, heads, T, d)
    k: Floats = field(repr=False)  # (layers, kv_heads, T, d)
    v: Floats = field(repr=False)  # (layers, kv_heads, T, d)
    rotated: bool = field(repr=False)  # whether q and k have been turned by RoPE
    last: Floats = field(repr=False)  # (width,)  the last token's final state; empty after an early stop

    @property
    def group(self) -> int:
        """How many neighbouring heads share one K and V."""
        return self.q.shape[1] // self.k.shape[1]

    @property
    def nbytes(self) -> int:
        return sum(x.nbytes for x in (self.weights, self.allowed, self.q, self.k, self.v, self.last))

    def head(self, layer: int, head: int, model: str | None = None) -> Sentence:
        shared = head // self.group
        q, k, v = (
            np.array(x, np.float64)
            for x in (self.q[layer, head], self.k[layer, shared], self.v[layer, shared])
        )
        source = {lang: self._source(layer, head, model or self.name, Translator(lang)) for lang in LANGUAGES}
        return Sentence(tuple(self.tokens), q, k, v, source=source)

    def _source(self, layer: int, head: int, model: str, t: Translator) -> str:
        notes = [t("models.source", model=model, layer=layer, head=head)]
        if self.rotated:
            notes.append(t("models.rotated"))
        if self.group > 1:
            first = head - head % self.group
            notes.append(t("models.shared", first=first, last=first + self.group - 1))
        if (layer, head) in self.off:
            notes.append(t("models.is_off"))
        if earlier := sum(other < layer for other, _ in self.off):
            notes.append(t("models.earlier_off", count=earlier))
        return " ".join(notes)
