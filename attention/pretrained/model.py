"""Run text through a model, with any heads switched off."""

import operator
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from types import ModuleType

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError, excerpt
from attention.base.i18n import LANGUAGES, Translator
from attention.core import softmax
from attention.pretrained.layers import Attention, Config, Reached, Weights
from attention.pretrained.run import Head, Run
from attention.pretrained.vocabulary import Vocabulary
from attention.sentence.sentence import PAD_TOKENS, Sentence
from attention.sentence.settings import FILLS, Settings

LM_HEAD = "lm_head.weight"  # (vocabulary, width)  turns a final state into a score for each token


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    architecture: ModuleType = field(repr=False)
    config: Config = field(repr=False)
    tensors: Weights = field(repr=False)
    vocabulary: Vocabulary = field(repr=False)
    ends_at_heads: bool = False  # a packed model has no tensors beyond its last layer's heads

    @property
    def shape(self) -> tuple[int, int]:
        """How many layers, and heads in each."""
        return self.config["num_hidden_layers"], self.config["num_attention_heads"]

    @property
    def trained_with(self) -> Settings:
        return Settings(mask="causal" if self.architecture.CAUSAL else "none")

    @property
    def generates(self) -> bool:
        return LM_HEAD in iter(self.tensors)  # iter() checks the name without loading the tensor

    @property
    def token_limit(self) -> int:
        """The most tokens in a text that a visitor types, special tokens included."""
        return min(limits.MODEL_TOKENS, self.config["max_position_embeddings"])

    @property
    def special_tokens(self) -> frozenset[str]:
        """[CLS], <s> and the like, as a run's tokens spell them."""
        return frozenset(self.vocabulary.labels(sorted(self.vocabulary.special)))

    def head(self, text: str, layer: int, head: int) -> Sentence:
        """One head's tokens, Q, K and V. Only the layers up to that head run."""
        [(layer, head)] = self.checked_heads([(layer, head)])
        run = self._run(self.checked_ids(text), self.trained_with, stop_at=layer)
        notice = {lang: note for lang in LANGUAGES if (note := self._odd_tokens(run.ids, Translator(lang)))}
        return replace(run.head(layer, head), notice=notice)

    def checked_ids(self, text: str) -> list[int]:
        """The ids of a text that is within the limits for visitors."""
        limits.check("characters", len(text), limits.CHARACTERS)
        ids = self.encode(text)
        limits.check("model_tokens", len(ids), self.token_limit)
        return ids

    def refusal(self, text: str) -> InputError | None:
        """Why the model does not take this text from a visitor, if it does not."""
        try:
            self.checked_ids(text)
        except InputError as error:
            return error
        return None

    def _odd_tokens(self, ids: list[int], t: Translator) -> str:
        """A note that explains the tokens which are no part of a word."""
        vocabulary, notes = self.vocabulary, []
        if special := sorted(vocabulary.special.intersection(ids) - {vocabulary.unknown}):
            notes.append(t("models.special", tokens=" ".join(vocabulary.labels(special))))
        if vocabulary.unknown is not None and vocabulary.unknown in ids:
            notes.append(t("models.unknown", token=vocabulary.labels([vocabulary.unknown])[0]))
        if " " in vocabulary.labels(ids):
            notes.append(t("models.space"))
        return " ".join(notes)

    def run(self, text: str, off: Iterable[Head] = ()) -> Run:
        """One pass. The outputs of the heads in `off`, each a (layer, head), are zeroed."""
        return self.run_ids(self.encode(text), self.trained_with, off)

    def encode(self, text: str) -> list[int]:
        ids = self.vocabulary.encode(text)
        if max(ids) >= self.config["vocab_size"]:
            raise InputError("model_token", token=excerpt(self.vocabulary.text([max(ids)])))
        return ids

    def run_ids(self, ids: Sequence[int], settings: Settings, off: Iterable[Head] = ()) -> Run:
        """One pass, with `settings` in force in every head of every layer."""
        return self._run(ids, settings, off, stop_at=self.shape[0] - 1 if self.ends_at_heads else None)

    def _run(
        self, ids: Sequence[int], settings: Settings, off: Iterable[Head] = (), stop_at: int | None = None
    ) -> Run:
        limits.check("model_tokens", len(ids), self.config["max_position_embeddings"])
        tokens, off = self.vocabulary.labels(ids), self.checked_heads(off)
        allowed = settings.allowed(len(ids), [token.lower() in PAD_TOKENS for token in tokens])
        on = np.ones(self.shape, dtype=bool)
        for head in off:
            on[head] = False

        attention = Attention(allowed, settings.scale, FILLS[settings.fill], on, stop_at)
        try:
            states = self.architecture.forward(self.tensors, self.config, list(ids), attention)  # (T, width)
        except Reached:
            states = np.empty((len(ids), 0))
        q, k, v, weights = (np.array(by_layer) for by_layer in zip(*attention.kept, strict=True))
        return Run(
            name=short_name(self.name),
            ids=list(ids),
            tokens=tokens,
            off=off,
            settings=settings,
            weights=weights,
            allowed=allowed,
            special=np.array([i in self.vocabulary.special for i in ids]),
            q=q,
            k=k,
            v=v,
            rotated=self.architecture.ROTATES,
            last=states[-1].copy(),
        )

    def next_chances(self, run: Run) -> Floats:
        """The probability of each token that could come next: (vocabulary,)."""
        if not self.generates:
            raise InputError("model_no_next", name=self.name)
        return softmax(self.tensors[LM_HEAD] @ run.last)

    def checked_heads(self, heads: Iterable[Head]) -> tuple[Head, ...]:
        """The heads, sorted and without repeats. One that the model lacks is refused."""
        try:
            pairs = {(operator.index(layer), operator.index(head)) for layer, head in heads}
        except (TypeError, ValueError):
            raise InputError("model_heads", found=excerpt(repr(heads))) from None
        layers, count = self.shape
        for layer, head in pairs:
            if layer not in range(layers) or head not in range(count):
                raise InputError("model_head", layer=layer, head=head, layers=layers - 1, heads=count - 1)
        return tuple(sorted(pairs))


def short_name(name: str) -> str:
    """The last part of a model's name or folder, which is all that visitors and links see."""
    return os.path.basename(os.path.abspath(name))
