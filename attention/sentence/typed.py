"""Small constructed heads for typed sentences. Nothing here is learned.

A vector depends only on its token and position, so adding a word never changes the words before it.
Chance comes from a hash rather than a random generator, so every machine draws the same numbers.
"""

import hashlib
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError
from attention.base.i18n import LANGUAGES, Translator
from attention.sentence.sentence import Sentence
from attention.sentence.tokens import tokenize

# Each head, and all that its Q and K go by.
BASES = {
    "nearby": "position",
    "previous": "position",
    "same": "spelling",
    "first": "position",
    "untrained": "chance",
}
HEADS = tuple(BASES)
WIDTHS = range(1, limits.WIDTH + 1)
SEEDS = range(10**6)
D = 32  # the width of the position and word codes


@dataclass(frozen=True)
class Typed:
    """A typed sentence and its head. These fields rebuild the vectors, and are what its link holds."""

    text: str
    vectors: str = "nearby"
    d: int = 8  # d and seed matter only to the untrained head
    seed: int = 0

    def sentence(self) -> Sentence:
        limits.check("characters", len(self.text), limits.CHARACTERS)
        tokens = tokenize(self.text)
        if not tokens:
            raise InputError("no_tokens")
        limits.check("tokens", len(tokens), limits.TOKENS)
        source = {lang: self._source(Translator(lang)) for lang in LANGUAGES}
        return Sentence(tuple(tokens), *self.matrices(tokens), source=source)

    def matrices(self, tokens: Sequence[str]) -> tuple[Floats, Floats, Floats]:
        words = [unicodedata.normalize("NFC", token).casefold() for token in tokens]
        q, k = (x.round(3) + 0.0 for x in self._queries_and_keys(words))  # adding 0 turns −0 into 0
        # One decimal is easy to read.
        v = np.array([(uniform(f"value {word}", 2) * 10).round(1) for word in words])
        return q, k, v

    def _source(self, t: Translator) -> str:
        return t("head.not_learned", how=t(f"head.{self.vectors}.how", d=self.d, seed=self.seed))

    def _queries_and_keys(self, words: Sequence[str]) -> tuple[Floats, Floats]:
        at = np.arange(len(words), dtype=float)
        match self.vectors:
            case "nearby":  # slowly turning codes make neighbouring positions look alike
                return math.sqrt(D) * clock(at, 0.5), clock(at, 0.5)
            case "previous":  # fast codes tell positions apart, and each query asks for the one before
                return math.sqrt(D) * clock(at - 1, 2.5), clock(at, 2.5)
            case "same":  # a word's ±1 code matches itself in all D places, another word's in about half
                codes = np.array([np.where(uniform(f"word {word}", D) < 0.5, -1.0, 1.0) for word in words])
                return 0.75 * codes, codes
            case "first":  # every query asks for a flag that only key 0 has
                return np.tile([5.0, 0.0], (len(at), 1)), np.stack([at == 0, at > 0], axis=1).astype(float)
            case _:
                q, k = (
                    np.array([normal(f"{role} {self.seed} {i} {w}", self.d) for i, w in enumerate(words)])
                    for role in "qk"
                )
                return q, k


def basis_of(sentence: Sentence) -> str:
    """What its Q and K go by, if they are those of one of these heads. Otherwise empty.

    The numbers themselves are compared, so the answer outlasts a saved file and an edit of V.
    """
    named_seed = re.search(r"seed ([0-9]{1,6})\)", sentence.source.get("en", ""))
    seed = int(named_seed[1]) if named_seed else Typed.seed
    for name, basis in BASES.items():
        head = Typed("", name, sentence.q.shape[1], seed)
        # The first token alone rules out nearly every other sentence, at little cost.
        if _makes(head, sentence, 1) and _makes(head, sentence, limits.TOKENS):
            return basis
    return ""


def _makes(head: Typed, sentence: Sentence, rows: int) -> bool:
    q, k, _ = head.matrices(sentence.tokens[:rows])
    return np.array_equal(q, sentence.q[:rows]) and np.array_equal(k, sentence.k[:rows])


def clock(positions: Floats, fastest: float) -> Floats:
    """Each position as D/2 clock hands, each slower than the last. Dot products depend only on distance."""
    angles = positions[:, None] * fastest * 0.72 ** np.arange(D // 2)  # (n, D/2)
    return np.concatenate([np.cos(angles), np.sin(angles)], axis=1)  # (n, D)


def uniform(name: str, count: int) -> Floats:
    """Numbers between 0 and 1 that depend on `name` alone."""
    digest = hashlib.shake_128(name.encode()).digest(4 * count)
    return (np.frombuffer(digest, dtype="<u4") + 0.5) / 2**32


def normal(name: str, count: int) -> Floats:
    """Mean 0 and variance 1, by the Box–Muller transform."""
    a, b = uniform(name, 2 * count).reshape(count, 2).T
    return np.sqrt(-2 * np.log(a)) * np.cos(2 * np.pi * b)
