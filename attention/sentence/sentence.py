"""Tokens with their vectors. Every kind of input becomes one of these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from attention.base import limits
from attention.base.arrays import Floats
from attention.base.errors import InputError
from attention.base.i18n import Localised
from attention.core import attend

PAD_TOKENS = ("<pad>", "[pad]")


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

    @cached_property
    def is_pad(self) -> tuple[bool, ...]:
        return tuple(token.lower() in PAD_TOKENS for token in self.tokens)
