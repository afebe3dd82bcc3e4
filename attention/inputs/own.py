"""Put pasted or edited matrices together with their tokens."""

from collections.abc import Mapping, Sequence

import numpy as np

from attention import limits
from attention.arrays import Floats
from attention.errors import InputError
from attention.inputs.tables import Reading
from attention.inputs.tokens import tokenize
from attention.sentence import Sentence


def assemble(base: Sentence, pasted: Mapping[str, Reading], text: str, query_text: str = "") -> Sentence:
    """`base` with the pasted matrices in place of its own. Without typed tokens, the rows' labels serve."""
    q, k, v = (pasted.get(name) or Reading(getattr(base, name)) for name in "qkv")
    tokens = _tokens(text, len(k.values), base.tokens) or k.labels or v.labels
    if not tokens and len(q.values) == len(k.values):
        tokens = q.labels
    tokens = tokens or _numbered("t", len(k.values))
    for name, reading in (("K", k), ("V", v)):
        _check_count(name, reading.values, tokens)

    queries = _tokens(query_text, len(q.values), base.queries)
    if not queries and len(q.values) != len(tokens):
        # One row too many is more often a header than an extra query, so that takes typed query tokens.
        if q.labels or (not text.strip() and not _starts_with_header(q.values)):
            queries = q.labels or _numbered("q", len(q.values))
        elif _cause(q.values, tokens) == "count":
            raise InputError("count_queries", rows=len(q.values), tokens=len(tokens))
    _check_count("Q", q.values, queries or tokens)
    return with_numbers(base, tokens, q.values, k.values, v.values, queries or None)


def keeps_tokens(base: Sentence, pasted: Mapping[str, Reading]) -> bool:
    """With none typed, `base`'s tokens stay until the pasted rows bring names or a count of their own."""
    fitting = [x for x in pasted.values() if len(x.values) == len(base.tokens)]
    if any(not name.isdecimal() for x in fitting for name in x.labels):
        return False
    return len(pasted) < 3 or len(fitting) == 3


def with_numbers(
    base: Sentence, tokens: tuple[str, ...], q: Floats, k: Floats, v: Floats, queries: tuple[str, ...] | None
) -> Sentence:
    """Once anything changes, the base's title and notes no longer describe it, so they are dropped."""
    same_tokens = tokens == base.tokens and (queries or tokens) == base.queries
    if same_tokens and all(map(np.array_equal, (q, k, v), (base.q, base.k, base.v))):
        return base
    return Sentence(tokens, q, k, v, queries)


def _tokens(text: str, rows: int, current: tuple[str, ...]) -> tuple[str, ...]:
    limits.check("characters", len(text), limits.CHARACTERS)
    if text == " ".join(current):
        return current
    spaced = text.split()  # lets a token hold punctuation, as in "=1+1" or "##ur"
    return tuple(spaced if len(spaced) == rows else tokenize(text))


def _numbered(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}{i}" for i in range(count))


def _check_count(name: str, matrix: Floats, tokens: Sequence[str]) -> None:
    if len(matrix) != len(tokens):
        raise InputError(_cause(matrix, tokens), name=name, rows=len(matrix), tokens=len(tokens))


def _cause(matrix: Floats, tokens: Sequence[str]) -> str:
    if len(matrix) == len(tokens) + 1 and _starts_with_header(matrix):
        return "count_header"
    return "count_transposed" if matrix.shape[1] == len(tokens) else "count"


def _starts_with_header(matrix: Floats) -> bool:
    return any(np.array_equal(matrix[0], np.arange(matrix.shape[1]) + first) for first in (0, 1))
