"""Tokens with their vectors. Every kind of input becomes one of these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError
from attention.base.i18n import Localised
from attention.core import attend

PAD_TOKENS = ("<pad>", "[pad]")
QKV = ("q", "k", "v")
INPUTS = ("x", "w_q", "w_k", "w_v")  # what a textbook starts from: Q = X W_Q, and so on


@dataclass(frozen=True, eq=False)
class Sentence:
    """Building one checks it, so every Sentence is within the limits and `attend` accepts it."""

    tokens: tuple[str, ...]  # one for each key
    q: Floats  # (n, d)
    k: Floats  # (m, d)
    v: Floats  # (m, dv)
    query_tokens: tuple[str, ...] | None = None  # set only if the queries are other tokens than the keys
    title: Localised = field(default_factory=dict)
    source: Localised = field(default_factory=dict)  # where the vectors come from
    notice: Localised = field(default_factory=dict)  # what to look for
    settings: Mapping[str, object] = field(default_factory=dict)  # the view that it opens on
    inputs: Mapping[str, Floats] = field(default_factory=dict)  # X and the W's, if Q, K and V come from them

    def __post_init__(self) -> None:
        limits.check("tokens", max(len(self.tokens), len(self.q), len(self.k)), limits.TOKENS)
        limits.check(
            "characters", max(len("".join(x)) for x in (self.tokens, self.queries)), limits.CHARACTERS
        )
        matrices = (("K", self.k, self.tokens), ("V", self.v, self.tokens), ("Q", self.q, self.queries))
        for name, matrix, tokens in matrices:
            if matrix.ndim != 2:
                raise InputError("not_matrix", name=name, shape=matrix.shape)
            limits.check("columns", matrix.shape[1], limits.WIDTH)
            if len(matrix) != len(tokens):
                raise InputError("count", name=name, rows=len(matrix), tokens=len(tokens))
        attend(self.q, self.k, self.v)

    @property
    def queries(self) -> tuple[str, ...]:
        return self.tokens if self.query_tokens is None else self.query_tokens

    @property
    def matrices(self) -> Mapping[str, Floats]:
        """The matrices that define the sentence, and so are the ones to edit and to save."""
        return self.inputs or {"q": self.q, "k": self.k, "v": self.v}

    @cached_property
    def is_pad(self) -> tuple[bool, ...]:
        return tuple(token.lower() in PAD_TOKENS for token in self.tokens)


def sentence_of(
    tokens: Sequence[str], matrices: Mapping[str, Floats], queries: Sequence[str] | None = None
) -> Sentence:
    """From Q, K and V, or from X and the W's."""
    if "x" not in matrices:
        return Sentence(
            tuple(tokens), matrices["q"], matrices["k"], matrices["v"], tuple(queries or ()) or None
        )
    x = matrices["x"]
    if len(x) != len(tokens):
        raise InputError("count_x", rows=len(x), tokens=len(tokens))
    for name in INPUTS[1:]:
        rows, columns = matrices[name].shape
        if rows != x.shape[1]:
            cause = "w_transposed" if columns == x.shape[1] else "w_rows"
            raise InputError(cause, name=name.upper(), rows=rows, width=x.shape[1])
    if matrices["w_q"].shape != matrices["w_k"].shape:
        raise InputError("w_widths", q=matrices["w_q"].shape[1], k=matrices["w_k"].shape[1])
    with np.errstate(over="ignore", invalid="ignore"):  # Sentence refuses a result that is not finite
        q, k, v = x @ matrices["w_q"], x @ matrices["w_k"], x @ matrices["w_v"]
    return Sentence(tuple(tokens), q, k, v, inputs={name: matrices[name] for name in INPUTS})
